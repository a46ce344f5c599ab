package findings_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/readers"
	"tracetui/teval/findings"
	"tracetui/teval/query"
	"tracetui/teval/tables"
	. "tracetui/teval/tracetest"
)

const (
	us = int64(1000)
	ms = 1000 * us
)

func diagnosis(t *testing.T, a *tables.Source, window *query.Window, baseline *tables.Source) []findings.Finding {
	t.Helper()
	options := findings.Options{Window: Query{Window: window}.Bounds()}
	if baseline != nil {
		options.Baseline = Walker(baseline)
	}
	found, err := findings.Find(ctx, Walker(a), options)
	Must(t, err)
	return found.Findings
}

// verdicts writes each finding as "kind victim culprit".
func verdicts(found []findings.Finding) string {
	var lines []string
	for _, f := range found {
		lines = append(lines, strings.TrimSpace(string(f.Kind)+" "+f.Victim.Name+" "+f.Culprit.Name))
	}
	return strings.Join(lines, "; ")
}

func planted(t *testing.T, name string) *tables.Source {
	return open(t, corpus.Shipped("faults/"+name))
}

// The answers are what the recorded programs were written to do: see testdata/README.md.
func TestEachPlantedFaultIsTheOnlyFinding(t *testing.T) {
	for _, c := range []struct {
		file, want string
		// The loss is at most the fault, and at least that less the part of a cycle in which the victim slept anyway.
		least, most int64
	}{
		{"once.dat", "delayed alarm scanner", 4700 * us, 5 * ms},
		{"periodic.dat", "delayed pump stats", 340 * us, 600 * us},
		{"pinned.dat", "delayed render compress", 18 * ms, 22 * ms},
		{"inversion.dat", "inversion pump codec", 7 * ms, 8 * ms},
		{"sleeper.dat", "blocked pump config", 3 * ms, 4 * ms},
		{"sleeper-sched.dat", "blocked pump config", 49 * ms, 50 * ms},
		{"convoy.dat", "blocked worker-4 rehash", 30 * ms, 36 * ms},
		{"hung.dat", "hung pump config", 580 * ms, 600 * ms},
		{"deadlock.dat", "hung commit flush", 290 * ms, 300 * ms},
		{"stuck.dat", "hung player 8,0", 1000 * ms, 1200 * ms},
		{"quota.dat", "throttled cruncher", 85 * ms, 100 * ms},
		{"storm.dat", "interrupted pump local_timer", 200 * us, 2 * ms},
		{"pagefault.dat", "memory pump", 3 * ms, 4 * ms},
		{"disk.dat", "slow-io player 8,0", 45 * ms, 46 * ms},
		{"frames.dat", "slow ui layout", 20 * ms, 30 * ms},
		{"timerlat.txt", "delayed timerlatu/0 crunch", 4_936_297, 4_936_297},
	} {
		t.Run(c.file, func(t *testing.T) {
			found := diagnosis(t, planted(t, c.file), nil, nil)
			Equal(t, "the findings", verdicts(found), c.want)
			if lost := found[0].Worst.Value; lost < c.least || lost > c.most {
				t.Errorf("it lasts %d ns: %s", lost, found[0].Sentence)
			}
		})
	}
}

func TestATraceWithNoFaultHasNoFindings(t *testing.T) {
	for _, file := range []string{"quiet.dat", "calm.dat", "shared.dat"} {
		Equal(t, file, verdicts(diagnosis(t, planted(t, file), nil, nil)), "")
	}
}

func TestRepeatsMakeOneFinding(t *testing.T) {
	f := diagnosis(t, planted(t, "periodic.dat"), nil, nil)[0]
	Equal(t, "times", f.Times, 11)
	Equal(t, "the period, in ms", (f.Period+ms/2)/ms, 100)
}

// While audio waits for CPU 1, CPU 2 runs a thread for half a millisecond, and CPU 3 for far less.
func TestAFindingNamesTheIdlestCPU(t *testing.T) {
	f := diagnosis(t, open(t, corpus.Shipped("shop.dat")), nil, nil)[0]
	Equal(t, "the sentence names CPU 3", strings.Contains(f.Sentence, "while CPU 3 was idle"), true)
	Equal(t, "the CPUs", fmt.Sprint(f.CPUs), "[1 3]")
}

func TestAWindowKeepsTheOccurrencesInIt(t *testing.T) {
	a := planted(t, "periodic.dat")
	worst := diagnosis(t, a, nil, nil)[0].Worst
	Equal(t, "around one", diagnosis(t, a, &query.Window{From: worst.Start - ms, To: worst.Stop + ms}, nil)[0].Times, 1)
	Equal(t, "between two", verdicts(diagnosis(t, a, &query.Window{From: worst.Stop + ms, To: worst.Stop + 90*ms}, nil)), "")
}

func TestABaselineLeavesWhatIsNewOrWorse(t *testing.T) {
	short, long := planted(t, "sleeper.dat"), planted(t, "sleeper-sched.dat")
	Equal(t, "the same", verdicts(diagnosis(t, short, nil, short)), "")
	Equal(t, "better", verdicts(diagnosis(t, short, nil, long)), "")
	Equal(t, "worse", strings.Contains(diagnosis(t, long, nil, short)[0].Sentence, "In the baseline the worst was 3.22 ms."), true)
	Equal(t, "new", strings.Contains(diagnosis(t, short, nil, planted(t, "quiet.dat"))[0].Sentence, "This is new."), true)
}

func TestABaselineShowsWorkThatGotSlowerThroughout(t *testing.T) {
	frames := func(each int64) *tables.Source {
		var script strings.Builder
		for i := range int64(20) {
			fmt.Fprintf(&script, "%d 0 1 print buf=B|1|frame; %d 0 1 print buf=E|1\n", i*16*ms, i*16*ms+each)
		}
		return Scripted(t, script.String())
	}
	Equal(t, "alone", len(diagnosis(t, frames(8*ms), nil, nil)), 0)
	found := diagnosis(t, frames(8*ms), nil, frames(4*ms))
	Equal(t, "the findings", len(found), 1)
	Equal(t, "it gives both medians", strings.Contains(found[0].Sentence, "now 8.00 ms, against 4.00 ms"), true)
}

// ticking scripts 40 cycles of real-time thread 1, which sleeps on a timer every millisecond on a CPU that thread 2 has otherwise.
// In the last cycle the timer has some slack, and fires some time after it was asked for.
func ticking(slack, after int64) string {
	var script strings.Builder
	for i := int64(1); i <= 40; i++ {
		asked, allowed, fires := i*ms, int64(0), i*ms+us
		if i == 40 {
			allowed, fires = slack, asked+after
		}
		fmt.Fprintf(&script, "%d 0 1 hrtimer_start hrtimer=9 function=hrtimer_wakeup softexpires=%d expires=%d common_flags=0\n", asked-900*us, asked, asked+allowed)
		fmt.Fprintf(&script, "%d 0 1 switch S 2 prev_prio=49\n", asked-899*us)
		fmt.Fprintf(&script, "%d 0 2 hrtimer_expire_entry hrtimer=9 function=hrtimer_wakeup now=%[1]d common_flags=8\n", fires)
		fmt.Fprintf(&script, "%d 0 2 waking 1 prio=49 common_flags=8; %d 0 2 hrtimer_expire_exit hrtimer=9\n", fires+us, fires+2*us)
		fmt.Fprintf(&script, "%d 0 2 switch R 1 next_prio=49\n", fires+5*us)
	}
	return script.String()
}

func TestALateTimerIsBlamedOnWhoHeldTheCPU(t *testing.T) {
	found := diagnosis(t, Scripted(t, ticking(0, 3*ms)), nil, nil)
	Equal(t, "the findings", verdicts(found), "late-timer t1 t2")
	Equal(t, "the lateness", found[0].Worst.Value, 3*ms+5*us)
}

func TestSlackIsNoFault(t *testing.T) {
	a := Scripted(t, ticking(4*ms, 3*ms))
	Equal(t, "the findings", verdicts(diagnosis(t, a, nil, nil)), "")
	Equal(t, "the latency", Listed(t, Run(t, a, Query{Table: "timer-latency"}).Stats(), "comm count max max_slack max_late"), "t1 40 3005000 3000000 1000")
	Equal(t, "the timer's owner and lateness", Listed(t, Run(t, a, Query{Table: "timers", By: []string{"comm"}}).Stats(), "comm max_late"), "t1 1000")
}

func TestWhatIsOrdinaryIsNoFinding(t *testing.T) {
	for name, script := range map[string]string{
		"a real-time thread gives way to a more urgent one": `0 0 0 switch R 1 next_prio=89; 1000000 0 1 switch R 2 prev_prio=89 next_prio=49
			31000000 0 2 switch S 1 prev_prio=49 next_prio=89; 32000000 0 1 switch S 0 prev_prio=89`,
		"a sleep until there is work": `0 0 1 switch S 0; 5000000000 0 0 switch R 2; 5000001000 0 2 waking 1; 5000002000 0 2 switch S 1`,
		"a long run":                  `0 0 0 switch R 1; 5000000000 0 1 switch S 0`,
		"a sleep in D on a timer": `0 0 1 switch D 0; 900000000 0 0 timer_expire_entry timer=1 function=process_timeout
			900000100 0 0 waking 1; 900000200 0 0 timer_expire_exit timer=1; 900001000 0 0 switch R 1`,
		"a wait that events were lost in": `0 0 0 switch R 2; 1000 0 2 waking 1 prio=49; 2000 0 lost; 900000000 0 2 switch S 1 next_prio=49`,
		"a clock of ticks":                `ticks; 0 0 0 switch R 2; 1000 0 2 waking 1 prio=49; 900000000 0 2 switch S 1 next_prio=49`,
	} {
		Equal(t, name, verdicts(diagnosis(t, Scripted(t, script), nil, nil)), "")
	}
}

func TestARealTimeThreadComesBeforeOneThatWaitedLonger(t *testing.T) {
	const script = `0 0 0 switch R 2; 0 1 0 switch R 4; 1000 0 2 waking 1 target_cpu=0; 900000000 0 2 switch S 1
		2000 1 4 waking 3 comm=servo prio=49 target_cpu=1; 2002000 1 4 switch R 3 next_comm=servo next_prio=49; 2003000 1 3 switch S 4 prev_comm=servo prev_prio=49`
	Equal(t, "the findings", verdicts(diagnosis(t, Scripted(t, script), nil, nil)), "delayed servo t4; delayed t1 t2")
}

// contending scripts thread 1, which makes 100 futex waits of 2 ms, each ended by thread 2. It unlocks after each, or does not.
func contending(unlocks bool) string {
	var script strings.Builder
	script.WriteString("arch x86_64; 0 0 0 switch R 1; 0 1 0 switch R 2\n")
	for i := range int64(100) {
		at := i * (2*ms + i*10*us)
		fmt.Fprintf(&script, "%d 0 1 sys_enter_futex uaddr=64 op=128 val=2; %d 0 1 switch S 0; %d 1 2 waking 1\n", at+us, at+2*us, at+1900*us)
		fmt.Fprintf(&script, "%d 0 0 switch R 1; %d 0 1 sys_exit_futex ret=0\n", at+1901*us, at+1902*us)
		if unlocks {
			fmt.Fprintf(&script, "%d 0 1 sys_enter_futex uaddr=64 op=129 val=1; %d 0 1 sys_exit_futex ret=0\n", at+1903*us, at+1904*us)
		}
	}
	return script.String() + "400000000 1 2 switch S 0"
}

func TestBriefWaitsForALockAddUp(t *testing.T) {
	found := diagnosis(t, Scripted(t, contending(true)), nil, nil)
	Equal(t, "a mutex", verdicts(found), "blocked t1 t2")
	Equal(t, "times", found[0].Times, 100)
	Equal(t, "musl's condition variable", verdicts(diagnosis(t, Scripted(t, contending(false)), nil, nil)), "")
}

func TestRealTimeThrottling(t *testing.T) {
	const script = `0 0 0 switch R 1 next_prio=49; 950000000 0 1 switch R 2 prev_prio=49
		999990000 0 2 hrtimer_expire_entry hrtimer=1 function=sched_rt_period_timer now=1; 1000000000 0 2 switch R 1 next_prio=49`
	found := diagnosis(t, Scripted(t, script), nil, nil)
	Equal(t, "the findings", verdicts(found), "throttled t1")
	Equal(t, "it names the limit", strings.Contains(found[0].Sentence, "sched_rt_runtime_us"), true)
}

func TestALongReclaimIsAFinding(t *testing.T) {
	const script = `0 0 0 switch R 1; 1000 0 1 mm_vmscan_direct_reclaim_begin order=0; 80001000 0 1 mm_vmscan_direct_reclaim_end nr_reclaimed=3
		80002000 0 1 switch S 0`
	Equal(t, "the findings", verdicts(diagnosis(t, Scripted(t, script), nil, nil)), "memory t1")
}

func TestFindingCanBeCancelled(t *testing.T) {
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	_, err := findings.Find(cancelled, Walker(planted(t, "once.dat")), findings.Options{Window: query.Always})
	Equal(t, "it is cancelled", errors.Is(err, context.Canceled), true)
}

func TestTheCorpusFaultsAreNamed(t *testing.T) {
	for file, want := range map[string]string{
		"faults/quiet.dat":        "",
		"faults/hog.dat":          "delayed servo indexer",
		"faults/hung.dat":         "hung servo updater",
		"faults/late.dat":         "late-timer cyclictest irqoff",
		"faults/dstate.dat":       "hung touch; blocked dd fsfreeze",
		"faults/quota.dat":        "throttled quota",
		"faults/pi.dat":           "blocked high low",
		"faults/inst.dat":         "inversion high mid",
		"realtime/cyclictest.dat": "delayed cyclictest crunch",
		"realtime/osnoise.txt":    "delayed osnoise/0 crunch",
	} {
		Equal(t, file, verdicts(diagnosis(t, open(t, corpus.Path(t, file)), nil, nil)), want)
	}
}

func TestFindingsHoldBothIncidents(t *testing.T) {
	a := open(t, corpus.Shipped("shop.dat"))
	found := diagnosis(t, a, nil, nil)
	for value, culprit := range map[int64]string{11_960_684: "hog", 61_279_902: "backup"} {
		if !slices.ContainsFunc(found, func(f findings.Finding) bool { return f.Worst.Value == value && strings.Contains(f.Sentence, culprit) }) {
			t.Errorf("no finding of %d ns blames %s", value, culprit)
		}
	}
	for _, f := range found[:2] {
		Equal(t, "the worst of the finding's query", Run(t, a, f.Query).Worst(0).Start, f.Worst.Start)
	}
}

var ctx = context.Background()

func open(t *testing.T, path string) *tables.Source {
	t.Helper()
	trace, err := readers.Open(ctx, path, readers.Options{})
	Must(t, err)
	return tables.New(trace)
}
