package perfdata

import (
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tracetui/model"
	"tracetui/readers/internal/perffile"
	pt "tracetui/readers/internal/perftest"
	"tracetui/readers/internal/readtest"
)

func TestMappingsHoldFromTheirTime(t *testing.T) {
	f := &pt.File{Attrs: []pt.Attr{pt.CPUClock(0)}}
	for _, s := range []struct{ time, tid, ip uint64 }{{5, 1, 0x1800}, {15, 1, 0x1800}, {35, 1, 0x1800}, {36, 1, 0x2800}, {37, 2, 0x1800}, {45, 3, 0x1800}} {
		f.Sample(pt.At{Time: s.time, TID: uint32(s.tid)}, pt.User, s.ip)
	}
	f.Mmap(pt.At{Time: 30, TID: 1}, pt.User, 0x1000, 0x1000, 0, "/no/new")
	f.Mmap(pt.At{Time: 10, TID: 1}, pt.User, 0x1000, 0x2000, 0x10000, "/no/old")
	f.Fork(pt.At{Time: 20, TID: 1}, 0, 2)
	f.Fork(pt.At{Time: 40, TID: 2}, 0, 3)
	trace := loadClean(t, f.Bytes())
	wantEvents(t, trace, stackOf(trace), "0x1800", "old+0x10800", "new+0x800", "old+0x11800", "old+0x10800", "old+0x10800")
	wantWarning(t, trace.SymbolWarnings(), "old, new (83.3% of samples): binary not found")
}

func TestRangeIndexEqualsSearchingBackwards(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var mappings []*mapping
	for count := range int32(40) {
		index := newRangeIndex(mappings)
		for address := range uint64(130) {
			visible := random.Int32N(count + 1)
			want := visible - 1
			for want >= 0 && address-mappings[want].Start >= mappings[want].Size {
				want--
			}
			if got := index.latest(address, visible); got != want {
				t.Fatalf("among %d of %d mappings, %d is in number %d, want %d", visible, count, address, got, want)
			}
		}
		mappings = append(mappings, &mapping{Mmap: perffile.Mmap{Start: random.Uint64N(100), Size: random.Uint64N(30)}})
	}
}

func TestUserFramesFromElsewhere(t *testing.T) {
	const callStack, deferred = 1 << 11, 1<<64 - 640
	lbr := pt.CPUClock(pt.Callchain | pt.BranchStack)
	lbr.BranchType = callStack
	f := &pt.File{Attrs: []pt.Attr{lbr}}
	f.Sample(pt.At{Time: 1}, pt.Kernel, 0xf0, f.U64(4, pt.KernelMarker, 0xf0, pt.UserMarker, 0x99), f.U64(2, 0x20, 0x10, 0, 0x30, 0x1f, 0))
	f.Sample(pt.At{Time: 2}, pt.Kernel, 0xf0, f.U64(4, pt.KernelMarker, 0xf0, deferred, 77), f.U64(0))
	f.Sample(pt.At{Time: 3}, pt.User, 0x50, f.U64(0), f.U64(0))
	f.Side(22, 0, pt.At{Time: 4}, f.U64(77, 2, 0x60, 0x70))
	trace := loadClean(t, f.Bytes())
	wantEvents(t, trace, stackOf(trace), "0xf0 < 0x10 < 0x20 < 0x30", "0xf0 < 0x60 < 0x70", "0x50")
}

func TestKernelFrames(t *testing.T) {
	const symbols = "f1000 T _text\nf1100 T first\nf1200 T second\nf2000 T _etext\nfa000 t in_module\t[my_fs]\n"
	for _, test := range []struct {
		name        string
		start, size uint64
		want, why   string
	}{
		{"same boot", 0xf1000, 0x1000, "second < first < in_module < bpf_prog", ""},
		{"moved", 0xe1000, 0x1000, "second < first < [my_fs]+0x10 < bpf_prog", "not from the recorded boot"},
		{"other kernel", 0xf1000, 0x1800, "[kernel.kallsyms]+0x200 < [kernel.kallsyms]+0x200 < [my_fs]+0x10 < bpf_prog", "another kernel"},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := &pt.File{Attrs: []pt.Attr{pt.CPUClock(pt.Callchain), tick}}
			f.Mmap(pt.At{}, pt.Kernel, test.start, test.size, test.start, "[kernel.kallsyms]_text")
			f.Mmap(pt.At{}, pt.Kernel, 0xfa000, 0x1000, 0, "/lib/modules/my-fs.ko.xz")
			// This KSYMBOL record has junk after its trailer.
			f.Record(17, 0, f.U64(0xfc000), f.U32(0x100), f.U16(1, 0), pt.Text("bpf_prog"), f.U64(0, 0, 0, 1), f.U64(9, 9, 9, 9))
			// As a return address, the start of second belongs to the function before it.
			second := test.start + 0x200
			f.Sample(pt.At{Time: 1}, pt.Kernel, second, f.U64(5, pt.KernelMarker, second, second, 0xfa010, 0xfc010))
			in := readtest.Input(f.Bytes())
			in.Kallsyms = filepath.Join(t.TempDir(), "kallsyms")
			if err := os.WriteFile(in.Kallsyms, []byte(symbols), 0o600); err != nil {
				t.Fatal(err)
			}
			trace := load(t, in)
			wantEvents(t, trace, stackOf(trace), test.want)
			if warnings := trace.SymbolWarnings(); test.why != "" {
				wantWarning(t, warnings, test.why)
			} else if len(warnings) > 0 {
				t.Errorf("warnings: %q", warnings)
			}
		})
	}
}

// simpleperf is a profile with a symbol table in each encoding, and kallsyms in a record that is split in two.
func simpleperf() *pt.File {
	f, whole := &pt.File{Attrs: []pt.Attr{pt.CPUClock(pt.Callchain)}}, &pt.File{}
	packed := slices.Concat([]byte("/a.so\x00"), f.U32(2), f.U64(0x5000), f.U32(1), f.U64(0x5100), f.U32(0x100), []byte("_ZN2ns3runEv\x00"), f.U64(0x4000))
	nested := func(number byte, parts ...[]byte) []byte {
		return append([]byte{number<<3 | 2, byte(len(slices.Concat(parts...)))}, slices.Concat(parts...)...)
	}
	varint := func(number byte, value uint64) []byte { return binary.AppendUvarint([]byte{number << 3}, value) }
	proto := slices.Concat(nested(1, []byte("/b.so")), varint(2, 2), varint(3, 0x700), nested(4, varint(1, 0x800), varint(2, 0x100), nested(3, []byte("main"))), nested(6))
	f.Features = map[int][]byte{
		128: append(f.U32(uint32(len(packed))), packed...),
		129: []byte("event_type_info\x00cpu-cycles,0,0\x00"),
		132: append(f.U32(uint32(len(proto))), proto...),
	}
	const kallsyms = "f000 T _text\nf100 T read\n"
	whole.Record(32769, 0, f.U32(uint32(len(kallsyms))), pt.Text(kallsyms))
	f.Record(32772, 0, whole.Data[:20])
	f.Record(32772, 0, whole.Data[20:])
	f.Record(32773, 0)
	f.Mmap(pt.At{TID: 1}, pt.User, 0x10000, 0x1000, 0x4000, "/a.so")
	f.Mmap(pt.At{TID: 1}, pt.User, 0x20000, 0x1000, 0, "/b.so")
	f.Sample(pt.At{Time: 1, TID: 1}, pt.Kernel, 0xf110, f.U64(5, pt.KernelMarker, 0xf110, pt.UserMarker, 0x10110, 0x20110))
	return f
}

func TestSimpleperf(t *testing.T) {
	trace := loadClean(t, simpleperf().Bytes())
	wantEvents(t, trace, stackOf(trace), "read < ns::run < main")
	wantEvents(t, trace, summary, "1 [0] <...>/1 cpu-cycles: period=1000 ip=0xf110 read+0x10 ([kernel.kallsyms])")
}

func TestSwitchesTakeTheStackOfTheirSample(t *testing.T) {
	const contextSwitches, out = 3, 1 << 13
	f := &pt.File{Attrs: []pt.Attr{pt.CPUClock(pt.Callchain)}}
	f.Attrs[0].Config = contextSwitches
	f.Sample(pt.At{Time: 1, TID: 5}, pt.Kernel, 0xf0, f.U64(3, 0xf0, pt.UserMarker, 0x10))
	f.Side(14, out, pt.At{Time: 2, TID: 6})
	f.Side(14, out, pt.At{Time: 3, TID: 5})
	f.Side(14, 0, pt.At{Time: 4, TID: 5})
	f.Side(14, out, pt.At{Time: 5, TID: 5})
	trace := loadClean(t, f.Bytes())
	wantEvents(t, trace, stackOf(trace), "0xf0 < 0x10", "", "0xf0 < 0x10", "", "")
	symbol, err := trace.Attribute("symbol")
	if err != nil {
		t.Fatal(err)
	}
	wantEvents(t, trace, func(e model.Event) string { text, _ := symbol.Text(e); return text }, "0xf0", "", "0xf0", "", "")
}
