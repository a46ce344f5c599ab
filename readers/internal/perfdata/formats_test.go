package perfdata

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"tracetui/model"
	pt "tracetui/readers/internal/perftest"
	"tracetui/readers/internal/readtest"
)

func TestBranchCountersBelongToTheGroup(t *testing.T) {
	const anyBranch, counters = 1 << 3, 1 << 19
	pt.BothOrders(t, func(t *testing.T, f *pt.File) {
		f.Attrs = []pt.Attr{pt.CPUClock(pt.BranchStack), pt.CPUClock(pt.BranchStack), pt.CPUClock(pt.BranchStack)}
		for i, branches := range []uint64{anyBranch, anyBranch | counters, anyBranch} {
			f.Attrs[i].BranchType, f.Attrs[i].IDs = branches, []uint64{uint64(i + 1)}
		}
		f.Features = map[int][]byte{3: f.Counted("box"), 17: slices.Concat(f.U32(1), f.Counted("group"), f.U32(0, 2))}
		f.Sample(pt.At{Time: 1, ID: 1}, pt.User, 0x10, f.U64(1, 16, 32, 0, 5))
		f.Sample(pt.At{Time: 2, ID: 3}, pt.User, 0x10, f.U64(1, 48, 64, 0))
		wantEvents(t, loadClean(t, f.Bytes()), fieldsOf,
			"period=1000 ip=0x10 branch_from=[16] branch_to=[32]", "period=1000 ip=0x10 branch_from=[48] branch_to=[64]")
	})
}

// flushAsPerf616 writes zstd bytes as that version did: in pieces, with the size of them all in the first.
func flushAsPerf616(f *pt.File, chunk []byte, pad bool) {
	pieces := &pt.File{BigEndian: f.BigEndian}
	for piece := range slices.Chunk(chunk, 65519) {
		pieces.Record(83, 0, f.U64(0xdead), piece)
	}
	size := len(pieces.Data)
	copy(pieces.Data[6:], slices.Concat(f.U16(uint16((size+7)&^7)), f.U64(uint64(size-16))))
	f.Data = append(f.Data, pieces.Data...)
	if pad {
		f.Data = append(f.Data, make([]byte, -size&7)...)
	}
}

func TestCompressedRecordsWithOverflowingSizes(t *testing.T) {
	const samples = 20000
	pt.BothOrders(t, func(t *testing.T, f *pt.File) {
		f.Attrs = []pt.Attr{pt.CPUClock(0)}
		random := rand.New(rand.NewPCG(1, 2))
		for i := range uint64(samples) {
			f.Sample(pt.At{Time: i + 1, TID: 5}, pt.User, random.Uint64())
		}
		stream := f.Zstd(t, len(f.Data))
		// The record's size becomes 0 or 8 for the first three, and the last has several pieces.
		for _, size := range []int{65513, 65519, 131039, 65512, 70000, len(stream)} {
			f.Data = nil
			for left := stream; len(left) > 0; left = left[min(size, len(left)):] {
				flushAsPerf616(f, left[:min(size, len(left))], size != len(stream))
			}
			if trace := loadClean(t, f.Bytes()); trace.Len() != samples {
				t.Errorf("flushes of %d bytes give %d samples", size, trace.Len())
			}
		}
	})
}

func TestExitsAreNotEvents(t *testing.T) {
	f := &pt.File{Attrs: []pt.Attr{pt.CPUClock(0)}}
	f.Sample(pt.At{Time: 10, TID: 5}, pt.User, 0x10)
	f.Sample(pt.At{Time: 30, TID: 6}, pt.User, 0x10)
	for _, at := range []pt.At{{Time: 40, TID: 6}, {Time: 20, TID: 5, CPU: 1}} {
		f.Side(4, 0, at, f.U32(at.TID, 1, at.TID, 1), f.U64(at.Time))
	}
	trace := loadClean(t, f.Bytes())
	want := []model.Exit{{Row: 1, Time: 20, CPU: 1, Thread: trace.Event(0).Thread()}, {Row: 2, Time: 40, Thread: trace.Event(1).Thread()}}
	if got := trace.Exits(); trace.Len() != 2 || !slices.Equal(got, want) {
		t.Errorf("%d events, and the exits %v, want %v", trace.Len(), got, want)
	}
}

func TestWhichThreadsWereRecorded(t *testing.T) {
	for _, c := range []struct {
		command string
		thread  int64 // in THREAD_MAP, if not 0
		want    bool
	}{
		{"perf record ls -a", 7, true},
		{"perf record -a -- sort -u", -1, false},
		{"perf record -a -G web", -1, true},
		{"perf record -p 7", 0, true},
		{"perf sched record", 0, false},
	} {
		f := &pt.File{Attrs: []pt.Attr{pt.CPUClock(0)}}
		f.Features = map[int][]byte{11: append(f.U32(1), f.Counted(c.command)...)}
		if c.thread != 0 {
			f.Record(73, 0, f.U64(1, uint64(c.thread), 0, 0))
		}
		f.Sample(pt.At{Time: 10, TID: 7}, pt.User, 0x10)
		if got := loadClean(t, f.Bytes()).SomeThreadsOnly(); got != c.want {
			t.Errorf("%s: %v", c.command, got)
		}
	}
}

func TestTracepointWithoutFields(t *testing.T) {
	f := &pt.File{Attrs: []pt.Attr{tick}}
	f.Attrs[0].SampleType = pt.Basic
	f.Features = map[int][]byte{1: f.TracingData(), 129: []byte("event_type_info\x00test:tick,2,7\x00")}
	f.Sample(pt.At{Time: 20, TID: 5, ID: 2}, pt.Kernel, 0xff00)
	show := func(e model.Event) string { return fmt.Sprint(e.PID(), " ", e.Type().Name(), " ", fieldsOf(e)) }
	wantEvents(t, loadClean(t, f.Bytes()), show, "5 tick period=1 ip=0xff00")
}

func TestSimpleperfJITMapsKeepTheirAddresses(t *testing.T) {
	const elfFile, jitSymfile = 2, 0x4000
	f := &pt.File{Attrs: []pt.Attr{pt.CPUClock(0)}}
	table := slices.Concat([]byte("jit_cache:0\x00"), f.U32(elfFile), f.U64(0x7000), f.U32(1), f.U64(0x7400), f.U32(0x100), []byte("Main.run\x00"), f.U64(0x200))
	f.Features = map[int][]byte{128: append(f.U32(uint32(len(table))), table...)}
	f.Side(10, pt.User, pt.At{Time: 1, TID: 5}, f.U32(5, 5), f.U64(0x7400, 0x100, 0, 0, 0, 0), f.U32(jitSymfile, 0), pt.Text("jit_cache:0"))
	f.Sample(pt.At{Time: 10, TID: 5}, pt.User, 0x7410)
	trace := readtest.MustLoad(t, Read, f.Bytes())
	wantEvents(t, trace, stackOf(trace), "Main.run")
}

func TestMappingsThatTimedOutAreTold(t *testing.T) {
	const timedOut = 1 << 12
	f := &pt.File{Attrs: []pt.Attr{pt.CPUClock(0)}}
	f.Mmap(pt.At{TID: 5}, pt.User|timedOut, 0x1000, 0x1000, 0, "/no/app")
	f.Sample(pt.At{Time: 10, TID: 5}, pt.User, 0x7410)
	wantWarning(t, readtest.MustLoad(t, Read, f.Bytes()).Warnings(), "--proc-map-timeout")
}
