package analysis

import (
	"tracetui/internal/schedule"
	"tracetui/model"
	"tracetui/teval"
)

var preemptTable = definition{
	name: "preempt", measures: "preempted until back on a CPU",
	instance: "a switch-out in state R or R+, to the thread's next switch-in",
	needs:    "sched_switch", events: switchEvents, supported: (*Analyzer).tellsPreemption, incident: true,
	build: func(b *build) (*set, error) {
		t := newTracker[model.Thread](b, teval.Last, false)
		b.schedule.Replay(b.ctx, schedule.Switch, func(s *schedule.Step) {
			if b.isTask(s.Prev) && s.State == schedule.Preempted {
				t.start(s.Prev, s.Event, s.Prev, 0)
			} else {
				t.Cancel(s.Prev)
			}
			// Most switch-ins follow a sleep, and are no stop of this table.
			if _, _, open := t.Peek(s.Thread); open {
				t.stop(s.Thread, s.Event, s.Thread)
			}
		}, t.lose)
		return t.finish(&set{
			by: []string{"comm", "pid"}, starts: b.schedule.Switches, stops: b.schedule.Switches,
			keys: []key{b.commAtSwitchIn(true)}, details: []string{"start.next_comm"},
		}), nil
	},
}

func (a *Analyzer) tellsPreemption() bool { return hasSwitches(a) && a.schedule.TellsPreemption() }
