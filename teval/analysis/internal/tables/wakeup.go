package tables

import (
	"tracetui/internal/schedule"
	"tracetui/teval/analysis/internal/query"
)

var wakeupTable = definition{
	name: "wakeup", measures: "woken until on a CPU",
	instance: "the first wakeup that finds a thread neither on a CPU nor preempted, to its switch-in",
	lacks:    "sched_switch and sched_waking", events: wakeEvents,
	awaits:    []string{"sched_switch", "sched_waking"},
	supported: func(s *Source) bool { return hasSwitches(s) && s.Schedule.Wakes != nil },
	reads:     readsScheduler(),
	plan:      planWakeup,
}

func planWakeup(r *request) (plan, error) {
	set := &query.Set{
		Keying: query.Keying{
			By:      []string{"comm", "pid"},
			Keys:    []query.Key{r.commAtSwitch(query.AtStop, false), r.wakerKey(query.AtStart)},
			Details: []string{"waker"},
		},
		Ends: query.Ends{Starts: r.Schedule.Wakes, Stops: r.Schedule.Switches},
	}
	return r.viewEpisodes(set, schedule.SetOf(schedule.Runnable, schedule.Running), pickWakeup), nil
}

func pickWakeup(l *episodeList, e *schedule.Episode) {
	if e.State == schedule.Runnable {
		l.add(e)
	} else if !e.Before.WaitsForCPU() {
		l.neverStarted(e.StartRow)
	}
}
