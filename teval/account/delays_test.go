package account_test

import (
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/teval/tables"
	. "tracetui/teval/tracetest"
)

func partsOfWorst(t *testing.T, a *tables.Source, q Query) string {
	t.Helper()
	x, _ := ExplainWorst(t, a, q)
	return Listed(t, x.Sheet(a), "state cause duration")
}

func TestExplainSplitsATimersLatency(t *testing.T) {
	// The timer's clock is 1000 ahead of the trace's.
	const script = `0 0 1 hrtimer_start hrtimer=9 softexpires=1100 expires=1150; 1 0 1 switch S 2
		440 0 2 irq_vectors:local_timer_entry vector=1; 450 0 2 hrtimer_expire_entry hrtimer=9 function=hrtimer_wakeup now=1450
		455 0 2 waking 1; 458 0 2 hrtimer_expire_exit hrtimer=9; 460 0 2 irq_vectors:local_timer_exit vector=1; 530 0 2 switch R 1`
	Equal(t, "the parts", partsOfWorst(t, Scripted(t, script), Query{Table: "timer-latency"}),
		"sleeping the interrupt's delay: t2 290; runnable t2 70; sleeping slack that it allowed 50; interrupted the timer's handler 20")
}

// The figures are those of rtla's own analysis of this sample.
func TestExplainingTimerlatAgreesWithRtla(t *testing.T) {
	x, _ := ExplainWorst(t, open(t, corpus.Shipped("faults/timerlat.txt")), Query{Table: "timerlat", Filter: `context == "thread"`})
	took := map[string]int64{}
	for _, part := range x.Parts {
		took[part.Longest.Cause] = part.Duration
	}
	Equal(t, "the thread's latency", x.Total, 4_936_297)
	Equal(t, "the blocking thread", took["crunch"], 4_922_116)
	Equal(t, "the interrupt's latency", took["the interrupt's delay: crunch"], 576)
	// The timer's own interrupt and the two that interfered. The text has their ends only to the microsecond.
	if rtla := int64(6949 + 2264 + 2275); took["local_timer"] > rtla || took["local_timer"] < rtla-2000 {
		t.Errorf("interrupts took %d ns", took["local_timer"])
	}
}

func TestMemoryStallsAreNotAThreadsOwnWork(t *testing.T) {
	const script = `0 0 0 switch R 1; 10 0 1 mm_vmscan_memcg_reclaim_begin order=0; 50 0 1 mm_vmscan_memcg_reclaim_end nr_reclaimed=3
		60 0 1 mm_compaction_begin sync=1; 65 0 1 mm_compaction_end status=1
		70 0 1 page_fault_user address=1; 80 0 1 page_fault_user address=2; 90 0 1 page_fault_user address=3; 100 0 1 switch S 0`
	a := Scripted(t, script)
	Equal(t, "the table", Sorted(t, Run(t, a, Query{Table: "memory"}).Stats(), "comm kind total"), "t1 compaction 5; t1 reclaim 40")
	Equal(t, "the parts", partsOfWorst(t, a, Query{Table: "runtime"}), "running reclaim 40; running t1 35; running page faults 20; running compaction 5")
}

func TestExplainSplitsRunningByCallees(t *testing.T) {
	const calls = `10 0 1 print buf=B|1|frame; 20 0 1 print buf=B|1|layout; 30 0 1 print buf=B|1|text; 40 0 1 print buf=E|1
		80 0 1 print buf=E|1; 85 0 1 print buf=B|1|paint; 90 0 1 print buf=E|1; 100 0 1 print buf=E|1`
	spans := Query{Table: "spans"}
	Equal(t, "with switches", partsOfWorst(t, Scripted(t, "0 0 0 switch R 1;"+calls+"; 110 0 1 switch S 0"), spans), "running layout 60; running t1 25; running paint 5")
	Equal(t, "without", partsOfWorst(t, Scripted(t, calls), spans), "running layout 60; running frame 25; running paint 5")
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
	x, _ := ExplainWorst(t, Scripted(t, script), Query{Table: "preempt", Filter: "pid == 1"})
	Equal(t, "the notes", x.Notes, []string{"interrupts took 7 ns of t2's 70 ns; they count as its time, as it outranks the waiter"})
}
