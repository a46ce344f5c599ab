package perfscript

import (
	"strings"
	"testing"

	"tracetui/readers/internal/readtest"
)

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
