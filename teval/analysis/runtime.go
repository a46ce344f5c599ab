package analysis

import (
	"tracetui/internal/schedule"
	"tracetui/model"
	"tracetui/teval"
)

var (
	switchEvents = []string{"sched:sched_switch"}
	wakeEvents   = []string{"sched:sched_switch", "sched:sched_waking", "sched:sched_wakeup_new"}
)

func hasSwitches(a *Analyzer) bool { return a.schedule.Switches != nil }

var runtimeTable = definition{
	name: "runtime", measures: "one stay on a CPU",
	instance: "a thread's switch-in to its switch-out",
	needs:    "sched_switch", events: switchEvents, supported: hasSwitches, incident: true,
	schedulerOnly: true,
	build: func(b *build) (*set, error) {
		t := newTracker[model.Thread](b, teval.Last, true)
		b.schedule.Replay(b.ctx, schedule.Switch, func(s *schedule.Step) {
			if b.isTask(s.Prev) {
				t.stop(s.Prev, s.Event, s.Prev)
			}
			if b.isTask(s.Thread) {
				t.start(s.Thread, s.Event, s.Thread, 0)
			}
		}, t.lose)
		return t.finish(&set{
			by: []string{"comm", "pid"}, starts: b.schedule.Switches, stops: b.schedule.Switches,
			keys: []key{b.commAtSwitchIn(false)}, details: []string{"stop.prev_state"},
		}), nil
	},
}

func (a *Analyzer) isTask(thread model.Thread) bool {
	return thread != model.NoThread && !a.trace.IsIdle(thread)
}

// commAtSwitchIn names a thread as its switch-in does, which is the stop or the start of an instance.
func (a *Analyzer) commAtSwitchIn(isStop bool) key {
	return textKey("comm", func(in *instance) string {
		switchIn, other := in.startRow, in.stopRow
		if isStop {
			switchIn, other = other, switchIn
		}
		if switchIn == noRow {
			return a.trace.Name(in.thread, int(other))
		}
		return a.schedule.Name(in.thread, a.trace.Event(int(switchIn)), false)
	})
}
