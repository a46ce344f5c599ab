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
		fmt.Fprintf(&deltas, "app 12 0.00000%d: 1 cycles:\n", i%3)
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
	if clock := load(t, deltas.String()).Info().Clock; clock != store.NoClock {
		t.Errorf("times that count from the line before have the clock %q", clock)
	}
	if gaps := load(t, line+"[...]\n"+line).Gaps(); len(gaps) != 1 {
		t.Errorf("lines left out give the gaps %v", gaps)
	}
	_, err := readtest.Load(Read, readtest.Input([]byte("app 12 1.000001: PERF_RECORD_COMM: app:12/12\n")), store.Options{})
	if err == nil || !strings.Contains(err.Error(), "no samples") {
		t.Errorf("text with no samples gives %v", err)
	}
}

func TestHeadsOfANamespace(t *testing.T) {
	const text = `app 2 [000] 1.000001: irq:irq_handler_exit: irq=4 ret=handled
app 2 [000] 1.000002: sched:sched_switch: app:900 [120] S ==> kthreadd:2 [120]
swapper 0 [000] 1.000003: irq:irq_handler_exit: irq=4 ret=handled
swapper 0 [000] 1.000004: sched:sched_switch: kthreadd:2 [120] S ==> app:900 [120]
app 2 [000] 1.000005: irq:irq_handler_exit: irq=4 ret=handled
`
	var got []string
	for e := range load(t, text).Events() {
		got = append(got, fmt.Sprint(e.Comm(), "/", e.PID()))
	}
	if diff := cmp.Diff([]string{"app/900", "app/900", "kthreadd/2", "kthreadd/2", "/-1"}, got); diff != "" {
		t.Error(diff)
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
