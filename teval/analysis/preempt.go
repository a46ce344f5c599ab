package analysis

import (
	"tracetui/internal/schedule"
	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval"
)

var preemptTable = definition{
	name: "preempt", measures: "preempted until back",
	instance: "a switch-out in state R or R+, to the thread's next switch-in",
	needs:    "sched_switch", events: switchEvents, supported: (*Analyzer).tellsPreemption, incident: true,
	schedulerOnly: true,
	build: func(b *build) (*set, error) {
		t := newTracker[model.Thread](b, teval.Last, false)
		// doubted holds the starts of the waits in which their thread was seen to leave a CPU again.
		doubted := map[int32]bool{}
		b.schedule.Replay(b.ctx, schedule.Switch, func(s *schedule.Step) {
			if b.isTask(s.Prev) && s.State == schedule.Preempted {
				t.start(s.Prev, s.Event, s.Prev, 0)
			} else if _, open, waiting := t.Peek(s.Prev); waiting {
				doubted[open.row] = true
			}
			// Most switch-ins follow a sleep, and are no stop of this table.
			if _, _, waiting := t.Peek(s.Thread); waiting {
				t.stop(s.Thread, s.Event, s.Thread)
			}
		}, t.lose)
		s := &set{
			by: []string{"comm", "pid"}, starts: b.schedule.Switches, stops: b.schedule.Switches, details: []string{"start.next_comm"},
			doubted: func(in *instance) bool { return doubted[in.startRow] },
		}
		s.keys = []key{b.commAtSwitchIn(true), {name: "doubtful", unit: ID, cell: func(in *instance) Cell { return countIf(s.doubted(in)) }}}
		if len(doubted) > 0 {
			s.notes = []string{units.Plural(len(doubted), "wait") + " may be too long, as the thread ran meanwhile and its switch-in " +
				"was not recorded; the filter doubtful == 0 leaves those out"}
		}
		return t.finish(s), nil
	},
}

func (a *Analyzer) tellsPreemption() bool { return hasSwitches(a) && a.schedule.TellsPreemption() }
