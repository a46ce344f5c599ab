package ftracetext

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers/internal/readtest"
)

func load(t *testing.T, text string) *model.Trace {
	t.Helper()
	if !Sniff([]byte(text)) {
		t.Errorf("not recognised:\n%s", text)
	}
	return readtest.MustLoad(t, Read, []byte(text))
}

// fields writes an event as "system:name field=value;field=value".
func fields(e model.Event) string {
	var pairs []string
	for _, f := range e.Type().Fields() {
		if text, ok := f.Text(e); ok {
			pairs = append(pairs, f.Name()+"="+text)
		}
	}
	return e.Type().System() + ":" + e.Type().Name() + " " + strings.Join(pairs, ";")
}

func describe(e model.Event) string {
	return fmt.Sprintf("%d cpu%d pid%d %s", e.Time(), e.CPU(), e.PID(), fields(e))
}

func expect(t *testing.T, trace *model.Trace, show func(model.Event) string, want ...string) {
	t.Helper()
	var got []string
	for e := range trace.Events() {
		got = append(got, show(e))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s\nwarnings: %q", diff, trace.Warnings())
	}
}

func expectWarning(t *testing.T, trace *model.Trace, part string) {
	t.Helper()
	if got := strings.Join(trace.Warnings(), "\n"); !strings.Contains(got, part) || part == "" && got != "" {
		t.Errorf("warnings are %q, want %q", got, part)
	}
}

const anyHead = "              sh-7     [001] .....     1.000000: "

func withHeads(bodies ...string) string { return anyHead + strings.Join(bodies, "\n"+anyHead) + "\n" }

var heads = []struct{ line, want string }{
	{"  bash-12  [003]  5.000001: e: x", `"" "bash" pid12 tgid0 cpu3 flags-1 5000001000`},
	{" a b:-1 [2] (c-12      (     10) [1024] dNH2.  5.000001: e: x", `"" "a b:-1 [2] (c" pid12 tgid10 cpu1024 flags61 5000001000`},
	{"      sched: job-12    (-------) [000] d.Z.     5.123456789: e: x", `"" "sched: job" pid12 tgid0 cpu0 flags73 5123456789`},
	{"timers:             a: b-12    [001] ..s1.    5.000001: (+133)   e: x", `"timers" "a: b" pid12 tgid0 cpu1 flags16 5000001000`},
	{"  irq/9-acpi-12 [001] d..h1.. 5.000001: e: x", `"" "irq/9-acpi" pid12 tgid0 cpu1 flags9 5000001000`},
	{"  <12>-12 (-----) [001]-0x2d 1798186643.218538643: e: x", `"" "<...>" pid12 tgid0 cpu1 flags45 1798186643218538643`},
	{"  sh-12 [001] d.s3.184000307367: e: x", `"" "sh" pid12 tgid0 cpu1 flags17 184000307367 ticks`},
	{"  sh-12 [001]184000307367: e: x", `"" "sh" pid12 tgid0 cpu1 flags-1 184000307367 ticks`},
	{" sched:       sh-12     2d.s4.    21.045595: e: x", `"sched" "sh" pid12 tgid0 cpu2 flags17 21045595000`},
	{"      sh-12     12-0x9    21.045595: e: x", `"" "sh" pid12 tgid0 cpu12 flags9 21045595000`},
	{"      ps-12      2d..1  259us+: e: x", `"" "ps" pid12 tgid0 cpu2 flags1 259000`},
	{"      ps-12      2d.h1    0us : e: x", `"" "ps" pid12 tgid0 cpu2 flags9 0`},
}

func TestHeads(t *testing.T) {
	for _, c := range heads {
		trace := load(t, c.line+"\n")
		expect(t, trace, func(e model.Event) string {
			flags, ok := e.Type().Field("common_flags").Int(e)
			if !ok {
				flags = -1
			}
			tgid, _ := trace.TGID(e.Thread())
			text := fmt.Sprintf("%q %q pid%d tgid%d cpu%d flags%d %d", e.Buffer(), e.Comm(), e.PID(), tgid, e.CPU(), flags, e.Time())
			if trace.Info().Ticks {
				text += " ticks"
			}
			return text + " " + e.Type().Name() + string(e.AppendText(nil))
		}, c.want+" ex")
	}
}

var bodies = []struct{ body, want string }{
	{"sched_switch: prev_comm=a prev_pid=9 prev_pid=1 prev_prio=-1 prev_state=R+ ==> next_comm=b ==> c=d next_pid=2 next_prio=120 vendor=3",
		"sched:sched_switch prev_comm=a prev_pid=9;prev_pid=1;prev_prio=-1;prev_state=R+;next_comm=b ==> c=d;next_pid=2;next_prio=120;vendor=3"},
	{"sched_switch:   a:1 [2]:1 [120] W ==> u8:2:2 [98]", "sched:sched_switch prev_comm=a:1 [2];prev_pid=1;prev_prio=120;prev_state=I;next_comm=u8:2;next_pid=2;next_prio=98"},
	{"sched_wakeup: 007:2 [120] success=1 CPU:010", "sched:sched_wakeup comm=007;pid=2;prio=120;success=1;target_cpu=10"},
	{"sched_wakeup: b:2 [120]<CANT FIND FIELD success> CPU:003", "sched:sched_wakeup comm=b;pid=2;prio=120;target_cpu=3"},
	{"sched_process_fork: comm=a b pid=1 child_comm=c child_pid=2", "sched:sched_process_fork parent_comm=a b;parent_pid=1;child_comm=c;child_pid=2"},
	{"sched_stat_runtime: comm=x=1 pid=2 runtime=30 [ns] vruntime=40 [ns]", "sched:sched_stat_runtime comm=x=1;pid=2;runtime=30;vruntime=40"},
	{"task_newtask: pid=2 comm=sh clone_flags=1200000 oom_score_adj=0", "task:task_newtask pid=2;comm=sh;clone_flags=0x1200000;oom_score_adj=0"},
	{"irq_handler_entry: irq=9 name=PCIe PME a=b", "irq:irq_handler_entry irq=9;name=PCIe PME a=b"},
	{"softirq_entry: vec=5 [action=BLOCK_IOPOLL]", "irq:softirq_entry vec=BLOCK_IOPOLL"},
	{"softirq_exit: vec=3", "irq:softirq_exit vec=NET_RX"},
	{"ipi_entry: (Rescheduling interrupts)", "ipi:ipi_entry reason=Rescheduling interrupts"},
	{"sys_enter: NR 59 (7ffd, 0, a)", "raw_syscalls:sys_enter id=59;args=7ffd, 0, a"},
	{"sys_exit: NR -1 = -2", "raw_syscalls:sys_exit id=-1;ret=-2"},
	{"sys_read(fd: 3, buf: 7ffd10, count: 2000)", "syscalls:sys_enter_read fd=0x3;buf=0x7ffd10;count=0x2000"},
	{`sys_unlink(pathname: 0x10 "a, b: c")`, "syscalls:sys_enter_unlink pathname=0x10;__pathname_val=a, b: c"},
	{"sys_getpid()", "syscalls:sys_enter_getpid "},
	{"sys_read -> 0x24", "syscalls:sys_exit_read ret=36"},
	{"sys_read -> 0xfffffffffffffff5", "syscalls:sys_exit_read ret=-11"},
	{"sys_read -> 0xfffffff5", "syscalls:sys_exit_read ret=-11"},
	{"block_rq_issue: 8,16 WS 4096 () 77 + 8 [a [b]]", "block:block_rq_issue dev=8388624;rwbs=WS;bytes=4096;cmd=;sector=77;nr_sector=8;comm=a [b]"},
	{"block_rq_complete: 1,0 FF (12 00) 18446744073709551615 + 0 be,0,4 [-5]", "block:block_rq_complete dev=1048576;rwbs=FF;cmd=12 00;sector=18446744073709551615;nr_sector=0;ioprio=be,0,4;error=-5"},
	{"block_bio_frontmerge: 0,1 W 16 + 8 [dd]", "block:block_bio_frontmerge dev=1;rwbs=W;sector=16;nr_sector=8;comm=dd"},
	{"workqueue_execute_start: work struct 0000000012345678: function flush [xfs]", "workqueue:workqueue_execute_start work=0x12345678;function=flush"},
	{"workqueue_execute_end: work struct ffff8800", "workqueue:workqueue_execute_end work=0xffff8800"},
	{"hrtimer_start: hrtimer=10 function=tick/0x0 expires=5 softexpires=4", "timer:hrtimer_start hrtimer=0x10;function=tick;expires=5;softexpires=4"},
	{"timer_start: timer=c0de function=f expires=9 [timeout=2] cpu=1", "timer:timer_start timer=0xc0de;function=f;expires=9;timeout=2;cpu=1"},
	{"contention_begin: 00000000beef0000 (flags=SPIN|MUTEX)", "lock:contention_begin lock_addr=0xbeef0000;flags=SPIN|MUTEX"},
	{"contention_begin: lock_addr=0x10 flags=33", "lock:contention_begin lock_addr=0x10;flags=SPIN|MUTEX"},
	{"vfs_read+0x0/0x90 [mod] <-ksys_read.isra.0+0x1f/0x40", "ftrace:function ip=vfs_read;parent_ip=ksys_read.isra.0"},
	{"sys_read <-system_call", "ftrace:function ip=sys_read;parent_ip=system_call"},
	{"vfs_read", "ftrace:function ip=vfs_read"},
	{"tracing_mark_write: B|7|a: b=c <-d", "ftrace:print ip=tracing_mark_write;buf=B|7|a: b=c <-d"},
	{"tracing_mark_write:", "ftrace:print ip=tracing_mark_write;buf="},
	{"0: E", "ftrace:print ip=0;buf=E"},
	{"print:       0xffff0010s: x: y", "ftrace:print ip=0xffff0010s;buf=x: y"},
	{"print:       ip=tracing_mark_write (0xffff0010) buf=x: y", "ftrace:print ip=tracing_mark_write;buf=x: y"},
	{"     0:120:R   + [003]  2389: 94:R sleep", "ftrace:wakeup prev_pid=0;prev_prio=120;prev_state=R;next_cpu=3;next_pid=2389;next_prio=94;next_state=R;next_comm=sleep"},
	{`open: (do_open+0x0/0x10) path="/a b=c" dfd=-100`, ":open path=/a b=c;dfd=-100"},
	{"e: a=b=c d=two words, load={1 2},page=ffff8800 t= 1.5 d=again", ":e a=b=c;d=two words;load={1 2};page=0xffff8800;t=1.5"},
}

func TestBodies(t *testing.T) {
	for _, c := range slices.Concat(bodies, tracerBodies) {
		trace := load(t, withHeads(c.body))
		expect(t, trace, fields, c.want)
		expectWarning(t, trace, "")
	}
}

func TestKindsFollowAllValues(t *testing.T) {
	for values, want := range map[string]model.Kind{
		"1 -2 010": model.Int, "1 18446744073709551615": model.Uint, "0 0x1f": model.Pointer, "10 0x1f": model.Uint,
		"10 1f ff": model.Pointer, "dd 10": model.Text, "1 2.5": model.Float, "1 two": model.Text,
		"-1 18446744073709551615": model.Text, "(nil) 0xff": model.Pointer, "99999999999999999999": model.Text,
	} {
		trace := load(t, withHeads(strings.Split("e: v="+strings.ReplaceAll(values, " ", "\ne: v="), "\n")...))
		if got := trace.Types()[0].Field("v").Kind(); got != want {
			t.Errorf("%s: kind %d, want %d", values, got, want)
		}
	}
}

func TestStates(t *testing.T) {
	const raw = "sched_switch: prev_comm=a prev_pid=%d prev_prio=1 prev_state=%s next_comm=b next_pid=2 next_prio=1"
	const plugin = "sched_switch: a:%d [1] %s ==> b:2 [1]"
	// The first state of each is the idle thread's.
	for _, c := range []struct{ layout, printed, want string }{
		{raw, "0 1 2 16 32 64 128 256", "R S D X Z P I R+"},
		{raw, "0x0 0x1 0x80 0x100", "R S I R+"},
		{raw, "0 1 64 130 1024 1025", "R S x D|K R+ S+"},
		{raw, "0 1026 2048", "R D|N R+"},
		{raw, "0 1 64 4096", "R S x R+"},
		{raw, "0 1 64", "R S x"},
		{raw, "0 1 6 8 4096", "R S Z I R+"},
		{raw, "1 2 4 64 256", "R S D Z I"},
		{plugin, "R W X Z x", "R I Z X P"},
		{plugin, "R I X Z", "R I X Z"},
		{plugin, "R D|W x", "R D|K x"},
	} {
		var lines []string
		for pid, state := range strings.Fields(c.printed) {
			lines = append(lines, fmt.Sprintf(c.layout, pid, state))
		}
		expect(t, load(t, withHeads(lines...)), func(e model.Event) string {
			state, _ := e.Type().Field("prev_state").Text(e)
			return state
		}, strings.Fields(c.want)...)
	}
}

var stacks = withHeads("a: x", "<stack trace>\n => [FTRACE TRAMPOLINE]\n => inner+0x1/0x9 [mod]\n => add",
	"<user stack trace>\n =>  <00007f10>\n => /lib/libc.so[+0x1f]",
	"b: x", "kernel_stack:  <stack trace >\n=> 7fffffff\n=> inner (ffff0010)\n=> ffff0020",
	"c: x", "kernel_stack:  \t=> inner\n\t=> 0xffff0020\n\t=> (nil)")

func TestStacksGoToTheEventBefore(t *testing.T) {
	trace := load(t, stacks)
	expectWarning(t, trace, "")
	expect(t, trace, func(e model.Event) string {
		text := e.Type().Name()
		for _, frame := range trace.Frames(e.Stack()) {
			text += " " + frame.Symbol
		}
		return text
	}, "a inner add 0x7f10 libc.so+0x1f", "kernel_stack inner add", "user_stack 0x7f10 libc.so+0x1f",
		"b inner 0xffff0020", "kernel_stack inner 0xffff0020", "c inner 0xffff0020", "kernel_stack inner 0xffff0020")
}

const graph = `# tracer: function_graph
#
    1.000000 |   0)               |  outer() {
    1.000001 |   0)   0.900 us    |    leaf(); /* = 0x0 */
    1.000001 |   0)               |    inner() {
    1.000002 |   0)               |      /* note: a|b */
    1.000003 |   0)   ==========> |
    1.000004 |   0)               |      /* irq_handler_entry: irq=1 name=kbd */
 ------------------------------------------
 0)    a-b-10    =>    <idle>-0
 ------------------------------------------

    1.000005 |   0)   0.250 us    |  idle(cpu=0x0);
    1.000020 |   1)     a-b-10     |  d.h1. | + 19.000 us   |    }
    1.002000 |   1)     a-b-10     | # 2000.12 us  |  } /* outer */
`

func TestFunctionGraph(t *testing.T) {
	trace := load(t, graph)
	expectWarning(t, trace, "")
	expect(t, trace, describe,
		"1000000000 cpu0 pid10 ftrace:funcgraph_entry func=outer;depth=0",
		"1000001000 cpu0 pid10 ftrace:funcgraph_entry func=leaf;depth=1",
		"1000001000 cpu0 pid10 ftrace:funcgraph_exit func=leaf;depth=1;calltime=1000001000;rettime=1000001900",
		"1000001000 cpu0 pid10 ftrace:funcgraph_entry func=inner;depth=1",
		"1000002000 cpu0 pid10 ftrace:print buf=note: a|b",
		"1000004000 cpu0 pid10 irq:irq_handler_entry irq=1;name=kbd",
		"1000005000 cpu0 pid0 ftrace:funcgraph_entry func=idle;depth=0",
		"1000005250 cpu0 pid0 ftrace:funcgraph_exit func=idle;depth=0;calltime=1000005000;rettime=1000005250",
		"1000020000 cpu1 pid10 ftrace:funcgraph_exit func=inner;depth=1;calltime=1000001000;rettime=1000020000",
		"1002000000 cpu1 pid10 ftrace:funcgraph_exit func=outer;depth=0;calltime=999999880;rettime=1002000000")
	if comm := trace.Event(0).Comm(); comm != "a-b" {
		t.Errorf("the thread is %q", comm)
	}
}

func TestFunctionGraphOfTraceCmd(t *testing.T) {
	expect(t, load(t, withHeads(
		"funcgraph_entry:                   |  f() {",
		"funcgraph_entry:        0.724 us   |    g(); (1)",
		"funcgraph_exit:       + 11.759 us  |  }")), fields,
		"ftrace:funcgraph_entry func=f;depth=0", "ftrace:funcgraph_entry func=g;depth=1",
		"ftrace:funcgraph_exit func=g;depth=1;calltime=1000000000;rettime=1000000724",
		"ftrace:funcgraph_exit func=f;depth=0;calltime=999988241;rettime=1000000000")
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"cpus=1\n  sh-1 [000]-0x11184000307367: e: x\n":               "without -R",
		"# tracer: nop\nsched_waking: comm=a pid=1\n":                 "line 2",
		"<!DOCTYPE html>\n<title>Android System Trace</title>\n<p>\n": "no ftrace text",
	} {
		_, err := readtest.Load(Read, readtest.Input([]byte(text)), store.Options{})
		if !Sniff([]byte(text)) || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestLossesAreGaps(t *testing.T) {
	trace := load(t, "# entries-in-buffer/entries-written: 3/103   #P:8\n"+
		"a-1 [001] 1.0: e: x\nCPU:1 [LOST 17 EVENTS]\n##### CPU 2 buffer started ####\n"+
		"a-1 [002] 2.0: e: x\na-1 [001] 3.0: e: x\na-1 [001] 3.?: e: x\na-1 [001] 4.0: e: x\n  net: CPU:3 [EVENTS DROPPED]\n")
	want := []model.Gap{{Row: 1, Time: 2e9, CPU: 2}, {Row: 2, Time: 3e9, CPU: 1, Lost: 17}, {Row: 3, Time: 4e9, CPU: 1}, {Row: 4, Time: 4e9 + 1, CPU: 3, Buffer: "net"}}
	if info := trace.Info(); !slices.Equal(trace.Gaps(), want) || info.Lost != 117 || info.CPUs != 8 {
		t.Errorf("got %+v and %+v", trace.Gaps(), info)
	}
	expectWarning(t, trace, "skipped 1 line with no readable event (line 7)")
}

func TestUnreadableBodyIsAGap(t *testing.T) {
	trace := load(t, "a-1 [001] 1.0: e: x\na-1 [001] 2.0: ?? ??\na-1 [001] 3.0: e: x\n")
	if want := []model.Gap{{Row: 1, Time: 3e9, CPU: 1}}; !slices.Equal(trace.Gaps(), want) {
		t.Errorf("got %+v", trace.Gaps())
	}
	expectWarning(t, trace, "(line 2)")
}

func TestCutAtAnyByte(t *testing.T) {
	first, step := withHeads(bodies[0].body), 1
	if testing.Short() {
		step = 7
	}
	for _, whole := range []string{first + first, first + stacks, first + graph} {
		for size := len(first) + 1; size < len(whole); size += step {
			cut := whole[:size]
			trace := load(t, cut)
			last := cut[strings.LastIndexByte(cut, '\n')+1:]
			if whole == first+first && strings.TrimSpace(last) != "" && len(trace.Warnings()) == 0 {
				t.Fatalf("no warning for a last line of %q", last)
			}
			readtest.Exercise(t, trace)
		}
	}
	trace := load(t, first+first[:strings.Index(first, "next_pid=2")])
	expect(t, trace, fields, bodies[0].want)
}

func TestFileThatShrinks(t *testing.T) {
	in := readtest.Input([]byte(withHeads("e: x")))
	in.Size *= 2
	trace, err := readtest.Load(Read, in, store.Options{})
	if err != nil || trace.Len() != 1 {
		t.Fatal(err)
	}
	expectWarning(t, trace, "shrank")
}

func wrapped(text string) map[string]string {
	var deflated bytes.Buffer
	w, _ := zlib.NewWriterLevel(&deflated, zlib.NoCompression)
	w.Write([]byte(text))
	w.Close()
	script := func(content string) string {
		return `  <script class="trace-data" type="application/text">` + "\n" + content + "  </script>\n"
	}
	atrace := "capturing trace... done\nTRACE:\n"
	return map[string]string{
		"banner":          "$ cat trace\nWelcome to the board\n" + text,
		"atrace":          strings.ReplaceAll(atrace+text, "\n", "\r\r\n"),
		"zlib":            atrace + deflated.String(),
		"zlib by adb":     strings.ReplaceAll(atrace+deflated.String(), "\n", "\r\n"),
		"old HTML":        "<!DOCTYPE HTML>\n<script>\n  var linuxPerfData = \"\\\n" + strings.TrimSuffix(strings.ReplaceAll(text, "\n", "\\n\\\n"), "\\\n") + "\";\n</script>\n",
		"old HTML, plain": "<!DOCTYPE HTML>\n<script>\n  var linuxPerfData = \"\\\n" + strings.ReplaceAll(text, "\\n\n", "\\n\\n\n") + madeUpEvent + "0: x\\n\";\n</script>\n",
		"HTML":            "<html>\n<script>a-1 [000] 1.0: e: x</script>\n" + script("PROCESS DUMP\nroot 1 init\n") + script(text) + script(`{"a": 1}`) + "</html>",
	}
}

func TestWrappers(t *testing.T) {
	for name, text := range wrapped("# tracer: nop\n" + withHeads(`tracing_mark_write: B|7|<"ż">\n`, "tracing_mark_write: E")) {
		t.Run(name, func(t *testing.T) {
			trace := load(t, text)
			expectWarning(t, trace, "")
			expect(t, trace, fields, `ftrace:print ip=tracing_mark_write;buf=B|7|<"ż">\n`, "ftrace:print ip=tracing_mark_write;buf=E")

			cut := readtest.MustLoad(t, Read, []byte(text[:strings.LastIndex(text, "1.000000")]))
			if cut.Len() != 1 || len(cut.Warnings()) == 0 {
				t.Errorf("when cut: %d events and %q", cut.Len(), cut.Warnings())
			}
		})
	}
}

func TestSniffLeavesOtherFiles(t *testing.T) {
	prose := strings.Repeat("The tracer writes a line for each event.\n", 10)
	for _, text := range []string{
		"", prose, "# A heading\n\n# Another\n", "TRACE: starting\n",
		"<html><title>Home</title></html>", `{"traceEvents": []}`, strings.Repeat("\x00", 99) + "\n" + withHeads("e: x"),
		"   perf-exec  1234 [000]   5.000001: sched:sched_switch: prev_comm=a\n", "2026-12-25 09:19:30 worker-1 [123] started: ok\n",
		"  C TIME(us)  FILE -- NAME\n  0 100 a.sh -> f\n",
	} {
		if Sniff([]byte(text)) {
			t.Errorf("claimed %q", text)
		}
	}
}

func TestReadTextKeepsTheFormat(t *testing.T) {
	b := store.NewBuilder(context.Background(), store.Options{})
	b.Info.Format = "trace.dat"
	err := ReadText(b, strings.NewReader("# irqsoff latency trace v1.1.5 on 6.1.0\n"+heads[10].line+"\n"))
	if err != nil || b.Info.Format != "trace.dat" || b.Info.Kernel != "6.1.0" {
		t.Errorf("got %+v, %v", b.Info, err)
	}
}

func TestLoadingAPart(t *testing.T) {
	in := readtest.Input([]byte("a-1 [000] 5.0: e: n=1\na-1 [000] 6.0: e: n=2\na-1 [000] 7.0: f: n=3\n"))
	trace, err := readtest.Load(Read, in, store.Options{From: "+1s", Events: []string{"e"}})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, trace, fields, ":e n=2")
	if _, err := readtest.Load(Read, in, store.Options{MemoryLimit: 1 << 10}); !errors.Is(err, store.ErrTooBig) {
		t.Errorf("with no memory, got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range heads {
		f.Add([]byte(c.line))
	}
	for _, c := range slices.Concat(bodies, tracerBodies) {
		f.Add([]byte(withHeads(c.body)))
	}
	for _, text := range wrapped(stacks) {
		f.Add([]byte(text))
	}
	f.Add([]byte(withPrefix(untimedGraph, "> [ 1.N] ")))
	f.Add([]byte(latencyReport(1, "a-1 1d.h1. 2us : e: x\n")))
	f.Add([]byte(graph + "CPU:0 [LOST 2 EVENTS]\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		Sniff(data)
		readtest.Fuzz(t, Read, data)
	})
}
