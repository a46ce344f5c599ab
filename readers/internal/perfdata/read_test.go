package perfdata

import (
	"fmt"
	"slices"
	"testing"

	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers/internal/perffile"
	pt "tracetui/readers/internal/perftest"
	"tracetui/readers/internal/readtest"
)

var tick = pt.Attr{Type: 2, Config: 7, Period: 1, SampleType: pt.Basic | pt.Raw, Flags: pt.SampleIDAll, IDs: []uint64{2, 1 << 40}}

// mixed is a profile and a tracepoint, out of time order.
func mixed(f *pt.File) {
	f.Attrs = []pt.Attr{pt.CPUClock(0), tick}
	f.Features = map[int][]byte{1: f.TracingData(), 3: f.Counted("box"), 6: f.Counted("s390x")}
	f.Sample(pt.At{Time: 30, TID: 5, CPU: 1}, pt.User, 0x1010)
	f.Record(68, 0)
	f.Sample(pt.At{Time: 20, TID: 5, ID: 1 << 40}, pt.Kernel, 0xff00, f.Tick(5, 42))
	f.Record(68, 0)
	f.Record(200, 0, f.U32(1))
	f.Comm(pt.At{Time: 10, TID: 5}, "app")
	f.Mmap(pt.At{Time: 10, TID: 5}, pt.User, 0x1000, 0x1000, 0x3000, "/no/such/app")
	f.Side(15, 3<<13, pt.At{Time: 40, TID: 5}, f.U32(8, 9))
	f.Side(14, 0, pt.At{Time: 50, TID: 5})
}

var mixedEvents = []string{
	"20 [0] app/5 tick: every 42",
	"30 [1] app/5 cpu-clock: period=1000 ip=0x1010 app+0x3010 (app)",
	"40 [0] app/5 context_switch: out=1 preempt=1 other_pid=9",
	"50 [0] app/5 context_switch: out=0 preempt=0",
}

func TestContainers(t *testing.T) {
	for name, encode := range map[string]func(*pt.File) []byte{
		"file":            (*pt.File).Bytes,
		"pipe":            (*pt.File).Pipe,
		"old magic":       func(f *pt.File) []byte { f.Magic, f.AttrSize = "PERFFILE", 64; return f.Bytes() },
		"long attr":       func(f *pt.File) []byte { f.AttrSize = 200; return f.Bytes() },
		"long attr, pipe": func(f *pt.File) []byte { f.AttrSize = 200; return f.Pipe() },
		"compressed":      func(f *pt.File) []byte { f.Compress(t, 81, 50, 21); return f.Bytes() },
		"compressed2":     func(f *pt.File) []byte { f.Compress(t, 83, 50, 21); return f.Pipe() },
	} {
		t.Run(name, func(t *testing.T) {
			pt.BothOrders(t, func(t *testing.T, f *pt.File) {
				mixed(f)
				data := encode(f)
				trace := loadClean(t, data)
				wantEvents(t, trace, summary, mixedEvents...)
				if info := trace.Info(); !perffile.Sniff(data) || info.Host != "box" || info.WordSize != 8 || info.BigEndian != f.BigEndian {
					t.Errorf("Sniff is %v, and Info %+v", perffile.Sniff(data), info)
				}
			})
		})
	}
}

func TestFeatureBitmapOf32BitBigEndianMachine(t *testing.T) {
	f := &pt.File{BigEndian: true}
	mixed(f)
	data := f.Bytes()
	copy(data[72:], slices.Concat(data[76:80], data[72:76]))
	wantEvents(t, loadClean(t, data), summary, mixedEvents...)
}

func TestFolder(t *testing.T) {
	f, part := &pt.File{}, &pt.File{}
	mixed(f)
	part.Sample(pt.At{Time: 25, TID: 5, CPU: 2}, pt.User, 0x1020)
	part.Compress(t, 81, 100, 100)
	in := readtest.Input(f.Bytes())
	in.Parts = append(in.Parts, readtest.Input(nil).File, readtest.Input(part.Data).File)
	trace := load(t, in)
	wantEvents(t, trace, summary, slices.Insert(slices.Clone(mixedEvents), 1, "25 [2] app/5 cpu-clock: period=1000 ip=0x1020 app+0x3020 (app)")...)
	if variant := trace.Info().Variant; variant != "folder, zstd" {
		t.Errorf("the variant is %q", variant)
	}
}

func TestTracepointKeepsItsOwnFieldNames(t *testing.T) {
	f := &pt.File{}
	mixed(f)
	e := loadClean(t, f.Bytes()).Event(0)
	if got, want := fieldsOf(e), "period=42 sample_period=1 ip=0xff00"; got != want || e.Type().Period().Name() != "sample_period" || e.Stack() != model.NoStack {
		t.Errorf("fields are %s, want %s, with sample_period as the weight and no stack", got, want)
	}
}

func TestEverySampleField(t *testing.T) {
	pt.BothOrders(t, func(t *testing.T, f *pt.File) {
		a := pt.CPUClock(1<<25 - 1 - pt.Weight)
		a.ReadFormat, a.BranchType, a.UserRegs, a.IntrRegs = 1|2|4|16, 1<<17|1<<19, 0b101, 0b1
		f.Attrs = []pt.Attr{a}
		f.Record(19, 0, f.U64(77), pt.Text("/web"), f.U32(5, 5), f.U64(1, 1, 0, 0, 1))
		f.Record(9, pt.User, f.U64(1, 0x10), f.U32(5, 6), f.U64(100, 0xadd, 1, 33), f.U32(2, 0), f.U64(999),
			f.U64(500, 8, 9, 1, 0),              // value, enabled, running, id, lost
			f.U64(3, pt.UserMarker, 0x10, 0x20), // call chain
			f.U32(4), []byte{1, 2, 3, 4},        // raw
			f.U64(2, 0, 11, 12, 0, 13, 14, 0, 7, 7), // branches, with an index and counters
			f.U64(2, 1, 2), f.U64(8, 0, 4),          // registers and stack
			f.U64(3<<48|2<<32|1, 0x42, 0x6), f.U64(2, 1),
			f.U64(0x5000, 77, 4096, 8192), f.U64(8, 0))
		trace := readtest.MustLoad(t, Read, f.Bytes())
		wantEvents(t, trace, fieldsOf, "period=500 ip=0x10 addr=0xadd stream_id=33 weight=1 weight2=2 weight3=3 data_src=0x42 transaction=0x6 "+
			"phys_addr=0x5000 cgroup=/web data_page_size=4096 code_page_size=8192 +cpu-clock=500 branch_from=[11 13] branch_to=[12 14] raw=[1 2 3 4]")
		wantEvents(t, trace, stackOf(trace), "0x10 < 0x20")
		if tgid, _ := trace.TGID(trace.Event(0).Thread()); tgid != 5 {
			t.Errorf("thread 6 is of process %d, want 5", tgid)
		}
	})
}

func TestCountersAreDeltasInTimeOrder(t *testing.T) {
	const idAndGroup = 4 | 8
	leader := pt.Attr{Type: 2, Config: 7, Period: 1, SampleType: pt.Basic | pt.Read | pt.Raw, ReadFormat: idAndGroup, Flags: pt.SampleIDAll, IDs: []uint64{1, 2}}
	cycles := pt.Attr{SampleType: leader.SampleType, ReadFormat: idAndGroup, Flags: pt.SampleIDAll, IDs: []uint64{3, 4}}
	for flags, want := range map[uint64][]int{0: {100, 7, 150, 50}, pt.Inherit: {100, 7, 250, 200}} {
		f := &pt.File{}
		leader.Flags = pt.SampleIDAll | flags
		f.Attrs, f.Features = []pt.Attr{leader, cycles}, map[int][]byte{1: f.TracingData()}
		for _, s := range []struct{ time, id, tid, total uint64 }{{40, 1, 5, 300}, {10, 1, 5, 100}, {30, 1, 6, 250}, {20, 2, 5, 7}} {
			f.Sample(pt.At{Time: s.time, ID: s.id, TID: uint32(s.tid)}, pt.Kernel, 1, f.U64(2, s.time, s.id, s.total, s.id+2), f.Tick(uint32(s.tid), 0))
		}
		var lines []string
		for _, gain := range want {
			lines = append(lines, fmt.Sprint("period=0 sample_period=1 ip=0x1 +cycles=", gain))
		}
		wantEvents(t, loadClean(t, f.Bytes()), fieldsOf, lines...)
		part, err := readtest.Load(Read, readtest.Input(f.Bytes()), store.Options{From: "+15ns", To: "+25ns"})
		if err != nil {
			t.Fatal(err)
		}
		wantEvents(t, part, fieldsOf, lines[2])
	}
}

func TestModifiersStayWhereTheyTellEventsApart(t *testing.T) {
	f := &pt.File{}
	for i, name := range []string{"cycles:u", "cycles:k", "instructions:ppp", "cpu_core/cycles:P/", "mem:0x10"} {
		id := uint64(i + 1)
		f.Attrs = append(f.Attrs, pt.Attr{SampleType: pt.Basic, Flags: pt.SampleIDAll, IDs: []uint64{id}})
		f.Record(78, 0, f.U64(2, id), pt.Text(name))
		f.Sample(pt.At{Time: id, ID: id}, pt.User, 1)
	}
	wantEvents(t, loadClean(t, f.Pipe()), func(e model.Event) string { return e.Type().Name() },
		"cycles:u", "cycles:k", "instructions", "cpu_core/cycles/", "mem:0x10")
}

func TestForks(t *testing.T) {
	const fromProc = 1 << 13
	f := &pt.File{Attrs: []pt.Attr{pt.CPUClock(0)}}
	f.Comm(pt.At{TID: 1}, "init")
	f.Fork(pt.At{TID: 1}, fromProc, 2)
	f.Sample(pt.At{Time: 10, TID: 2}, pt.User, 1)
	f.Comm(pt.At{Time: 15, TID: 2}, "sh")
	f.Sample(pt.At{Time: 20, TID: 2}, pt.User, 1)
	f.Fork(pt.At{Time: 25, TID: 1}, 0, 2)
	f.Sample(pt.At{Time: 30, TID: 2}, pt.User, 1)
	f.Sample(pt.At{Time: 40}, pt.Kernel, 1)
	trace := loadClean(t, f.Bytes())
	wantEvents(t, trace, model.Event.Comm, "init", "sh", "init", "swapper")
	if first := trace.Event(0).Thread(); trace.Event(1).Thread() != first || trace.Event(2).Thread() == first {
		t.Error("the real fork, and it alone, should start a thread")
	}
}

func TestPIDNamespace(t *testing.T) {
	f := &pt.File{Attrs: []pt.Attr{tick}}
	f.Features = map[int][]byte{1: f.TracingData()}
	f.Comm(pt.At{Time: 1, TID: 2}, "inside")
	f.Sample(pt.At{Time: 10, TID: 2}, pt.Kernel, 1, f.Tick(900, 1))
	f.Sample(pt.At{Time: 20, TID: 0}, pt.Kernel, 1, f.Tick(2, 1))
	f.Sample(pt.At{Time: 30, TID: 1<<32 - 1}, pt.Kernel, 1, f.Tick(900, 1))
	trace := readtest.MustLoad(t, Read, f.Bytes())
	wantEvents(t, trace, func(e model.Event) string { return fmt.Sprint(e.Comm(), "/", e.PID()) }, "inside/900", "<...>/2", "/-1")
	wantWarning(t, trace.Warnings(), "PID namespace")
}

func TestSamplesInAPIDNamespaceGetTheKernelsPIDs(t *testing.T) {
	f := &pt.File{Attrs: []pt.Attr{pt.CPUClock(0), tick}}
	f.Features = map[int][]byte{1: f.TracingData()}
	f.Comm(pt.At{Time: 1, TID: 2, ID: 1}, "inside")
	f.Comm(pt.At{Time: 1, TID: 3, ID: 1}, "untraced")
	f.Sample(pt.At{Time: 5, TID: 2, ID: 1}, pt.User, 1)
	f.Sample(pt.At{Time: 10, TID: 2, ID: 2}, pt.Kernel, 1, f.Tick(3, 1))
	f.Sample(pt.At{Time: 20, TID: 3, ID: 1}, pt.User, 1)
	wantEvents(t, readtest.MustLoad(t, Read, f.Bytes()), func(e model.Event) string { return fmt.Sprint(e.Comm(), "/", e.PID()) },
		"inside/3", "inside/3", "untraced/10000003")
}

func TestLossesAreNotCountedTwice(t *testing.T) {
	const filtered = 1 << 15
	f := &pt.File{Attrs: []pt.Attr{pt.CPUClock(0)}}
	f.Sample(pt.At{Time: 10}, pt.User, 1)
	f.Side(13, 0, pt.At{}, f.U64(8))
	f.Side(13, filtered, pt.At{}, f.U64(100))
	if lost := readtest.MustLoad(t, Read, f.Bytes()).Info().Lost; lost != 8 {
		t.Errorf("LOST_SAMPLES alone gives %d, want 8", lost)
	}
	f.Side(2, 0, pt.At{Time: 20, CPU: 3}, f.U64(1, 9))
	f.Side(5, 0, pt.At{Time: 20}, f.U64(20, 1, 1))
	trace := readtest.MustLoad(t, Read, f.Bytes())
	if want := []model.Gap{{Row: 1, Time: 20, CPU: 3, Lost: 9}}; !slices.Equal(trace.Gaps(), want) || trace.Info().Lost != 9 {
		t.Errorf("%d lost in %+v, want %+v", trace.Info().Lost, trace.Gaps(), want)
	}
	wantWarning(t, trace.Warnings(), "throttled")
}

func TestRecordsWithoutTimes(t *testing.T) {
	for fields, want := range map[uint64][]string{pt.TID: {"1 a", "3 b"}, pt.TID | pt.Time: {"10 a", "20 b"}} {
		f := &pt.File{Attrs: []pt.Attr{{Type: 1, SampleType: fields}}}
		for i, name := range []string{"a", "b"} {
			f.Record(3, 0, f.U32(5, 5), pt.Text(name))
			f.Record(9, 0, f.U32(5, 5), f.U64(uint64(10 + 10*i))[:2*(fields&pt.Time)])
		}
		trace := loadClean(t, f.Bytes())
		wantEvents(t, trace, func(e model.Event) string { return fmt.Sprint(e.Time(), " ", e.Comm()) }, want...)
		if trace.Info().Ticks != (fields == pt.TID) {
			t.Errorf("Ticks is %v for fields %#x", trace.Info().Ticks, fields)
		}
	}
}

func TestOffCPUSumsGoAtTheEnd(t *testing.T) {
	f := &pt.File{Attrs: []pt.Attr{pt.CPUClock(0)}}
	f.Sample(pt.At{Time: 10}, pt.User, 1)
	f.Sample(pt.At{Time: 20}, pt.User, 1)
	f.Sample(pt.At{Time: 0xffffffff00000000}, pt.User, 1)
	trace := readtest.MustLoad(t, Read, f.Bytes())
	wantEvents(t, trace, func(e model.Event) string { return fmt.Sprint(e.Time()) }, "10", "20", "20")
	wantWarning(t, trace.Warnings(), "at the end")
}
