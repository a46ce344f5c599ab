package perfscript

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/corpus"
	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers/internal/readtest"
)

func load(t *testing.T, text string) *model.Trace {
	t.Helper()
	if !Sniff([]byte(text)) {
		t.Fatalf("not taken for perf script: %.200s", text)
	}
	return readtest.MustLoad(t, Read, []byte(text))
}

func wantWarnings(t *testing.T, trace *model.Trace, parts ...string) {
	t.Helper()
	got := trace.Warnings()
	for _, part := range parts {
		if !slices.ContainsFunc(got, func(warning string) bool { return strings.Contains(warning, part) }) {
			t.Errorf("no warning of %q in %q", part, got)
		}
	}
	if len(parts) == 0 && len(got) > 0 {
		t.Errorf("warns: %q", got)
	}
}

// describe gives "TIME CPU COMM-PID EVENT: FIELDS < FRAME < FRAME".
func describe(e model.Event, trace *model.Trace) string {
	line := fmt.Sprintf("%d %d %s-%d %s:", e.Time(), e.CPU(), e.Comm(), e.PID(), e.Type().Name())
	for _, field := range e.Type().Fields() {
		if value, ok := field.Text(e); ok {
			line += " " + field.Name() + "=" + value
		}
	}
	for _, frame := range trace.Frames(e.Stack()) {
		line += " < " + frame.Symbol + " (" + frame.Object + ")"
	}
	return line
}

func wantEvents(t *testing.T, trace *model.Trace, want ...string) {
	t.Helper()
	var got []string
	for e := range trace.Events() {
		got = append(got, describe(e, trace))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

var layouts = []struct{ name, text, want string }{
	{"default",
		"     Web Content  4410 [001]  9.000100:     250000 cycles:P:      55dca303aae8 main+0x38 (/opt/app)",
		"9000100000 1 Web Content-4410 cycles: period=250000 ip=0x55dca303aae8 < main (app)"},
	{"pid, misc and tod",
		"   app  4400/4410  [001] U     2024-05-01 10:00:00.000100  9.000100123:  7 cpu-clock:  4011d6 main (/opt/app (deleted))",
		"9000100123 1 app-4410 cpu-clock: period=7 ip=0x4011d6 < main (app)"},
	{"a name like a head",
		"   a 1 b: 12 [-01] 9.000100: 7 cycles:  4011d6 [unknown] (/opt/app+0x11d6)",
		"9000100000 -1 a 1 b:-12 cycles: period=7 ip=0x4011d6 < app+0x11d6 (app)"},
	{"32-bit perf",
		"   perf   125 [000]    56.55893805904: 7 cpu-clock:  c0d3a7a4 [unknown] ([kernel.kallsyms])",
		"56059231056 0 perf-125 cpu-clock: period=7 ip=0xc0d3a7a4 < 0xc0d3a7a4 ([kernel.kallsyms])"},
	{"a data address, and registers",
		"   ls 266 64.207773: 1 page-faults:     559f41244280 [unknown] (/usr/bin/ls) ffffffff96eb1dc0 add+0x90 (/lib/modules/6.1/snd-pcm.ko.xz) ABI:2 AX:0x1",
		"64207773000 -1 ls-266 page-faults: period=1 ip=0xffffffff96eb1dc0 < add ([snd_pcm])"},
	{"a cgroup",
		"   ls 266 64.207773: 1 cpu-clock:  /web     559f41244280 main (/usr/bin/ls)",
		"64207773000 -1 ls-266 cpu-clock: period=1 ip=0x559f41244280 cgroup=/web < main (ls)"},
	{"a call chain, before perf printed periods",
		"dd 12 [003] 9.000100: cycles: \n\tffffffff8100 do_read (/boot/vmlinux-3.13)\n\t  7f00 Lfoo;::bar(int) (/tmp/perf-12.map)\n\t  0 [unknown] ([unknown])\n",
		"9000100000 3 dd-12 cycles: period=1 ip=0xffffffff8100 < do_read ([kernel.kallsyms]) < Lfoo;::bar(int) (perf-12.map)"},
	{"a mailed chain with source lines",
		"> app 12 9.000100: 5 cycles:\n>     4011d6 mix+0x6\n>   app.c:3 (inlined)\n>     4011d6 main+0x6 (/opt/app)\n>   app.c:9\n>",
		"9000100000 -1 app-12 cycles: period=5 ip=0x4011d6 < main (app)"},
	{"no time and no event",
		"app 12 \n\t          4011d6 main\n\t            7f00 _start\n",
		"0 -1 app-12 sample: period=1 ip=0x4011d6 < main ([unknown]) < _start ([unknown])"},
	{"no time",
		"  app 12 [002] 5 cycles:  4011d6 main (/opt/app)",
		"0 2 app-12 cycles: period=5 ip=0x4011d6 < main (app)"},
	{"no event",
		"  app 12 9.000100:  401126 main (/opt/app)",
		"9000100000 -1 app-12 sample: period=1 ip=0x401126 < main (app)"},
	{"no tid",
		"  app [001] 9.000100: irq:irq_handler_exit: irq=4 ret=handled",
		"9000100000 1 app-10000001 irq_handler_exit: irq=4 ret=handled period=1"},
	{"a tracepoint with a period and an ip",
		"  app 12 [001] 9.000100:  57 x:y: period=3 to=ffff888003a1c000 ffffffff9631d1e4 update_curr ([kernel.kallsyms])",
		"9000100000 1 app-12 y: period=3 to=0xffff888003a1c000 sample_period=57 ip=0xffffffff9631d1e4"},
	{"a tracepoint with no system",
		"  app 12 [001] 9.000100: irq_handler_exit: irq=4 ret=handled",
		"9000100000 1 app-12 irq_handler_exit: irq=4 ret=handled period=1"},
	{"a probe named like a modifier",
		"app 12 [001] 9.000100: probe_app:h: (4011d6) n=2\n\t  4011d6 handle (/opt/app)\n",
		"9000100000 1 app-12 h: n=2 period=1 ip=0x4011d6 < handle (app)"},
	{"an object with no path",
		"swapper 0 [002] 9.000100: 5 cycles:\n\tffffffffc0411000 gate (bpf_gate)\n\tffffffff81a01230 rx ([kernel.kallsyms])\n",
		"9000100000 2 swapper-0 cycles: period=5 ip=0xffffffffc0411000 < gate (bpf_gate) < rx ([kernel.kallsyms])"},
	{"brackets that are no object",
		"node 12 9.000100: 5 cycles:\n\t          4011d6 run (/app.js:3)\n",
		"9000100000 -1 node-12 cycles: period=5 ip=0x4011d6 < run (/app.js:3) ([unknown])"},
	{"frames that lost their indent",
		"app 12 cycles:\n401200 blend (/opt/app)\n401800 main (/opt/app)\n",
		"0 -1 app-12 cycles: period=1 ip=0x401200 < blend (app) < main (app)"},
	{"frames with no object, indented by spaces",
		"app 12 cycles:\n      401200 blend\n      401800 main\n",
		"0 -1 app-12 cycles: period=1 ip=0x401200 < blend ([unknown]) < main ([unknown])"},
	{"columns and source code after a chain",
		"app 12 9.000100: 5 cycles:\n\t          4011d6 main (/opt/app)\n        10a4c000 4K\n|12       return 0;",
		"9000100000 -1 app-12 cycles: period=5 ip=0x4011d6 < main (app)"},
	{"columns after a symbol with no object",
		"app 12 9.000100: 5 cycles:            4011d6 main+0x6 ilen: 2 insn: 75 d8",
		"9000100000 -1 app-12 cycles: period=5 ip=0x4011d6 < main ([unknown])"},
	{"names that perf left mangled",
		"app 12 9.000100: 5 cycles:\n\t1 _RNvCs1a2B3c4D5e_4mill5grind+0x10 (/a)\n\t2 _ZN2db5parseEd (/a)\n\t3 _$LT$a..B$GT$::f::h0123456789abcdef (/a)\n",
		"9000100000 -1 app-12 cycles: period=5 ip=0x1 < mill::grind (a) < db::parse (a) < <a::B>::f (a)"},
	{"simpleperf's unpadded time, and its tracing data",
		"app\t12 [001] 9.100:\t\t1 irq:irq_handler_exit:\n        b3001200\tisr ([kernel.kallsyms])\n\ttracing data:\n\t\tcommon_pid : 12\n\t\tirq : 4\n\t\tret : 1\n",
		"9000100000 1 app-12 irq_handler_exit: irq=4 ret=1 period=1 ip=0xb3001200 < isr ([kernel.kallsyms])"},
	{"a switch record",
		"  app 12 [002] 9.000100: PERF_RECORD_SWITCH_CPU_WIDE OUT preempt  next pid/tid:   234/236  ",
		"9000100000 2 app-12 context_switch: out=1 preempt=1 other_pid=236"},
	{"one thread's switch record",
		"  app 12 9.000100: PERF_RECORD_SWITCH IN         ",
		"9000100000 -1 app-12 context_switch: out=0 preempt=0"},
}

func TestLayouts(t *testing.T) {
	for _, c := range layouts {
		t.Run(c.name, func(t *testing.T) {
			for _, text := range []string{c.text + "\n", "$ perf script\r\nstep 1 done: ok\r\n" + strings.ReplaceAll(c.text+"\n", "\n", "\r\n")} {
				trace := load(t, text)
				wantEvents(t, trace, c.want)
				wantWarnings(t, trace)
				readtest.Exercise(t, trace)
			}
		})
	}
}

func TestTextWithFewColumns(t *testing.T) {
	const frame, site = "\t          4011d6 main\n\n", "            4011d6 main\n"
	for sample, want := range map[string]string{
		"\n" + frame:                       "0 -1 --1 sample: period=1",
		"app \n" + frame:                   "0 -1 app-10000001 sample: period=1",
		"   1000000 cpu-clock: \n" + frame: "0 -1 --1 cpu-clock: period=1000000",
		site[1:]:                           "0 -1 --1 sample: period=1",
		site[1:] + "  app.c:3\n":           "0 -1 --1 sample: period=1",
		"             app " + site:         "0 -1 app-10000001 sample: period=1",
		"    0.000000:" + site:             "0 -1 --1 sample: period=1",
	} {
		text := []byte(strings.Repeat(sample, 3))
		if Sniff(text) || !SniffBare(text) {
			t.Errorf("%q is not taken for bare text", sample)
			continue
		}
		trace := readtest.MustLoad(t, ReadBare, text)
		wantWarnings(t, trace)
		if got := describe(trace.Event(0), trace); trace.Len() != 3 || got != want+" ip=0x4011d6 < main ([unknown])" {
			t.Errorf("%q gives %d events, the first %q", sample, trace.Len(), got)
		}
	}
}

func TestOtherTextIsNotTaken(t *testing.T) {
	for _, text := range []string{
		"  my task 12-345 [000] d..2 9.000100: sched_waking: comm=a pid=1 prio=120 target_cpu=000\n",
		"  <idle>-0 [000] 9.000100: sched_waking: comm=a pid=1 prio=120 target_cpu=000\n",
		"  app-12 (   12) [000] 9.000100: tracing_mark_write: app 12 [000] 9.000100: cycles:\n",
		"Chapter 12 says:\n\tadd some salt\n",
	} {
		if Sniff([]byte(text)) || SniffBare([]byte(text+text)) {
			t.Errorf("%q is taken for perf script", text)
		}
	}
}

const withRecords = `# ========
# hostname : guest
# os release : 6.12.1
# arch : aarch64
# nrcpus avail : 8
# cmdline : /usr/bin/perf record -p 12
# ========
#
 perf-exec  0 [000] 0.000000: PERF_RECORD_COMM: app:12/12
       app 12 [000] 1.000000: PERF_RECORD_MMAP2 12/12: [0x1000(0x3000) @ 0x2000 fe:00 131076 2]: r-xp /opt/app
       app 12 [000] 1.000001: PERF_RECORD_FORK(12:13):(12:12)
PERF_RECORD_FINISHED_ROUND
       :13 13 [001] 1.000002: 5 cycles:u:  4011d6 main (/opt/app)
    worker 13 [001] 1.000003: PERF_RECORD_COMM: worker:12/13
    worker 13 [001] 1.000004: PERF_RECORD_LOST lost 96
    worker 13 [001] 1.000005: 6 cycles:k:  ffff00 read ([kernel.kallsyms])
    worker 13 [001] 1.000006: PERF_RECORD_EXIT(12:13):(1:1)
`

func TestHeaderAndRecords(t *testing.T) {
	trace := load(t, withRecords)
	wantEvents(t, trace,
		"1000002000 1 app-13 cycles:u: period=5 ip=0x4011d6 < main (app)",
		"1000005000 1 worker-13 cycles:k: period=6 ip=0xffff00 < read ([kernel.kallsyms])")
	info := trace.Info()
	tgid, _ := trace.TGID(trace.Event(0).Thread())
	got := fmt.Sprintln(info.Host, info.Kernel, info.Arch, info.CPUs, info.Lost, tgid, trace.SomeThreadsOnly(), len(trace.Exits()))
	if want := "guest 6.12.1 aarch64 8 96 12 true 1\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestGroups(t *testing.T) {
	const leader, member = "app 12 1.00000%d: 5 cycles:  4011d6 main (/app)\n", "app 12 1.00000%d: 9 instructions:  4011d6 main (/app)\n"
	wantEvents(t, load(t, fmt.Sprintf(leader+leader+member, 1, 2, 2)),
		"1000001000 -1 app-12 cycles: period=5 ip=0x4011d6 cycles=5 < main (app)",
		"1000002000 -1 app-12 cycles: period=5 ip=0x4011d6 cycles=5 instructions=9 < main (app)")
	// Seen alone, it was no member after all.
	wantEvents(t, load(t, fmt.Sprintf(leader+member+member, 1, 1, 2)),
		"1000001000 -1 app-12 cycles: period=5 ip=0x4011d6 < main (app)",
		"1000001000 -1 app-12 instructions: period=9 ip=0x4011d6 < main (app)",
		"1000002000 -1 app-12 instructions: period=9 ip=0x4011d6 < main (app)")
}

func TestBareName(t *testing.T) {
	for symbol, want := range map[string]string{
		"db::parse(double)": "db::parse",
		"(anonymous namespace)::f(void (*)(int)) const &": "(anonymous namespace)::f",
		"f(int) [clone .isra.0] [clone .cold]":            "f",
		"std::pair<a, b> ns::make<a, b>(a, b)":            "ns::make<a, b>",
		"bool ns::operator< <a, b>(a, b)":                 "ns::operator< <a, b>",
		"operator new(unsigned long)":                     "operator new",
		"main::{lambda()#1}::operator()() const":          "main::{lambda()#1}::operator()",
		"core::fmt::write::h0123456789abcdef":             "core::fmt::write",
		"main.(*T).run":                                   "main.(*T).run",
		"run (app.js:3)":                                  "run (app.js:3)",
	} {
		if got := bareName(symbol); got != want {
			t.Errorf("%s is %s, want %s", symbol, got, want)
		}
	}
	wantEvents(t, load(t, "a 1 1.000000: 1 cycles:\n\t1 f(int) (/a)\n\t2 f(long) (/a)\n\t3 g(int) (/a)\n\n"),
		"1000000000 -1 a-1 cycles: period=1 ip=0x1 < f(int) (a) < f(long) (a) < g (a)")
}

func TestDoubtsAreTold(t *testing.T) {
	const line = "app 12 [000] 1.000001: sched:sched_switch: app:12 [120] S ==> swapper/0:0 [120]\n"
	var deltas strings.Builder
	for i := range 40 {
		fmt.Fprintf(&deltas, "app 12 0.00000%d: 1 cycles:\n", 1+i%3)
	}
	for text, warning := range map[string]string{
		line + "who knows\n" + line:                      "skipped 1 line with no readable event (line 2)",
		line + line[:50]:                                 "skipped 1 line",
		line + line[:50] + "\n":                          "fields are missing from 1 line",
		strings.Replace(line, "app 12", "app 3", 1):      "PID namespace",
		line + "Processed 9 events and lost 2 chunks!\n": "--show-lost-events",
		deltas.String():                                  "--deltatime",
	} {
		wantWarnings(t, load(t, text), warning)
	}
	if gaps := load(t, line+"[...]\n"+line).Gaps(); len(gaps) != 1 {
		t.Errorf("lines left out give the gaps %v", gaps)
	}
	_, err := readtest.Load(Read, readtest.Input([]byte("app 12 1.000001: PERF_RECORD_COMM: app:12/12\n")), store.Options{})
	if err == nil || !strings.Contains(err.Error(), "no samples") {
		t.Errorf("text with no samples gives %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range layouts {
		f.Add([]byte(c.text + "\n" + c.text))
	}
	f.Add([]byte(withRecords))
	f.Add(corpus.Read(f, corpus.Shipped("group-read.data.script.txt.gz"))[:2000])
	f.Fuzz(func(t *testing.T, data []byte) {
		Sniff(data)
		SniffBare(data)
		readtest.Fuzz(t, Read, data)
		readtest.Fuzz(t, ReadBare, data)
	})
}

func BenchmarkRead(b *testing.B) {
	for _, name := range []string{"perf/sched.data.script.txt.gz", "profiles/v1.data.stacks.txt.gz"} {
		b.Run(name, func(b *testing.B) {
			text := bytes.Repeat(corpus.Read(b, corpus.Path(b, name)), 20)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				readtest.MustLoad(b, Read, text)
			}
		})
	}
}
