package ftracetext

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tracetui/model"
	"tracetui/readers/internal/readtest"
)

const untimedGraph = `# tracer: function_graph
 2)               |  unlink() {
 2)   1.250 us    |    getname();
 2)               |    schedule() {
 ------------------------------------------
 2)    rm-10      =>    sh-11
 ------------------------------------------

 2)   3.000 us    |  read();
 ------------------------------------------
 2)    sh-11      =>    rm-10
 ------------------------------------------

 2) + 44.000 us   |    }
 2) + 47.750 us   |  }
`

func call(e model.Event) string {
	name, _ := e.Type().Field("func").Text(e)
	return fmt.Sprint(e.Time(), " ", e.PID(), " ", e.Type().Name()[len("funcgraph_"):], " ", name)
}

func TestMadeUpTimesKeepDurationsAndNesting(t *testing.T) {
	trace := load(t, untimedGraph)
	expect(t, trace, call,
		"0 10 entry unlink", "0 10 entry getname", "1250 10 exit getname", "1250 10 entry schedule",
		"1250 11 entry read", "4250 11 exit read", "45250 10 exit schedule", "47750 10 exit unlink")
	expectWarning(t, trace, "no clock")
	if info := trace.Info(); info.Clock != "none" || info.Ticks {
		t.Errorf("got %+v", info)
	}
}

func TestUntimedLayouts(t *testing.T) {
	for text, want := range map[string][]string{
		"              |  f() {\n  2.000 us    |  }\n":                                  {"0 -1 entry f", "2000 -1 exit f"},
		" 0)  sh-7  |  d..1. |   2.000 us    |  f();\n":                                 {"0 7 entry f", "2000 7 exit f"},
		" 0)  sh-7  |  d..1.  2.000 us    |  f();\n":                                    {"0 7 entry f", "2000 7 exit f"},
		" 0)   1.000 us    |    } /* a */\n 0)   2.000 us    |    } /* b */\n":          {"1000 -1 exit a", "3000 -1 exit b"},
		" 0)   1.000 us    |    } /* a */\n 0)   5.000 us    |  } /* outer */\n":        {"1000 -1 exit a", "5000 -1 exit outer"},
		" 0)               |  f() {\n   ...\n 0) $ 4200150 us |  }\n":                   {"0 -1 entry f", "4200150000 -1 exit f"},
		"# tracer: function_graph\n 0) f() {\n 0)   g();\n 0) }\n 0)   ==========> |\n": {"0 -1 entry f", "0 -1 entry g", "1 -1 exit g", "2 -1 exit f"},
	} {
		expect(t, load(t, text), call, want...)
	}
}

func latencyReport(us int, lines string) string {
	return fmt.Sprintf(`# tracer: irqsoff
# irqsoff latency trace v1.1.5 on 6.6.20
# latency: %d us, #2/2, CPU#1 | (M:preempt_rt VP:0, KP:0, SP:0 HP:0 #P:4)
#    | task: can-%[1]d (uid:0 nice:0 policy:0 rt_prio:0)
#  => started at: lock
#  => ended at:   unlock
`, us) + lines
}

func TestReportsInARow(t *testing.T) {
	first, second := "  a-1  1d.h1.    2us : e: x\n  a-1  1d.h1.   88us : e: x\n", "  a-1  1d.h1.   70us : e: x\n  a-1  1d.h1.  238us : e: x\n"
	for _, text := range []string{first + second, latencyReport(90, first) + latencyReport(240, second)} {
		trace := load(t, text)
		expect(t, trace, func(e model.Event) string { return fmt.Sprint(e.Time()) }, "2000", "88000", "1158000", "1326000")
		expectWarning(t, trace, "the clock starts again 1 time")
		if gaps := trace.Gaps(); len(gaps) != 1 || gaps[0].Row != 2 {
			t.Errorf("gaps: %v", gaps)
		}
	}
}

func TestTheHeadersLatency(t *testing.T) {
	const want = "240 µs irqsoff on CPU 1, task can-240, from lock to unlock (the worst of 2 reports)"
	if got := load(t, latencyReport(240, "")+latencyReport(90, "")).Info().Latency; got != want {
		t.Errorf("got %q", got)
	}
}

func TestTracesOfOneClockAreMerged(t *testing.T) {
	trace := load(t, "# tracer: nop\na-1 [000] 1.0: e: n=1\na-1 [000] 3.0: e: n=3\n# tracer: nop\nb-2 [001] 2.0: e: n=2\n")
	expect(t, trace, fields, ":e n=1", ":e n=2", ":e n=3")
	expectWarning(t, trace, "")
}

func TestTheWakeupTracerStandsInForSchedulerEvents(t *testing.T) {
	const report = "  <idle>-0  2dNh4.    0us :        0:120:R   + [002]     771:  9:R long-named-axis\n" +
		"long-nam-771  2d..3.   37us :      771:  9:S ==> [002]       0:120:R <idle>\n"
	trace := load(t, report)
	wakeup := trace.Event(0)
	pid, _ := wakeup.Type().Field("pid").Int(wakeup)
	if pid != 771 || trace.Event(1).Comm() != "long-named-axis" || len(trace.Lookup("sched_wakeup")) != 1 || len(trace.Lookup("sched_switch")) != 1 {
		t.Error(summary(trace))
	}
	both := load(t, report+"  <idle>-0  2d..3.   38us : "+bodies[0].body+"\n")
	if switches := both.Lookup("sched_switch"); len(switches) != 1 || switches[0].Name() != "sched_switch" {
		t.Error("a switch would count twice")
	}
}

func TestBlkTracerAndBlkparse(t *testing.T) {
	want := []string{
		"400000120000 cpu3 pid15 block:block_rq_issue dev=8388624;rwbs=R;sector=52000;nr_sector=16;bytes=8192;comm=cp",
		"400003120000 cpu3 pid0 block:block_rq_complete dev=8388624;rwbs=R;sector=52000;nr_sector=16;error=0",
	}
	for _, text := range []string{
		"cp-15 [003] .... 400.000120:   8,16   D   R 52000 + 16 [cp]\n<idle>-0 [003] ..s. 400.003120:   8,16   C   R 52000 + 16 [0]\n",
		"cp-15 [003] .... 400.000120:   8,16  1f,0  issue   R 52000 + 16 [cp]\n<idle>-0 [003] ..s. 400.003120:   8,16  /web  complete   R 52000 + 16 [0]\n",
		"  8,16   3   400.000120000    15  D   R 52000 + 16 [cp]\n  8,16   3   400.003120000     0  C   R 52000 + 16 [0]\n",
		"  8,16   3    1   400.000120000    15  D   R 52000 + 16 [cp]\n  8,16   3    2   400.003120000     0  C   R 52000 + 16 ( 3000) [0]\n",
	} {
		trace := load(t, text)
		expect(t, trace, describe, want...)
		if comm := trace.Event(0).Comm(); comm != "cp" {
			t.Errorf("the thread is %q", comm)
		}
	}
}

func TestBlkTracerBesideTheEventsCountsOnce(t *testing.T) {
	const head = "cp-15 [003] .... 400.000120: "
	const traced, event = head + "  8,16   D   R %d + 16 [cp]\n", head + "block_rq_issue: 8,16 R 8192 () %d + 16 [cp]\n"
	trace := load(t, fmt.Sprintf(traced+event+event+traced+event+event+traced, 1, 1, 1, 1, 2, 3, 4))
	expect(t, trace, func(e model.Event) string {
		sector, _ := e.Type().Field("sector").Text(e)
		return sector
	}, "1", "1", "2", "3", "4")
}

var tracerBodies = []struct{ body, want string }{
	{"#71    context user-ret timer_latency      1500 ns", "ftrace:timerlat seqnum=71;context=user-ret;timer_latency=1500"},
	{"timerlat:  seq:1\tcontext:0\ttimer_latency:475", "ftrace:timerlat seqnum=1;context=irq;timer_latency=475"},
	{" 1000000        116  99.98840      12      0      1     22      3      4",
		"ftrace:osnoise runtime=1000000;noise=116;max_sample=12;hw_count=0;nmi_count=1;irq_count=22;softirq_count=3;thread_count=4"},
	{"#1     inner/outer(us):   14/11    ts:1581527483.343962693 count:6", "ftrace:hwlat seqnum=1;duration=14;outer_duration=11;tv_sec=1581527483;tv_nsec=343962693;count=6"},
	{"thread_noise:  kworker/u4:1:35 start 36.541675688 duration 5182 ns", "osnoise:thread_noise comm=kworker/u4:1;pid=35;start=36541675688;duration=5182"},
	{"irq_noise: local_timer:236 start 36.000000132 duration 2763 ns", "osnoise:irq_noise desc=local_timer;vector=236;start=36000000132;duration=2763"},
	{"softirq_noise:    TIMER:1 start 1.000000002 duration 3 ns", "osnoise:softirq_noise vector=TIMER;start=1000000002;duration=3"},
	{"sample_threshold: start 1.000000002 duration 3 ns interference 2", "osnoise:sample_threshold start=1000000002;duration=3;interference=2"},
	{"  8,0    D  FN [kworker/0:1H]", "block:block_rq_issue dev=8388608;rwbs=FF;comm=kworker/0:1H;sector=0;nr_sector=0"},
	{"  8,0    D   R 20 [cat]", "block:block_rq_issue dev=8388608;rwbs=N;bytes=20;comm=cat;sector=0;nr_sector=0"},
	{"  8,0    A  WS 2056 + 8 <- (8,1) 8", "block:block_bio_remap dev=8388608;rwbs=WS;sector=2056;nr_sector=8;old_dev=8388609;old_sector=8"},
	{"csd_function_entry: func=nohz_csd_func, csd=00000000beef0000", "csd:csd_function_entry func=nohz_csd_func;csd=0xbeef0000"},
	{"ipi_send_cpu: cpu=2 callsite=exec_single+0x33/0x90 callback=0x0", "ipi:ipi_send_cpu cpu=2;callsite=exec_single;callback=0x0"},
	{"mm_compaction_suitable: node=0 zone=Normal   order=9 ret=skipped", "compaction:mm_compaction_suitable nid=0;idx=Normal;order=9;ret=skipped"},
	{"cpu_frequency_limits: min=1 max=2 cpu_id=3", "power:cpu_frequency_limits min_freq=1;max_freq=2;cpu_id=3"},

	// From the catalog.
	{"device_pm_callback_start: sd 2:0:0:0, parent: host2, late bus [suspend]", "power:device_pm_callback_start driver=sd;device=2:0:0:0;parent=host2;pm_ops=late bus;event=suspend"},
	{"device_pm_callback_end:  vcs1, err=-5", "power:device_pm_callback_end device=vcs1;error=-5"},
	{"suspend_resume: dpm_prepare[2] begin", "power:suspend_resume action=dpm_prepare;val=2;start=1"},
	{"ext4_free_blocks: dev 254,32 ino 14 mode 0100644 block 1537 count 12 flags", "ext4:ext4_free_blocks dev=266338336;ino=14;mode=33188;block=1537;count=12;flags="},
	{"write_msr: 830, value 22820400", "msr:write_msr msr=0x830;val=0x22820400;failed="},
	{"console: speed=100 up", "printk:console speed=100 up;msg=speed=100 up"},
	{"console: msg=hello", "printk:console msg=hello"},
	// Of no known kernel.
	{"vendor_dma: chan 3, len: 0x40 state BUSY", ":vendor_dma chan=3;len=0x40;state=BUSY"},
	{"vendor_log: the queue is full", ":vendor_log "},
	{`sys_openat(dfd: 12, filename: 4096 "/a, b: c", flags: O_WRONLY|O_CREAT, mode: 0644)`,
		"syscalls:sys_enter_openat dfd=12;filename=4096;__filename_val=/a, b: c;flags=O_WRONLY|O_CREAT;mode=420"},
	{"sys_openat(dfd: 12, filename: 4096, flags: 41, mode: 1a4)", "syscalls:sys_enter_openat dfd=0x12;filename=0x4096;flags=0x41;mode=0x1a4"},

	// Linux 2.6, and the trace-cmd of its day.
	{"sched_switch: task a b:812 [120] (D) ==> c:644 [115]", "sched:sched_switch prev_comm=a b;prev_pid=812;prev_prio=120;prev_state=D;next_comm=c;next_pid=644;next_prio=115"},
	{"sched_switch: 812:120:S ==> 4:0:? migration/0", "sched:sched_switch prev_pid=812;prev_prio=120;prev_state=S;next_pid=4;next_prio=0;next_comm=migration/0"},
	{"sched_wakeup: task a:2 [120] success=1 [003]", "sched:sched_wakeup comm=a;pid=2;prio=120;success=1;target_cpu=3"},
	{"sched_wakeup: 28911:?:? +   8412:120:? a b [001] Success", "sched:sched_wakeup pid=8412;prio=120;comm=a b;target_cpu=1"},
	{"sched_migrate_task: task a:2 [120] from: 0  to: 1", "sched:sched_migrate_task comm=a;pid=2;prio=120;orig_cpu=0;dest_cpu=1"},
	{"sched_process_fork: parent a:1  child a:2", "sched:sched_process_fork parent_comm=a;parent_pid=1;child_comm=a;child_pid=2"},
	{"sched_process_exit: task a:2 [120]", "sched:sched_process_exit comm=a;pid=2;prio=120"},
	{"  3997:120:R ==>  4055:120:R", "ftrace:context_switch prev_pid=3997;prev_prio=120;prev_state=R;next_pid=4055;next_prio=120;next_state=R"},
	{"irq_handler_entry: irq=19 handler=ata piix", "irq:irq_handler_entry irq=19;name=ata piix"},
	{"irq_handler_exit: irq=19 return=handled", "irq:irq_handler_exit irq=19;ret=handled"},
	{"softirq_entry: softirq=5 action=TASKLET", "irq:softirq_entry vec=TASKLET"},
	{"hrtimer_start: hrtimer c1e0, func tick, expires 5, softexpires 4", "timer:hrtimer_start hrtimer=0xc1e0;function=tick;expires=5;softexpires=4"},
	{"trace_hardirqs_off (apic_timer_interrupt)", "ftrace:function ip=trace_hardirqs_off;parent_ip=apic_timer_interrupt"},

	{"sched_switch: a:0 [120] R ==> b:388 [49] Latency: 42.000 usecs", "sched:sched_switch prev_comm=a;prev_pid=0;prev_prio=120;prev_state=R;next_comm=b;next_pid=388;next_prio=49"},
}

func TestAPrintedNameCanStillBeAskedFor(t *testing.T) {
	e := load(t, withHeads("cpu_frequency_limits: min=7 max=8 cpu_id=3")).Event(0)
	if n, _ := e.Type().Field("min").Int(e); n != 7 {
		t.Errorf("min is %d", n)
	}
}

func TestCallsWithAnyLineMissing(t *testing.T) {
	for _, whole := range []string{graph, untimedGraph} {
		all := slices.Collect(strings.Lines(whole))
		for i := 1; i < len(all); i++ {
			for _, instead := range []string{"", "CPU:0 [LOST 1 EVENTS]\n"} {
				readtest.Exercise(t, load(t, strings.Join(all[:i], "")+instead+strings.Join(all[i+1:], "")))
			}
		}
	}
}
