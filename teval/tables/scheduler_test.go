package tables_test

import (
	"testing"

	"tracetui/teval/query"
	. "tracetui/teval/tracetest"
)

func TestWakeup(t *testing.T) {
	wakeup, wakers := Query{Table: "wakeup"}, Query{Table: "wakeup", By: by("waker")}
	const totals = "pid count total"
	runCorners(t, []corner{
		{"the first of waking and wakeup starts it", "0 0 2 waking 1; 3 1 0 wakeup 1; 10 1 0 switch R 1", wakeup, totals, "1 1 10"},
		{"a new task has no waking", "0 0 2 wakeup_new 1; 7 1 0 switch R 1", wakeup, totals, "1 1 7"},
		{"a wake of a running task is none", "0 0 0 switch R 1; 5 1 2 waking 1; 10 0 1 switch S 0; 90 1 2 waking 1; 94 0 0 switch R 1", wakeup, totals, "1 1 4"},
		{"but its wakeup after the switch-out is", "0 0 0 switch R 1; 5 1 2 waking 1; 10 0 1 switch S 0; 12 0 0 wakeup 1; 15 0 0 switch R 1", wakeup, totals, "1 1 3"},
		{"and its waker is that of the waking", "0 0 0 switch R 1; 0 1 0 switch R 2; 5 1 2 waking 1; 10 0 1 switch S 0; 12 0 0 wakeup 1; 15 0 0 switch R 1", wakers, "waker", "t2"},
		{"with no other wakeup, it waits from the switch-out", "0 0 0 switch R 1; 5 1 2 waking 1; 10 0 1 switch S 0; 15 0 0 switch R 1", wakeup, totals, "1 1 5"},
		{"a wakeup counts after a preemption that ended unseen", "0 0 1 switch R 0; 5 1 1 switch S 0; 20 0 0 waking 1; 23 0 0 switch R 1", wakeup, totals, "1 1 3"},
		{"a second waking shows that it ran and slept unseen", "0 0 2 waking 1; 90 0 2 waking 1; 94 0 2 switch S 1", wakeup, totals, "1 1 4"},
		{"a migration does not cut it", "0 0 2 wakeup 1 target_cpu=0; 3 1 0 sched_migrate_task pid=1 dest_cpu=1; 10 1 0 switch R 1", wakeup, totals, "1 1 10"},
		{"a wake of a preempted task is none", "0 0 1 switch R+ 2; 5 0 2 waking 1; 10 0 2 switch S 1", wakeup, totals, ""},
		{"a switch-out cancels it", "0 1 2 waking 1; 5 0 1 switch S 0; 90 0 0 switch R 1", wakeup, totals, ""},
		{"a loss on any CPU drops it", "0 0 2 waking 1; 5 1 lost; 10 0 2 switch S 1", wakeup, totals, ""},
		{"a loss in a trace that names no CPU", "0 -1 lost; 1 -1 2 waking 1; 4 -1 2 switch S 1", wakeup, totals, "1 1 3"},
		{"a thread wakes", "0 0 2 switch R 3; 1 0 3 waking 1 common_flags=1; 5 0 3 switch S 1", wakers, "waker", "t3"},
		{"the flags tell of an interrupt", `0 0 2 waking 1 common_flags=8; 1 0 2 waking 3 common_flags=16; 2 0 2 waking 4 common_flags=72
			5 0 2 switch S 1; 6 0 1 switch S 3; 7 0 3 switch S 4`, wakers, "waker", "NMI; hardirq; softirq"},
		{"a handler is named, with no flags too", "0 0 2 irq_handler_entry irq=1 name=nic; 1 0 2 waking 1; 2 0 2 irq_handler_exit irq=1; 5 0 2 switch R 1", wakers, "waker", "nic"},
		{"idle wakes nobody", "0 0 0 waking 1; 5 0 0 switch R 1", wakers, "waker", "interrupt"},
	})
}

func TestRuntimeAndPreemption(t *testing.T) {
	runtime := Query{Table: "runtime"}
	const polling = "0 0 0 switch R 1; 4 0 1 waking 2; 10 1 2 tick"
	const twoCPUs = "0 0 0 switch R 1; 0 1 0 switch R 2; 5 0 lost; 10 0 1 switch S 0; 20 1 2 switch S 0"
	const states = `0 0 0 switch R 1; 10 0 1 switch R+ 2; 13 0 2 switch D 1; 20 0 1 switch R 3; 25 0 3 switch I 1
		30 0 1 waking 2; 40 0 1 waking 3; 50 0 1 switch Z 0`
	runCorners(t, []corner{
		{"R and R+ are preemption, but not for idle", states, Query{Table: "preempt"}, "pid count total", "1 2 8"},
		{"other states are off-cpu", states, Query{Table: "off-cpu", By: by("pid", "state", "waker")}, "pid state waker total", "2 D t1 17; 3 I t1 15"},
		{"only D is blocked", states, Query{Table: "cputime"}, "pid on_cpu runnable sleep blocked switches", "1 42 8 0 0 3; 2 3 20 0 17 1; 3 5 10 15 0 1"},
		{"off-cpu without wakeups runs to the switch-in", "0 0 1 switch S 0; 9 0 0 switch R 1", Query{Table: "off-cpu"}, "pid total", "1 9"},
		{"idle is one thread for each CPU", "0 0 0 switch R 1; 5 1 0 switch R 2; 10 0 1 switch S 0; 30 1 2 switch S 0",
			Query{Table: "cpu-share"}, "cpu name total", "0 idle 20; 0 t1 10; 1 idle 5; 1 t2 25"},
		{"a CPU is busy across tasks", "0 0 0 switch R 1; 10 0 1 switch S 2; 30 0 2 switch S 0; 40 0 0 switch R 1", Query{Table: "cpu-busy"}, "cpu count total", "0 1 30"},
		{"a loss drops the stays of its CPU only", twoCPUs, runtime, "pid total", "2 20"},
		{"and its busy time", twoCPUs, Query{Table: "cpu-busy"}, "cpu total", "1 20"},
		{"and leaves its share unknown", twoCPUs, Query{Table: "cpu-share", By: by("cpu", "kind")}, "cpu kind total", "0 idle 10; 0 thread 0; 0 unknown 10; 1 idle 0; 1 thread 20"},
		{"a CPU that never switches is its events' thread's", polling, Query{Table: "cpu-share", Filter: "cpu == 1"}, "name total", "t2 10"},
		{"which keeps it busy", polling, Query{Table: "cpu-busy"}, "cpu total", "1 10"},
		{"and runs all the time", polling, Query{Table: "cputime", Filter: "pid == 2"}, "on_cpu", "10"},
		{"unless they name several", polling + "; 10 1 3 tick", Query{Table: "cpu-share", Filter: "cpu == 1"}, "kind total", "unknown 10"},
		{"a stay is named by its switch-in", "0 0 0 switch R 1 next_comm=sh; 5 0 1 switch S 0 prev_comm=ls; 6 0 0 switch R 1 next_comm=ls; 8 0 1 switch S 0 prev_comm=ls",
			runtime, "comm total", "ls 2; sh 5"},
		{"what is open at either end is unpaired", "0 1 9 tick; 10 0 1 switch S 2; 30 1 9 tick",
			Query{Table: "runtime", Unpaired: true, By: by("pid", "unpaired")}, "pid unpaired total", "1 never started 10; 2 never stopped 20"},
	})
}

func TestInstancesThatTieComeInTimeOrder(t *testing.T) {
	a := Scripted(t, "0 0 0 switch R 2; 5 0 2 switch S 1; 10 0 1 switch S 2; 15 0 2 switch S 0")
	sheet, _ := Run(t, a, Query{Table: "runtime", By: by("none")}).Instances()
	sheet, err := sheet.Sorted(ctx, "duration")
	Must(t, err)
	Equal(t, "the order", Listed(t, sheet, "stop_ts"), "5; 10; 15")
}

func TestCPUTime(t *testing.T) {
	cputime := Query{Table: "cputime"}
	const nested = `0 0 0 switch R 1; 5 0 1 sys_enter id=0; 10 0 1 softirq_entry vec=1; 20 0 1 irq_handler_entry irq=5 name=disk
		25 0 1 irq_handler_exit irq=5; 40 0 1 softirq_exit vec=1; 50 0 1 sys_exit id=0 ret=0; 100 0 1 switch S 0`
	const preemptedSoftirq = `0 0 0 switch R 1; 10 0 1 softirq_entry vec=3; 15 0 1 switch R 2; 45 0 2 switch S 1; 47 0 1 softirq_exit vec=3; 50 0 1 switch S 0`
	const reuse = `0 0 0 switch R 1; 10 0 1 switch X 2; 20 0 2 sched_process_fork parent_pid=2 child_pid=1; 30 0 2 switch S 1; 35 0 1 switch S 0`
	runCorners(t, []corner{
		{"nested interrupts are subtracted once", nested, cputime, "on_cpu irq softirq net syscall", "100 5 25 70 15"},
		{"and shared out once", nested, Query{Table: "cpu-share"}, "kind total", "idle 0; irq 5; softirq 25; thread 70"},
		{"a softirq has gross and net time", nested, Query{Table: "softirq", By: by("net")}, "total net", "30 25"},
		{"a preempted softirq stays with its thread", preemptedSoftirq, cputime, "pid on_cpu softirq", "1 20 7; 2 30 0"},
		{"and its net time has both its runs", preemptedSoftirq, Query{Table: "softirq", By: by("net")}, "total net", "37 7"},
		{"what the trace cannot tell is empty", "0 0 0 switch R 1; 10 0 1 switch S 0", cputime, "on_cpu irq softirq net syscall runnable sleep blocked", "10 - - - - - - -"},
		{"a reused pid is another thread", reuse, cputime, "pid on_cpu", "1 5; 1 10; 2 20"},
		{"a row has its thread's last name", "0 0 0 switch R 1; 5 0 1 task_rename pid=1 oldcomm=t1 newcomm=ls; 9 0 1 switch S 0 prev_comm=ls", cputime, "comm on_cpu", "ls 9"},
		{"a thread that execs takes its leader's pid", "0 0 1 switch Z 2; 10 0 1 sched_process_exec filename=/bin/ls pid=1 old_pid=2; 25 0 1 switch S 0 prev_comm=ls",
			cputime, "pid comm on_cpu", "1 ls 15; 2 t2 10"},
		{"migrations", "0 0 0 switch R 1; 1 0 1 switch R 0; 2 1 0 switch R 1; 3 1 1 switch R 0; 4 1 0 switch R 1; 5 1 1 switch S 0", cputime, "switches migrations", "3 1"},
		{"by process", "0 0 1 print buf=B|1|x; 10 0 1 switch S 2; 11 0 2 print buf=B|1|x; 30 0 2 switch S 0", Query{Table: "cputime", By: by("tgid")}, "tgid on_cpu", "1 30"},
		{"states are clipped to a window", nested, Query{Table: "cputime", Window: &query.Window{From: 22, To: 60}}, "on_cpu irq softirq syscall switches", "38 3 15 10 0"},
		{"and so are shares", nested, Query{Table: "cpu-share", Window: &query.Window{From: 22, To: 60}}, "kind total", "irq 3; softirq 15; thread 20"},
		{"perf's switch records are enough", `0 0 1 perf:context_switch out=0 preempt=0 other_pid=0; 10 0 1 perf:context_switch out=1 preempt=1 other_pid=2
			11 0 2 perf:context_switch out=0 preempt=0 other_pid=1; 40 0 2 perf:context_switch out=1 preempt=0 other_pid=1`, cputime, "pid on_cpu sleep", "1 10 -; 2 30 -"},
	})
}
