package tables

import (
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

var runtimeTable = definition{
	name: "runtime", measures: "one stretch on a CPU",
	instance: "a thread's switch-in to its switch-out",
	lacks:    "sched_switch", events: switchEvents,
	awaits:    []string{"sched_switch"},
	supported: hasSwitches,
	reads:     readsScheduler(),
	plan:      planRuntime,
}

func planRuntime(r *builder) (plan, error) {
	set := &query.Set{
		Keying: query.Keying{
			By:      []string{"comm", "pid"},
			Keys:    []query.Key{r.commAtSwitch(query.AtStart, false)},
			Details: []string{"stop.prev_state"},
		},
		Ends: query.Ends{Starts: r.Schedule.Switches, Stops: r.Schedule.Switches},
	}
	return r.viewStretches(set, kernel.StretchKind{States: kernel.SetOf(kernel.Running)}, pickRunning), nil
}

func pickRunning(l *stretchList, e *kernel.WholeStretch) {
	if e.StartRow == query.NoRow {
		l.neverStarted(e.StopRow)
	} else {
		l.add(e)
	}
}
