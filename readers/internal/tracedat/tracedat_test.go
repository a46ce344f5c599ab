package tracedat

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/corpus"
	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers/internal/readtest"
	"tracetui/readers/internal/source"
)

func inEachEncoding(t *testing.T, test func(*testing.T, *recording)) {
	for name, r := range encodings {
		t.Run(name, func(t *testing.T) { test(t, &r) })
	}
}

func (r *recording) load(t *testing.T) *model.Trace {
	t.Helper()
	return readtest.MustLoad(t, Read, r.bytes())
}

// list writes each event as "time/cpu text".
func list(trace *model.Trace) (events []string) {
	for e := range trace.Events() {
		events = append(events, fmt.Sprintf("%d/%d %s", e.Time(), e.CPU(), e.AppendText(nil)))
	}
	return events
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func expectWarning(t *testing.T, trace *model.Trace, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(trace.Warnings(), "\n"), part) {
		t.Errorf("no %q among the warnings %q", part, trace.Warnings())
	}
}

func TestEveryKindOfRecord(t *testing.T) {
	inEachEncoding(t, func(t *testing.T, r *recording) {
		const top = 3 << 59
		r.cpus = [][]byte{nil, join(
			r.page(1000,
				r.tick(1, 1),
				r.word(kindTimeExtend, 5), r.u32(2), r.tick(0, 2),
				r.word(kindPadding, 7), r.u32(8), r.u32(-1), r.tick(1, 3),
				r.word(kindLongEvent, 1), r.u32(16), r.tick(0, 4)[4:],
				r.word(kindTimeStamp, 9), r.u32(4), r.tick(0, 5),
				r.word(kindPadding, 0), r.tick(1, -1)),
			r.page(0),
			r.page(top+100, r.word(kindTimeStamp, 200), r.u32(0), r.tick(0, 6), r.word(kindTimeStamp, 50), r.u32(0), r.tick(0, 7), make([]byte, 16)),
		)}
		trace := r.load(t)
		var want []string
		for i, time := range []int64{1001, 1006 + 2<<27, 1014 + 2<<27, 1015 + 2<<27, 9 + 4<<27, top + 200, top + 1<<59 + 50} {
			want = append(want, fmt.Sprintf("%d/1 n=%d", time, i+1))
		}
		expect(t, list(trace), want)
		expect(t, trace.Warnings(), nil)
		expect(t, trace.Event(0).Comm(), "the clock")
		expect(t, trace.Info().WordSize, len(r.long(0)))
	})
}

func TestTiesGoToTheLowerCPUAndACPUKeepsItsOrder(t *testing.T) {
	r := &recording{version: 6}
	r.cpus = [][]byte{join(r.page(20, r.tick(0, 1)), r.page(5, r.tick(0, 2))), r.page(10, r.tick(0, 3), r.tick(10, 4))}
	expect(t, list(r.load(t)), []string{"10/1 n=3", "20/0 n=1", "5/0 n=2", "20/1 n=4"})
}

func TestTimeOptions(t *testing.T) {
	r := &recording{version: 7, bigEndian: true}
	r.cpus = [][]byte{r.page(1<<40, r.tick(0, 0))}
	u64s := func(values ...int64) (b []byte) {
		for _, v := range values {
			b = append(b, r.number(8, uint64(v))...)
		}
		return b
	}
	guest := func(flags, samples int, values ...int64) rawOption {
		return rawOption{optionTimeShift, join(r.u64(1), r.u32(flags), r.u32(1), r.u32(samples), u64s(values...))}
	}
	tsc := rawOption{optionTraceClock, cstr("local [x86-tsc]")}
	for name, test := range map[string]struct {
		options []rawOption
		time    int64
		ticks   bool
	}{
		"date and offsets": {options: []rawOption{{optionDate, cstr("0x10")}, {optionOffset, cstr("-5")}, {optionOffset, cstr("2")}}, time: 1<<40 + 15997},
		"cycles":           {options: []rawOption{tsc}, time: 1 << 40, ticks: true},
		"boot":             {options: []rawOption{{optionTraceClock, cstr("[boot]")}}, time: 1 << 40},
		"wide product":     {options: []rawOption{tsc, {optionTSC2Nsec, join(r.u32(3<<28), r.u32(30), r.u64(99))}}, time: 3 << 38},
		"one sample":       {options: []rawOption{guest(1, 1, 0, -7, 1)}, time: 1<<40 - 7},
		"stepped":          {options: []rawOption{guest(0, 2, 1<<41, 0, 300, 100, 1, 1)}, time: 1<<40 + 100},
		"interpolated":     {options: []rawOption{guest(1, 3, 0, 0, 1<<41, 100, 100, 300, 1, 1, 1)}, time: 1<<40 + 200},
		"scaled":           {options: []rawOption{guest(0, 2, 0, 1<<41, 1, 1, 3, 3, 1, 1)}, time: 3<<39 + 1},
		"borrowed ids":     {options: []rawOption{{optionCPUCount, cstr("12 34\n")}, {32, cstr("1 2\n")}, {optionTSC2Nsec, nil}}, time: 1 << 40},
	} {
		t.Run(name, func(t *testing.T) {
			r.options = test.options
			trace := r.load(t)
			expect(t, trace.Event(0).Time(), test.time)
			expect(t, trace.Info().Ticks, test.ticks)
			expect(t, trace.Warnings(), nil)
		})
	}
}

func TestInfo(t *testing.T) {
	info := readtest.MustLoad(t, Read, corpus.Read(t, corpus.Shipped("lost.dat"))).Info()
	info.Start, info.End = 0, 0
	expect(t, info, model.Info{
		Format: "trace.dat", Variant: "v7, zstd", Kernel: "6.12.117+deb13-amd64", Arch: "x86_64", UserArch: "x86_64", Host: "guest",
		CPUs: 4, WordSize: 8, Clock: "local", Lost: 1094 + 2355 + 502,
	})
}

func TestInstancesWithDifferentClocksAreNeverMerged(t *testing.T) {
	recorded := string(corpus.Read(t, corpus.Shipped("instances.dat")))
	byBuffer := func(data, clock string) map[string]int {
		in := &source.Input{File: source.File{ReaderAt: strings.NewReader(data), Size: int64(len(data))}}
		trace, err := readtest.Load(Read, in, store.Options{Clock: clock})
		if err != nil {
			t.Fatal(err)
		}
		counts := map[string]int{}
		for e := range trace.Events() {
			counts[e.Buffer()]++
		}
		return counts
	}
	others := byBuffer(recorded, "")
	timers := map[string]int{"timers": others["timers"]}
	delete(others, "timers")

	data := strings.Replace(recorded, "timers\x00local", "timers\x00other", 1)
	if got := byBuffer(data, ""); !maps.Equal(got, others) {
		t.Errorf("by default: got %v, want %v", got, others)
	}
	if got := byBuffer(data, "other"); !maps.Equal(got, timers) {
		t.Errorf("on the other clock: got %v, want %v", got, timers)
	}
	expectWarning(t, readtest.MustLoad(t, Read, []byte(data)), `instance "timers" is left out, as its other clock cannot be compared with the local clock`)
}

func TestLosses(t *testing.T) {
	inEachEncoding(t, func(t *testing.T, r *recording) {
		const signExtended = 0xffffffff << 32
		r.cpus = [][]byte{join(
			r.flaggedPage(10, signExtended|commitLost|commitLostCount, r.long(17), r.word(kindTimeExtend, 1), r.u32(0), r.tick(0, 1)),
			r.flaggedPage(20, commitLost, nil),
			r.page(30, r.tick(0, 2)),
		), r.page(15, r.tick(0, 3))}
		r.options = []rawOption{{optionCPUStat, cstr("CPU: 0\noverrun: 20\n")}, {optionCPUStat, cstr("CPU: 1\noverrun: 4\ndropped events: 1\n")}}
		trace := r.load(t)
		expect(t, trace.Gaps(), []model.Gap{{Row: 0, Time: 11, Lost: 17}, {Row: 2, Time: 30}})
		expect(t, trace.Info().Lost, 25)
		expectWarning(t, trace, "CPU 1: the kernel counted 5 lost events")
		expect(t, len(trace.Warnings()), 2)
	})
}

func TestUnknownEventsAreCounted(t *testing.T) {
	r := &recording{version: 6}
	r.cpus = [][]byte{r.page(10, r.event(1, 999), r.tick(1, 1))}
	trace := r.load(t)
	expect(t, list(trace), []string{"12/0 n=1"})
	expectWarning(t, trace, "1 event left out: the file has no format for their ids, such as 999")
}

func TestPartialLoadEqualsThatPartOfTheWhole(t *testing.T) {
	for _, name := range []string{"shop.dat", "instances.dat"} {
		data := corpus.Read(t, corpus.Shipped(name))
		whole := readtest.MustLoad(t, Read, data)
		all, start, span := list(whole), whole.Info().Start, whole.Info().End-whole.Info().Start
		for _, window := range [][2]int64{{0, 0}, {0, span / 3}, {span / 2, span/2 + span/50}, {span, 2 * span}, {span + 1, span + 2}} {
			part, err := readtest.Load(Read, readtest.Input(data), store.Options{From: fmt.Sprintf("+%dns", window[0]), To: fmt.Sprintf("+%dns", window[1])})
			if err != nil {
				t.Fatal(err)
			}
			if want := all[whole.Search(start+window[0]):whole.Search(start+window[1]+1)]; !slices.Equal(list(part), want) {
				t.Errorf("%s %v: %d events, want %d", name, window, part.Len(), len(want))
			}
		}
	}
}

func TestLatencyText(t *testing.T) {
	inEachEncoding(t, func(t *testing.T, r *recording) {
		r.latency = "# tracer: irqsoff\n#\n# irqsoff latency trace v1.1.5 on 6.1.0\n"
		for us := range 20 {
			r.latency += fmt.Sprintf("     cat-42        1d..1 %4dus : spin_lock <-do_work\n", us)
		}
		trace := r.load(t)
		last := trace.Event(trace.Len() - 1)
		expect(t, fmt.Sprint(trace.Info().Format, " ", trace.Len(), last.Time(), last.CPU(), last.PID()), "trace.dat 20 19000 1 42")
		expect(t, trace.Warnings(), nil)
	})
}

func stackRecording() *recording {
	r := &recording{version: 7, codec: codecZstd, kallsyms: "ffffffff81000000 T read\nffffffff81000100 T entry\n"}
	const caller = "\tfield:unsigned long caller[8];\toffset:16;\tsize:64;\tsigned:0;\n\nprint fmt: \"\"\n"
	r.formats = []string{
		"name: kernel_stack\nID: 4\nformat:\n" + commonFields + "\tfield:int size;\toffset:8;\tsize:4;\tsigned:1;\n" + caller,
		"name: user_stack\nID: 5\nformat:\n" + commonFields + "\tfield:unsigned int tgid;\toffset:8;\tsize:4;\tsigned:0;\n" + caller,
	}
	r.options = []rawOption{{optionProcMaps, cstr("2a 2 the clock\n1000 2000 /lib/libc.so\n2000 3000 /lib/libc.so\n")}}
	r.cpus = [][]byte{r.page(1, r.tick(0, 1),
		r.event(1, 4, r.u64(3), r.long(0x7fffffff), r.long(0xffffffff81000010), r.long(0xffffffff81000110), r.long(0xbad)),
		r.event(1, 5, r.u64(tickPID), r.long(0x2010), r.long(0x9000), r.long(0), r.long(0xbad)),
	)}
	return r
}

func TestStacksBelongToTheEventBefore(t *testing.T) {
	trace := stackRecording().load(t)
	expect(t, list(trace), []string{"1/0 n=1", "2/0 => read => entry", "3/0 => libc.so+0x1010 => 0x9000"})
	expect(t, trace.Frames(trace.Event(0).Stack()), []model.Frame{
		{Symbol: "read", Object: "[kernel.kallsyms]"}, {Symbol: "entry", Object: "[kernel.kallsyms]"},
		{Symbol: "libc.so+0x1010", Object: "libc.so"}, {Symbol: "0x9000", Object: "[unknown]"},
	})
}

func TestKallsymsOfTheUser(t *testing.T) {
	in := readtest.Input(stackRecording().bytes())
	in.Kallsyms = filepath.Join(t.TempDir(), "kallsyms")
	load := func() *model.Trace {
		trace, err := readtest.Load(Read, in, store.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return trace
	}
	expect(t, len(load().SymbolWarnings()), 1)
	if err := os.WriteFile(in.Kallsyms, []byte("ffffffff81000000 T other\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, list(load())[1], "2/0 => other => other")
}

func TestNarrowProgramsOnAWideKernel(t *testing.T) {
	for machine, want := range map[string]string{"x86_64": "i386", "aarch64": "arm", "armv8l": "armv8l"} {
		r := &recording{version: 7, options: []rawOption{{optionUname, cstr("Linux board 6.12.0 " + machine)}}}
		r.cpus = [][]byte{r.ticks(0, 1)}
		info := r.load(t).Info()
		expect(t, []string{info.Arch, info.UserArch}, []string{machine, want})
	}
}

func TestTimerlatSamples(t *testing.T) {
	r := &recording{version: 7, formats: []string{"name: timerlat\nID: 17\nformat:\n" + commonFields +
		"\tfield:unsigned int seqnum;\toffset:8;\tsize:4;\tsigned:0;\n\tfield:int context;\toffset:12;\tsize:4;\tsigned:1;\n" +
		"\tfield:u64 timer_latency;\toffset:16;\tsize:8;\tsigned:0;\n\nprint fmt: \"\"\n"}}
	r.cpus = [][]byte{r.page(0, r.event(1, 17, r.u32(1), r.u32(0), r.u64(475)), r.event(1, 17, r.u32(1), r.u32(2), r.u64(9000)))}
	trace := r.load(t)
	expect(t, list(trace), []string{"1/0 #1 context irq timer_latency 475 ns", "2/0 #1 context user timer_latency 9000 ns"})
	expect(t, texts(trace, "context"), []string{"irq", "user"})
}

func TestEnabledEvents(t *testing.T) {
	r := &recording{version: 7, formats: []string{probeFormat}}
	r.cpus = [][]byte{r.page(0, r.probe(0, 0, 0))}
	expect(t, r.load(t).Lookup("tick")[0].Enabled(), true)
	part, err := readtest.Load(Read, readtest.Input(r.bytes()), store.Options{Events: []string{"nap"}})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, part.Lookup("tick")[0].Enabled(), false)
}

func TestCorpusEnabledEvents(t *testing.T) {
	// The first was recorded with -e lock. The second was extracted, and has every format of its kernel.
	for file, want := range map[string]bool{"faults/tall.dat": true, "realtime/timerlat.dat": false} {
		begin := readtest.MustLoad(t, Read, corpus.Read(t, corpus.Path(t, file))).Lookup("contention_begin")[0]
		expect(t, begin.Count(), 0)
		expect(t, begin.Enabled(), want)
	}
}

func TestCorpusEventsInTwoBuffersCountOnce(t *testing.T) {
	trace := readtest.MustLoad(t, Read, corpus.Read(t, corpus.Path(t, "faults/inst.dat")))
	running := map[int]int64{}
	for e := range trace.EventsOf(trace.Lookup("sched_switch"), 0, trace.Len()) {
		prev, _ := e.Type().Field("prev_pid").Int(e)
		if pid, known := running[e.CPU()]; known && pid != prev {
			t.Errorf("event %d switches out %d, but %d runs", e.Row(), prev, pid)
		}
		running[e.CPU()], _ = e.Type().Field("next_pid").Int(e)
	}
	expectWarning(t, trace, "recorded again in another buffer")
}

func TestCorpusWakeupTracerStandsInForTheScheduler(t *testing.T) {
	in := readtest.Input(corpus.Read(t, corpus.Path(t, "realtime/wakeup_rt.dat")))
	trace, err := readtest.Load(Read, in, store.Options{Events: []string{"sched_wakeup", "sched_switch"}})
	if err != nil {
		t.Fatal(err)
	}
	// The kernel's own text of it is "200:120:R   + [000]      22: 98:R rcuc/0".
	expect(t, list(trace)[0], "48289676919/0 200:120:R + [000] 22:98:R")
	expect(t, texts(trace, "pid"), []string{"22", "", "22", ""})
	ordinary := readtest.MustLoad(t, Read, corpus.Read(t, corpus.Shipped("shop.dat")))
	expect(t, len(ordinary.Lookup("sched_switch")), 1)
}
