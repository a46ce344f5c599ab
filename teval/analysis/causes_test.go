package analysis_test

import (
	"testing"

	"tracetui/internal/corpus"
	. "tracetui/teval/analysis"
)

// Thread 5 sends two calls to CPU 1, which one interrupt runs on thread 9. The csd is queued again before its first call ends.
const crossCalls = `
	0 0 0 switch R 5; 0 1 0 switch R 9
	10 0 5 csd_queue_cpu cpu=1 func=flush csd=7; 11 0 5 ipi_send_cpu cpu=1 callback=call
	20 1 9 irq_vectors:call_function_single_entry vector=251
	21 1 9 csd_function_entry func=flush csd=7
	22 0 5 csd_queue_cpu cpu=1 func=flush csd=7
	30 1 9 csd_function_exit func=flush csd=7
	31 1 9 csd_function_entry func=flush csd=7; 35 1 9 csd_function_exit func=flush csd=7
	36 1 9 irq_vectors:call_function_single_exit vector=251
	40 0 5 csd_function_entry func=local csd=0; 41 0 5 csd_function_exit func=local csd=0
	50 0 5 ipi_send_cpumask cpumask=1-2 callback=0x0
	55 1 9 irq_vectors:reschedule_entry vector=253; 56 1 9 irq_vectors:reschedule_exit vector=253
	60 0 5 csd_queue_cpu cpu=1 func=late csd=8; 70 1 9 switch S 0`

// Thread 5 arms a timer, whose callback queues delayed work for thread 8, which wakes thread 6.
const delayedWork = `
	0 0 0 switch R 6; 1 0 6 switch S 5
	10 0 5 timer_start timer=3 function=delayed_work_timer_fn; 11 0 5 switch S 0
	40 0 0 softirq_raise vec=1; 41 0 0 softirq_entry vec=1
	42 0 0 timer_expire_entry timer=3 function=delayed_work_timer_fn
	43 0 0 workqueue_queue_work work=4 function=sync; 44 0 0 waking 8
	45 0 0 timer_expire_exit timer=3; 46 0 0 softirq_exit vec=1
	50 0 0 switch R 8; 51 0 8 workqueue_execute_start work=4 function=sync
	60 0 8 waking 6; 61 0 8 workqueue_execute_end work=4 function=sync
	62 0 8 workqueue_execute_start work=2 function=old; 63 0 8 workqueue_execute_end work=2 function=old
	64 0 8 switch I 6; 70 0 6 switch S 0`

func TestCauseTables(t *testing.T) {
	const periodic = `1 0 5 hrtimer_start hrtimer=3 function=f common_flags=0
		10 0 0 hrtimer_expire_entry hrtimer=3 function=f; 11 0 0 hrtimer_expire_exit hrtimer=3; 12 0 0 hrtimer_start hrtimer=3 function=f common_flags=8
		20 0 0 hrtimer_expire_entry hrtimer=3 function=f; 21 0 0 hrtimer_expire_exit hrtimer=3`
	const raised = `1 0 5 softirq_raise vec=3; 2 0 6 softirq_raise vec=3; 3 1 7 softirq_raise vec=3; 4 0 6 softirq_entry vec=3; 5 0 6 softirq_exit vec=3`
	runCorners(t, []corner{
		{"calls", crossCalls, Query{Table: "ipi", By: by("sender", "function", "cpu")}, "sender function cpu count total handler", "t5 flush 1 2 33 13"},
		{"a call that never ran", crossCalls, Query{Table: "ipi", Unpaired: true, By: by("function", "cpu")}, "function cpu total", "late 1 10"},
		{"senders of vectors", crossCalls, Query{Table: "irq-vectors", By: by("name", "sender_pid")}, "name sender_pid", "call_function_single 5; reschedule 5"},
		{"a loss forgets the queue", "1 0 5 csd_queue_cpu cpu=1 func=f csd=7; 2 0 lost; 3 1 0 csd_function_entry func=f csd=7; 4 1 0 csd_function_exit func=f csd=7",
			Query{Table: "ipi"}, "count", ""},
		{"delayed work is its armer's", delayedWork, Query{Table: "workqueue", By: by("function", "queuer")}, "function queuer", "old -; sync t5"},
		{"a periodic timer stays its armer's", periodic, Query{Table: "timers", By: by("armer_pid")}, "armer_pid count", "5 2"},
		{"the first raise on the CPU counts", raised, Query{Table: "softirq", By: by("raiser_pid")}, "raiser_pid count", "5 1"},
	})
}

func TestPowerTables(t *testing.T) {
	const idle = `1 0 0 cpu_idle state=4294967295 cpu_id=0; 2 0 0 cpu_idle state=1 cpu_id=0; 3 1 0 cpu_idle state=2 cpu_id=1
		7 0 0 cpu_idle state=4294967295 cpu_id=0; 13 1 0 cpu_idle state=4294967295 cpu_id=1; 14 1 0 cpu_idle state=2 cpu_id=1; 20 0 5 tick`
	const frequency = `0 0 5 cpu_frequency state=800 cpu_id=1; 5 0 5 cpu_frequency state=800 cpu_id=1; 10 0 5 cpu_frequency state=2000 cpu_id=1
		12 0 5 cpu_frequency state=900 cpu_id=0; 30 1 5 tick`
	runCorners(t, []corner{
		{"idle", idle, Query{Table: "cpu-idle"}, "cpu state count total", "0 1 1 5; 1 2 1 10"},
		{"frequency", frequency, Query{Table: "cpu-frequency"}, "cpu khz count total", "0 900 1 18; 1 800 1 10; 1 2000 1 20"},
	})
}

func TestContextKeys(t *testing.T) {
	const moved = `0 0 0 switch R 5; 10 0 5 switch S 6; 11 0 6 cgroup_attach_task dst_root=0 pid=5 dst_path=/web; 12 0 6 cgroup_attach_task dst_root=3 pid=5 dst_path=/v1
		20 0 6 switch S 5; 21 0 5 sched_process_fork parent_pid=5 child_pid=7; 50 0 5 switch S 7; 55 0 7 switch S 0`
	runCorners(t, []corner{
		{"moves and forks", moved, Query{Table: "runtime", By: by("cgroup", "pid")}, "pid total cgroup", "5 10 -; 5 30 /web; 6 10 -; 7 5 /web"},
		{"a field keeps its name", "1 0 5 set policy=2", Query{Table: "counts", By: by("policy")}, "policy count", "2 1"},
		{"a field of some events", "1 0 5 a tag=x; 2 0 5 b; 3 0 6 b; 4 0 6 a tag=x; 5 0 5 a tag=y", Query{Table: "counts", By: by("tag")}, "tag count", "x 2; y 1; - 2"},
		{"a field named in full", "1 0 5 b; 2 0 5 a tag=x; 3 0 6 a tag=x; 4 0 5 a tag=y", Query{Table: "counts", By: by("field.tag")}, "field.tag count", "x 2; y 1; - 1"},
		{"a field that stands in for a common name", "1 0 5 a system=x; 2 0 5 net:b; 3 0 5 disk:c", Query{Table: "counts", By: by("system")}, "system count", "disk 1; net 1; x 1"},
	})
	shop := open(t, corpus.Shipped("shop.dat"))
	audio := run(t, shop, Query{Table: "wakeup", Filter: `comm == "audio"`, By: by("policy", "process")})
	equal(t, "audio", listed(t, audio.Stats(), "policy process"), "RT 50 workload")
	buffers := run(t, open(t, corpus.Shipped("instances.dat")), Query{Table: "timers", By: by("buffer")})
	equal(t, "buffers", listed(t, buffers.Stats(), "buffer"), "timers")
}

// The values were counted in the text of trace-cmd report and perf script.
func TestCorpusKernelViews(t *testing.T) {
	for _, c := range []struct {
		file          string
		query         Query
		columns, want string
	}{
		{"faults/iso.dat", Query{Table: "ipi", Filter: `cpu == 3 && sender == "flusher"`, By: by("sender")}, "count", "50"},
		{"faults/iso.dat", Query{Table: "workqueue", Filter: `cpu == 3 && queuer == "statter"`, By: by("queuer")}, "count", "3"},
		{"faults/late.dat", Query{Table: "cpu-idle", Filter: "cpu == 1", By: by("cpu")}, "total", "457984328"},
	} {
		equal(t, c.file, listed(t, run(t, open(t, corpus.Path(t, c.file)), c.query).Stats(), c.columns), c.want)
	}
	web := Query{Table: "cputime", Filter: `cgroup == "/web"`, By: by("cgroup")}
	if onCPU := figure(t, open(t, corpus.Path(t, "faults/cg.data")), web, "on_cpu"); onCPU < 20e6 || onCPU > 23e6 {
		t.Errorf("/web ran for %d ns, and its switches give 21.1 ms", onCPU)
	}
}

func TestExplainAndPathFollowRequests(t *testing.T) {
	a := scripted(t, crossCalls)
	x, err := a.Explain(ctx, Instance{Start: 0, Stop: 70, CPU: 1, OfCPU: true, StartRow: -1, StopRow: -1})
	check(t, err)
	equal(t, "CPU 1", listed(t, x.Sheet(), "cause duration behind"), "t9 53 -; call_function_single 16 t5 sent flush; reschedule 1 t5 sent reschedule")

	// Thread 6 waits for thread 5 to ask, then for the timer, and then for the worker.
	a = scripted(t, delayedWork)
	sleep := run(t, a, Query{Table: "off-cpu", Filter: "pid == 6"}).Worst(0)
	path, err := a.Path(ctx, sleep)
	check(t, err)
	equal(t, "path", listed(t, path.Sheet(), "pid state duration"), "5 running 9; 8 unknown 34; 8 runnable 2; 8 runnable 4; 8 running 10")
	work := run(t, a, Query{Table: "workqueue", Filter: `function == "sync"`}).Worst(0)
	cause, _ := a.CauseOf(work)
	equal(t, "the work's cause", cause.String(), "t5 queued sync")
}
