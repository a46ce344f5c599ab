package analysis

import (
	"tracetui/internal/schedule"
	"tracetui/teval"
)

func hasEverySwitch(a *Analyzer) bool { return a.schedule.Whole }

var cpuBusyTable = definition{
	name: "cpu-busy", measures: "a CPU between idles",
	instance: "a CPU's switch to a task, to its next switch to idle",
	needs:    "sched_switch on all CPUs", events: switchEvents, supported: hasEverySwitch,
	schedulerOnly: true,
	build: func(b *build) (*set, error) {
		t := newTracker[int](b, teval.First, true)
		b.schedule.Replay(b.ctx, schedule.Switch, func(s *schedule.Step) {
			if b.trace.IsIdle(s.Thread) {
				t.stop(s.CPU, s.Event, s.Prev)
			} else {
				t.start(s.CPU, s.Event, s.Thread, 0)
			}
		}, t.lose)
		return t.finish(&set{by: []string{"cpu"}, starts: b.schedule.Switches, stops: b.schedule.Switches, ofCPU: everyInstance}), nil
	},
}
