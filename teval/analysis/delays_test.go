package analysis_test

import (
	"strings"
	"testing"

	"tracetui/internal/corpus"
	. "tracetui/teval/analysis"
)

func partsOfWorst(t *testing.T, a *Analyzer, q Query) string {
	t.Helper()
	x, _ := explainWorst(t, a, q)
	return listed(t, x.Sheet(), "state cause duration")
}

func TestTimerLatencyAgreesWithCyclictestInEveryCycle(t *testing.T) {
	var own []int64
	for line := range strings.Lines(string(corpus.Read(t, corpus.Path(t, "realtime/cyclictest.txt")))) {
		if fields := strings.Fields(line); len(fields) == 3 && fields[0] == "0:" {
			own = append(own, number(t, fields[2]))
		}
	}
	a := open(t, corpus.Path(t, "realtime/cyclictest.dat"))
	cycle := 0
	for in := range run(t, a, Query{Table: "timer-latency", Filter: "pid == 172"}).All() {
		// cyclictest reads its clock once it is back in user space, and an interrupt may come first.
		if cycle < len(own) && (in.Value > own[cycle] || in.Value < own[cycle]-7*us) {
			t.Errorf("cycle %d: %d ns, against cyclictest's %d", cycle, in.Value, own[cycle])
		}
		cycle++
	}
	equal(t, "cycles", cycle, len(own))
}

func TestExplainSplitsATimersLatency(t *testing.T) {
	// The timer's clock is 1000 ahead of the trace's.
	const script = `0 0 1 hrtimer_start hrtimer=9 softexpires=1100 expires=1150; 1 0 1 switch S 2
		440 0 2 irq_vectors:local_timer_entry vector=1; 450 0 2 hrtimer_expire_entry hrtimer=9 function=hrtimer_wakeup now=1450
		455 0 2 waking 1; 458 0 2 hrtimer_expire_exit hrtimer=9; 460 0 2 irq_vectors:local_timer_exit vector=1; 530 0 2 switch R 1`
	equal(t, "the parts", partsOfWorst(t, scripted(t, script), Query{Table: "timer-latency"}),
		"sleeping the interrupt's delay: t2 290; runnable t2 70; sleeping slack that it allowed 50; interrupted the timer's handler 20")
}

func TestTheTickWakesNoSleeper(t *testing.T) {
	const script = `0 0 1 switch S 2; 5 0 2 hrtimer_start hrtimer=9 expires=100 common_flags=8
		100 0 2 hrtimer_expire_entry hrtimer=9 function=tick_nohz_handler now=100; 101 0 2 waking 1; 110 0 2 switch R 1`
	equal(t, "instances", run(t, scripted(t, script), Query{Table: "timer-latency"}).Count(), 0)
}

// The figures are those of rtla's own analysis of this sample.
func TestExplainingTimerlatAgreesWithRtla(t *testing.T) {
	x, _ := explainWorst(t, planted(t, "timerlat.txt"), Query{Table: "timerlat", Filter: `context == "thread"`})
	took := map[string]int64{}
	for _, part := range x.Parts {
		took[part.Longest.Cause] = part.Duration
	}
	equal(t, "the thread's latency", x.Total, 4_936_297)
	equal(t, "the blocking thread", took["crunch"], 4_922_116)
	equal(t, "the interrupt's latency", took["the interrupt's delay: crunch"], 576)
	// The timer's own interrupt and the two that interfered. The text has their ends only to the microsecond.
	if rtla := int64(6949 + 2264 + 2275); took["local_timer"] > rtla || took["local_timer"] < rtla-2*us {
		t.Errorf("interrupts took %d ns", took["local_timer"])
	}
}

func TestOSNoiseHasEachSource(t *testing.T) {
	r := run(t, planted(t, "timerlat.txt"), Query{Table: "osnoise", Filter: `name == "crunch"`})
	equal(t, "the row", listed(t, r.Stats(), "cpu kind name count max"), "0 thread crunch 1 4922116")
}

func TestMemoryStallsAreNotAThreadsOwnWork(t *testing.T) {
	const script = `0 0 0 switch R 1; 10 0 1 mm_vmscan_memcg_reclaim_begin order=0; 50 0 1 mm_vmscan_memcg_reclaim_end nr_reclaimed=3
		60 0 1 mm_compaction_begin sync=1; 65 0 1 mm_compaction_end status=1
		70 0 1 page_fault_user address=1; 80 0 1 page_fault_user address=2; 90 0 1 page_fault_user address=3; 100 0 1 switch S 0`
	a := scripted(t, script)
	equal(t, "the table", sorted(t, run(t, a, Query{Table: "memory"}).Stats(), "comm kind total"), "t1 compaction 5; t1 reclaim 40")
	equal(t, "the parts", partsOfWorst(t, a, Query{Table: "runtime"}), "running reclaim 40; running t1 35; running page faults 20; running compaction 5")
}

func TestExplainSplitsRunningByCallees(t *testing.T) {
	const calls = `10 0 1 print buf=B|1|frame; 20 0 1 print buf=B|1|layout; 30 0 1 print buf=B|1|text; 40 0 1 print buf=E|1
		80 0 1 print buf=E|1; 85 0 1 print buf=B|1|paint; 90 0 1 print buf=E|1; 100 0 1 print buf=E|1`
	spans := Query{Table: "spans"}
	equal(t, "with switches", partsOfWorst(t, scripted(t, "0 0 0 switch R 1;"+calls+"; 110 0 1 switch S 0"), spans), "running layout 60; running t1 25; running paint 5")
	equal(t, "without", partsOfWorst(t, scripted(t, calls), spans), "running layout 60; running frame 25; running paint 5")
	for file, table := range map[string]string{"calls.htdump": "spans", "build.flow.txt": "functions"} {
		if parts := partsOfWorst(t, open(t, corpus.Shipped(file)), Query{Table: table}); strings.Contains(parts, "unknown") || !strings.Contains(parts, ";") {
			t.Errorf("%s: %s", file, parts)
		}
	}
}

func TestTheNoteOnInterruptsCoversAllOfAHoldersTime(t *testing.T) {
	const script = `0 0 1 switch R 2 next_prio=49; 10 0 2 irq_handler_entry irq=1 name=disk; 13 0 2 irq_handler_exit irq=1
		40 0 2 switch R 3 prev_prio=49 next_prio=9; 45 0 3 switch S 2 prev_prio=9 next_prio=49
		50 0 2 irq_handler_entry irq=1 name=disk; 54 0 2 irq_handler_exit irq=1; 75 0 2 switch S 1 prev_prio=49`
	x, _ := explainWorst(t, scripted(t, script), Query{Table: "preempt", Filter: "pid == 1"})
	equal(t, "the notes", x.Notes, []string{"interrupts took 7 ns of t2's 70 ns; they count as its time, as it outranks the waiter"})
}
