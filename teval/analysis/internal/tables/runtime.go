package tables

import (
	"tracetui/internal/schedule"
	"tracetui/teval/analysis/internal/query"
)

var runtimeTable = definition{
	name: "runtime", measures: "one stay on a CPU",
	instance: "a thread's switch-in to its switch-out",
	lacks:    "sched_switch", events: switchEvents,
	awaits:    []string{"sched_switch"},
	supported: hasSwitches,
	reads:     readsScheduler(),
	plan:      planRuntime,
}

func planRuntime(r *request) (plan, error) {
	set := &query.Set{
		Keying: query.Keying{
			By:      []string{"comm", "pid"},
			Keys:    []query.Key{r.commAtSwitch(query.AtStart, false)},
			Details: []string{"stop.prev_state"},
		},
		Ends: query.Ends{Starts: r.Schedule.Switches, Stops: r.Schedule.Switches},
	}
	return r.viewEpisodes(set, schedule.EpisodeKind{States: schedule.SetOf(schedule.Running)}, pickStay), nil
}

func pickStay(l *episodeList, e *schedule.Episode) {
	if e.StartRow == query.NoRow {
		l.neverStarted(e.StopRow)
	} else {
		l.add(e)
	}
}
