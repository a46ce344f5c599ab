package tables_test

import (
	"strings"
	"testing"

	. "tracetui/teval/tracetest"
)

// timerScript has thread 1 sleep until 1 ms, on a clock that is 10 s ahead of that of the slow timer. Times are in microseconds.
func timerScript(events string) (script string) {
	const sleep = "0 0 0 switch R 1; 10 0 1 hrtimer_start hrtimer=1 function=hrtimer_wakeup expires=10001000000; 20 0 1 switch S 0;"
	words := strings.NewReplacer(
		"slow", "hrtimer_expire_entry hrtimer=2 function=slow", "sleeper", "hrtimer_expire_entry hrtimer=1 function=hrtimer_wakeup",
		"other", "hrtimer_expire_entry hrtimer=3 function=other", "done ", "hrtimer_expire_exit hrtimer=")
	for statement := range strings.SplitSeq(sleep+words.Replace(events), ";") {
		ts, rest, _ := strings.Cut(strings.TrimSpace(statement), " ")
		script += ts + "000 " + rest + "\n"
	}
	return script
}

func TestTimersAreLateFromTheReadingOfTheClock(t *testing.T) {
	const wakes = "; 4007 0 0 waking 1; 4008 0 0 done 1; 4020 0 0 switch R 1"
	var corners []corner
	for _, c := range [][3]string{
		{"behind a callback of its base", "1005 0 0 other now=10001005000; 4005 0 0 done 3; 4006 0 0 sleeper now=10001005000", "3020000 3006000"},
		{"behind one of another base", "1005 0 0 slow now=1005000; 4005 0 0 done 2; 4006 0 0 sleeper now=10001005000", "3020000 3006000"},
		{"due during a callback of its base", "500 0 0 other now=10000500000; 4005 0 0 done 3; 4006 0 0 sleeper now=10004006000", "3020000 3006000"},
		{"due during one of another base", "100 0 0 other now=10000100000; 101 0 0 done 3; 500 0 0 slow now=500000; 4005 0 0 done 2; 4006 0 0 sleeper now=10004006000",
			"3020000 3006000"},
		{"in the next interrupt", "500 0 0 slow now=500000; 4000 0 0 done 2; 4001 0 0 irq_vectors:local_timer_exit vector=1; 4006 0 0 sleeper now=10004006000",
			"3020000 3006000"},
		{"in a softirq that the tick lands on", "1005 0 0 other now=10001005000; 2000 0 0 slow now=2000000; 2001 0 0 done 2; 4005 0 0 done 3; 4006 0 0 sleeper now=10001005000",
			"3020000 3006000"},
	} {
		corners = append(corners, corner{c[0], timerScript(c[1] + wakes), Query{Table: "timer-latency"}, "max max_late", c[2]})
	}
	const nested = "1005 0 0 sleeper now=10001005000; 1006 0 0 slow now=1006000; 1007 0 0 done 2; 1008 0 0 waking 1; 1009 0 0 done 1; 1020 0 0 switch R 1"
	runCorners(t, append(corners, corner{"the tick lands on its own callback", timerScript(nested), Query{Table: "timer-latency"}, "max max_late", "20000 5000"}))
}

func TestATimerThatFellDueInASuspendIsNotLate(t *testing.T) {
	const resumes = " 0 0 suspend_resume action=machine_suspend start=0; "
	runCorners(t, []corner{
		{"its clock ran on for an hour", timerScript("500" + resumes + "600 0 0 sleeper now=3610000000000; 601 0 0 done 1"), Query{Table: "timers"}, "count max_late", "1 -"},
		{"one that fell due afterwards", timerScript("500" + resumes + "1005 0 0 sleeper now=10001005000; 1006 0 0 done 1"), Query{Table: "timers"}, "count max_late", "1 5000"},
	})
}

func TestOneCallWakesAllThatAreQueued(t *testing.T) {
	wakeups := strings.NewReplacer("queue ", "0 5 csd_queue_cpu cpu=1 func=sched_ttwu_pending callsite=ttwu csd=",
		"enter ", "1 0 csd_function_entry func=sched_ttwu_pending csd=", "leave ", "1 0 csd_function_exit func=sched_ttwu_pending csd=").Replace
	ipi, unpaired := Query{Table: "ipi"}, Query{Table: "ipi", Unpaired: true}
	const twice = "1 queue 1; 2 queue 2; 10 enter 1; 20 leave 1; 30 queue 2; 31 queue 1; 40 enter 2; 45 leave 2; 50 queue 3; 60 1 0 tick"
	runCorners(t, []corner{
		{"two batches", wakeups(twice), ipi, "count total handler", "4 66 15"},
		{"and one still to come", wakeups(twice), unpaired, "count total", "1 10"},
		{"the next batch forms meanwhile", wakeups("1 queue 1; 2 queue 2; 3 queue 3; 10 enter 1; 20 leave 1; 30 enter 2; 40 leave 2"), ipi, "count total", "3 94"},
		{"before a loss", wakeups("1 queue 1; 2 queue 2; 10 enter 1; 20 leave 1; 21 queue 3; 25 1 lost; 30 enter 4; 40 leave 4"), ipi, "count total", "2 37"},
		{"an irq_work is no call", wakeups("1 queue 1; 2 enter 1; 3 leave 1; 4 0 5 csd_queue_cpu cpu=1 func=kick callsite=irq_work_queue_on+0x9 csd=2"), unpaired, "count", ""},
	})
}

func TestAndroidNamesTheFunctionOfASleep(t *testing.T) {
	// The first reason comes with the wakeup, and the second with the switch, as since Linux 6.12.
	const script = `0 0 0 switch R 1; 10 0 1 switch D 2; 30 0 2 sched_blocked_reason pid=1 iowait=1 caller=lock_page+0x1b/0x24; 31 0 2 wakeup 1; 35 0 2 switch R 1
		40 0 1 switch S 2; 45 0 2 wakeup 1; 46 0 2 switch R 1
		50 0 1 switch D 2; 50 0 1 sched_blocked_reason pid=1 iowait=0 caller=rwsem_down; 57 0 2 wakeup 1; 60 0 2 switch R 1`
	runCorners(t, []corner{
		{"sleeps", script, Query{Table: "off-cpu", By: by("wchan")}, "total wchan", "5 -; 7 rwsem_down; 21 lock_page"},
		{"for the disk", script, Query{Table: "off-cpu", By: by("io_wait")}, "total io_wait", "5 -; 7 0; 21 1"},
		{"not the next thread", script, Query{Table: "runtime", By: by("wchan")}, "wchan", "-"},
	})
}
