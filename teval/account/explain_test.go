package account_test

import (
	"fmt"
	"strings"
	"testing"

	. "tracetui/teval/tracetest"
)

var (
	spans   = Query{Table: "spans"}
	wakeups = Query{Table: "wakeup", Filter: "pid == 1"}
)

// A corner is a tiny trace, and what arithmetic gives for its worst instance.
type corner struct {
	name, script, want string
	query              Query
}

func TestExplain(t *testing.T) {
	const irq = "irq_handler_entry irq=5 name=disk"
	const irqExit = "irq_handler_exit irq=5"
	for _, c := range []corner{
		{name: "every state", query: spans, want: "running t1 41; sleeping t2 30; runnable t2 15; blocked disk 10; interrupted disk 4",
			script: `0 0 0 switch R 1; 0 0 1 print buf=B|1|job; 10 0 1 ` + irq + `; 14 0 1 ` + irqExit + `; 20 0 1 switch S 2
				50 0 2 waking 1; 65 0 2 switch S 1; 70 0 1 switch D 0
				79 0 0 ` + irq + `; 80 0 0 waking 1 common_flags=8; 80 0 0 ` + irqExit + `; 80 0 0 switch R 1; 100 0 1 print buf=E`},
		{name: "the target_cpu of sched_waking is the old CPU", query: wakeups, want: "runnable t3 20",
			script: "0 0 0 switch R 2; 0 1 0 switch R 3; 10 0 2 waking 1 target_cpu=0; 30 1 3 switch S 1"},
		{name: "a wait follows a migration", query: wakeups, want: "runnable t2 15; runnable t3 5",
			script: "0 0 0 switch R 2; 0 1 0 switch R 3; 10 0 2 wakeup 1 target_cpu=0; 25 1 3 sched_migrate_task pid=1 dest_cpu=1; 30 1 3 switch S 1"},
		{name: "an interrupt on an equal holder is the cause", query: wakeups, want: "runnable t2 16; runnable disk 4",
			script: "0 0 0 switch R 2; 10 0 2 waking 1; 12 0 2 " + irq + "; 16 0 2 " + irqExit + "; 30 0 2 switch S 1"},
		{name: "an interrupt on a holder that outranks is its time", query: wakeups, want: "runnable t2 20",
			script: "0 0 0 switch R 2 next_prio=9; 10 0 2 waking 1; 12 0 2 " + irq + "; 16 0 2 " + irqExit + "; 30 0 2 switch S 1"},
		{name: "a wake of a running task, confirmed, keeps its waker", query: spans, want: "running t1 20; runnable idle 8; sleeping t2 2",
			script: `0 0 0 switch R 1; 0 1 0 switch R 2; 0 0 1 print buf=B|1|job; 9 1 2 waking 1; 10 0 1 switch S 0
				12 0 0 wakeup 1 target_cpu=0; 20 0 0 switch R 1; 30 0 1 print buf=E`},
		{name: "a wake of a running task means it never slept", query: spans, want: "running t1 20; runnable idle 10",
			script: "0 0 0 switch R 1; 0 1 0 switch R 2; 0 0 1 print buf=B|1|job; 9 1 2 waking 1; 10 0 1 switch S 0; 20 0 0 switch R 1; 30 0 1 print buf=E"},
		{name: "a wakeup long after the end is no cause", query: spans, want: "sleeping not woken by the end 20; running t1 10",
			script: "0 0 0 switch R 1; 0 0 1 print buf=S|1|job|7; 10 0 1 switch S 2; 30 0 2 print buf=F|1|job|7; 90 0 2 waking 1"},
		{name: "no switches", query: spans, want: "unknown not recorded: add sched_switch 30",
			script: "0 0 1 print buf=B|1|job; 30 0 1 print buf=E"},
		{name: "no wakeups", query: spans, want: "unknown asleep or waiting for a CPU: add sched_waking 20; running t1 10",
			script: "0 0 1 print buf=B|1|job; 5 0 1 switch S 0; 25 0 0 switch R 1; 30 0 1 print buf=E"},
		{name: "a CPU's instance says what ran there", query: Query{Table: "cpu-busy"}, want: "running t2 20; running t1 10",
			script: "0 0 0 switch R 1; 10 0 1 switch S 2; 30 0 2 switch S 0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := Scripted(t, c.script)
			x, _ := ExplainWorst(t, a, c.query)
			Equal(t, "parts", Listed(t, x.Sheet(a), "state cause duration"), c.want)
		})
	}
}

func TestExplainNamesTheCallAndAnIdleCPU(t *testing.T) {
	x, _ := ExplainWorst(t, Scripted(t, `arch x86_64; 0 0 1 sys_enter id=0; 0 0 1 switch S 2; 90 0 2 waking 1; 90 0 2 switch S 1; 90 0 1 sys_exit id=0 ret=1`), Query{Table: "syscalls"})
	Equal(t, "sentence", x.Sentence, "read took 90 ns: t1 slept 90 ns in read until t2 woke it")
	x, _ = ExplainWorst(t, Scripted(t, "0 0 0 switch R 2; 0 0 2 waking 1; 50 1 0 switch R 3; 100 0 2 switch S 1"), wakeups)
	Equal(t, "notes", x.Notes, []string{"CPU 1 was idle for 50% of the 100 ns wait for CPU 0"})
}

func TestPath(t *testing.T) {
	for _, c := range []corner{
		{name: "through two wakers", want: "0 10 t1 running; 10 20 t2 running; 20 50 t3 running; 50 60 t2 running; 60 70 t1 running",
			script: `0 0 1 print buf=B|1|job; 10 0 1 switch S 2; 20 0 2 switch S 3; 50 0 3 waking 2; 50 0 3 switch S 2
				60 0 2 waking 1; 60 0 2 switch S 1; 70 0 1 print buf=E`},
		{name: "the thread under an interrupt is not blamed", want: "0 10 t1 running; 10 60 t1 sleeping; 60 70 t1 running",
			script: "0 0 1 print buf=B|1|job; 10 0 1 switch S 2; 60 0 2 waking 1 common_flags=8; 60 0 2 switch R 1; 70 0 1 print buf=E"},
		{name: "two threads that claim to wake each other while asleep", want: "0 10 t1 running; 10 20 t2 running; 20 60 t2 sleeping; 60 70 t1 running",
			script: `0 0 1 print buf=B|1|job; 10 0 1 switch S 2; 20 0 2 switch S 0; 60 1 2 waking 1; 60 1 1 waking 2
				60 0 0 switch R 1; 70 0 1 print buf=E`},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := Scripted(t, c.script)
			_, path := ExplainWorst(t, a, spans)
			Equal(t, "pieces", Listed(t, path.Sheet(a), "start_ts stop_ts comm state"), c.want)
		})
	}
}

func TestPathEndsAtATimer(t *testing.T) {
	a := Scripted(t, `0 0 1 print buf=B|1|job; 0 0 1 switch S 2; 50 0 2 irq_vectors:local_timer_entry vector=236
		51 0 2 hrtimer_expire_entry hrtimer=1 function=hrtimer_wakeup; 52 0 2 waking 1; 53 0 2 hrtimer_expire_exit hrtimer=1
		54 0 2 irq_vectors:local_timer_exit vector=236; 54 0 2 switch R 1; 54 0 1 print buf=E`)
	_, path := ExplainWorst(t, a, spans)
	Equal(t, "pieces", Listed(t, path.Sheet(a), "duration state cause timer"), "52 sleeping local_timer hrtimer_wakeup; 2 runnable local_timer -")
}

func TestPathOfAVeryDeepChain(t *testing.T) {
	const depth = 1500
	var script strings.Builder
	script.WriteString("0 0 1 print buf=B|1|job\n")
	for pid := 1; pid < depth; pid++ {
		fmt.Fprintf(&script, "%d 0 %d switch S %d\n", pid, pid, pid+1)
	}
	for pid := depth; pid > 1; pid-- {
		fmt.Fprintf(&script, "%d 0 %d waking %d; %[1]d 0 %d switch S %d\n", 2*depth-pid, pid, pid-1)
	}
	fmt.Fprintf(&script, "%d 0 1 print buf=E", 2*depth)
	_, path := ExplainWorst(t, Scripted(t, script.String()), spans)
	Equal(t, "the subject and its wakers", len(path.Threads), 1500)
}

func TestSentencesTellNamesakesApart(t *testing.T) {
	const script = `0 0 0 switch R 2 next_comm=make; 0 0 2 waking 1; 30 0 2 switch S 3 prev_comm=make next_comm=cc
		55 0 3 switch S 4 prev_comm=cc next_comm=cc; 80 0 4 switch S 5 prev_comm=cc; 100 0 5 switch S 1`
	x, _ := ExplainWorst(t, Scripted(t, script), wakeups)
	Equal(t, "the sentence", x.Sentence, "t1 waited 100 ns for CPU 0; 2 threads named cc held it for 50% of that")
}

func TestExplainTellsOfALateTimer(t *testing.T) {
	const script = `0 0 0 hrtimer_start hrtimer=9 softexpires=400 expires=450; 110 0 0 hrtimer_expire_entry hrtimer=9 function=wake now=530
		111 0 0 waking 1 common_flags=8; 114 0 0 hrtimer_expire_exit hrtimer=9; 120 0 0 switch R 1`
	x, _ := ExplainWorst(t, Scripted(t, script), wakeups)
	Equal(t, "the notes", x.Notes, []string{"before that, the timer that woke it ran 80 ns late"})
}

func TestAHolderThatExecsHasItsNewName(t *testing.T) {
	a := Scripted(t, `0 0 0 switch R 2 next_comm=taskset next_prio=19
		9 0 2 irq_handler_entry irq=1 name=nic; 10 0 2 waking 1 prio=49; 11 0 2 irq_handler_exit irq=1; 12 0 2 task_rename pid=2 oldcomm=taskset newcomm=crunch
		100 0 2 switch S 1 prev_comm=crunch prev_prio=19 next_prio=49`)
	x, _ := ExplainWorst(t, a, wakeups)
	Equal(t, "parts", Listed(t, x.Sheet(a), "cause duration"), "crunch 90")
}
