package tables

import (
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

var wakeupTable = definition{
	name: "wakeup", measures: "woken until on a CPU",
	instance: "the first wakeup that finds a thread neither on a CPU nor preempted, to its switch-in",
	lacks:    "sched_switch and sched_waking", events: wakeEvents,
	awaits:    []string{"sched_switch", "sched_waking"},
	supported: func(s *Source) bool { return hasSwitches(s) && s.Schedule.Wakes != nil },
	reads:     readsScheduler(),
	judging:   Judging{Nature: Delay, Of: "waits for a CPU", Says: "waited {} to run"},
	plan:      planWakeup,
}

func planWakeup(r *builder) (plan, error) {
	set := &query.Set{
		Keying: query.Keying{
			By:      []string{"comm", "pid"},
			Keys:    []query.Key{r.commAtSwitch(query.AtStop, false), r.wakerKey(query.AtStart)},
			Details: []string{"waker"},
		},
		Ends: query.Ends{Starts: r.Schedule.Wakes, Stops: r.Schedule.Switches},
	}
	waits := kernel.SetOf(kernel.Runnable, kernel.Preempted)
	return r.viewStretches(set, kernel.StretchKind{States: kernel.SetOf(kernel.Runnable, kernel.Running), NotAfter: waits}, pickWakeup), nil
}

// pickWakeup takes running that follows no wait for the end of one whose start was not seen.
func pickWakeup(l *stretchList, e *kernel.WholeStretch) {
	if e.State == kernel.Runnable {
		l.add(e)
	} else {
		l.neverStarted(e.StartRow)
	}
}
