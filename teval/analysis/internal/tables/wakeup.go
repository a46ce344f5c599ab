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
	waits := schedule.SetOf(schedule.Runnable, schedule.Preempted)
	return r.viewEpisodes(set, schedule.EpisodeKind{States: schedule.SetOf(schedule.Runnable, schedule.Running), NotAfter: waits}, pickWakeup), nil
}

// pickWakeup takes a stay that follows no wait for the end of one whose start was not seen.
func pickWakeup(l *episodeList, e *schedule.Episode) {
	if e.State == schedule.Runnable {
		l.add(e)
	} else {
		l.neverStarted(e.StartRow)
	}
}
