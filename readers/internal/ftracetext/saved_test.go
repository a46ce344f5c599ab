package ftracetext

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers/internal/readtest"
)

// everyKindOfLine has a name, a loss, a stack and a header, each of which a prefix could hide.
const everyKindOfLine = `# tracer: nop
          packer-640     [001] d.h1.     9.000100: irq_handler_entry: irq=52 name=nvme0q1
CPU:1 [LOST 2750 EVENTS]
          packer-640     [001] d.h1.     9.800130: irq_handler_exit: irq=52 ret=handled
          packer-640     [001] d.h1.     9.800132: <stack trace>
 => io_schedule
 => folio_wait_bit
`

// summary is all that a trace says, for comparing two.
func summary(trace *model.Trace) string {
	text := fmt.Sprint(trace.Gaps(), trace.Warnings(), "\n")
	for e := range trace.Events() {
		text += fmt.Sprintf("%q %q %s %v\n", e.Buffer(), e.Comm(), describe(e), trace.Frames(e.Stack()))
	}
	return text
}

func withPrefix(text, format string) (prefixed string) {
	n := 97
	for line := range strings.Lines(text) {
		prefixed += strings.ReplaceAll(format, "N", fmt.Sprint(n)) + line
		n++
	}
	return prefixed
}

func TestPrefixesChangeNothing(t *testing.T) {
	for _, text := range []string{everyKindOfLine, graph, untimedGraph} {
		want := summary(load(t, text))
		for _, prefix := range []string{
			"> ", ">", "> > ", "    > ", "| ", "[  301.000N] ", "<4>[  301.000N] ", "[  301.000N][  TN] ", "[  301.000N][    C1] ",
			"[Fri Dec 25 15:25:N 2026] ", "[  +0.000N] ", "kern  :warn  : [  301.000N] ", "4,N,301000010,-;", "Dec  5 15:25:N board kernel: ",
			"Dec 25 15:25:59 board kernel: [  301.000N] ", "2026-12-25T15:25:59.N+00:00 board kernel: ", "2026-12-25T15:25:59.NZ ",
			"[2026-12-25 15:25:59.N] [  301.000N] ", "12-25 15:25:59.N     0     0 I kernel  : ", "trace.txt:N:", "> [  301.000N] ",
			"\x1b[32m[  301.000N] \x1b[0m", "\x1b[?2004l\r", "board-a (ttyS0) N | ", "// ",
		} {
			if got := summary(load(t, withPrefix(text, prefix))); got != want {
				t.Errorf("behind %q:\n%s\nwant:\n%s", prefix, got, want)
			}
		}
	}
}

func TestAnUnknownPrefixIsToldWithoutAHeader(t *testing.T) {
	for _, text := range []string{everyKindOfLine, graph, untimedGraph} {
		text = regexp.MustCompile(`(?m)^#.*\n`).ReplaceAllString(text, "")
		if got, want := summary(load(t, withPrefix(text, "(console N) "))), summary(load(t, text)); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestSpacesOfAWebPage(t *testing.T) {
	for _, text := range []string{everyKindOfLine, untimedGraph} {
		want := summary(load(t, text))
		for name, saved := range map[string]string{
			"no-break":    strings.ReplaceAll(text, "  ", "\u00a0 "),
			"all":         strings.ReplaceAll(text, " ", "\u2002"),
			"zero width":  strings.ReplaceAll(text, "\n", "\u200b\n"),
			"made single": regexp.MustCompile(` +`).ReplaceAllString(text, " "),
		} {
			if got := summary(load(t, saved)); got != want {
				t.Errorf("%s:\n%s\nwant:\n%s", name, got, want)
			}
		}
	}
}

func TestADumpInALog(t *testing.T) {
	log := strings.Repeat("usb 1-2: new high-speed USB device number 4 using xhci_hcd\n", 300)
	dump := "  packer-640       1d.h1. 9000100us : irq_handler_entry: irq=52 name=nvme0q1\n"
	trace := load(t, withPrefix(log+"Dumping ftrace buffer:\n"+dumpRule+"\n"+dump+dumpRule+"\nCall Trace:\n"+log, "[    3.N] "))
	expect(t, trace, describe, "9000100000 cpu1 pid640 irq:irq_handler_entry irq=52;name=nvme0q1")
	expectWarning(t, trace, "")
}

func TestLinesLeftOutAreAGap(t *testing.T) {
	for _, mark := range []string{"...", "[...]", "  <snip>", "[... 20 lines ...]", "…", "** 12 printk messages dropped **"} {
		if gaps := load(t, "a-1 [001] 1.0: e: x\n"+mark+"\na-1 [001] 3.0: e: x\n").Gaps(); len(gaps) != 1 || gaps[0].Row != 1 {
			t.Errorf("%q gives %v", mark, gaps)
		}
	}
}

func TestAnEventThatMailWrapped(t *testing.T) {
	trace := load(t, anyHead+"sched_switch: prev_comm=a\nprev_pid=1 prev_prio=120 prev_state=S ==> next_comm=b\nnext_pid=2 next_prio=120\n"+withHeads("e: x"))
	expect(t, trace, fields, "sched:sched_switch prev_comm=a;prev_pid=1;prev_prio=120;prev_state=S;next_comm=b;next_pid=2;next_prio=120", ":e ")
	expectWarning(t, trace, "")

	trace = load(t, withHeads("sched_switch: prev_comm=a", "e: x"))
	expect(t, trace, fields, "sched:sched_switch prev_comm=a", ":e ")
	expectWarning(t, trace, "fields are missing from 1 line cut short or in an unknown layout (line 1)")
}

func TestNoEventsIsExplained(t *testing.T) {
	for _, text := range []string{
		"# tracer: nop\n#\n", "[ 1.0] Dumping ftrace buffer:\n[ 1.0]    (ftrace buffer empty)\n",
		"<html>\n<script>\nvar linuxPerfData = \"\\\n\";\n</script>\n",
	} {
		expectWarning(t, load(t, text), "no events")
	}
}

func TestTooManyCPUsAreRefused(t *testing.T) {
	for _, text := range []string{"a-1 [000] 1.0: e: x\na-1 [16384] 1.0: e: x\n", "cpus=16385\n", " 16384)   0.5 us    |  f();\n"} {
		if _, err := readtest.Load(Read, readtest.Input([]byte(text)), store.Options{}); err == nil || !strings.Contains(err.Error(), "limit of 16,384") {
			t.Errorf("%q: %v", text, err)
		}
	}
}
