package analysis

import (
	"cmp"

	"tracetui/internal/schedule"
	"tracetui/model"
	"tracetui/teval"
)

var offCPUTable = definition{
	name: "off-cpu", measures: "asleep until woken",
	instance: "a switch-out in a state other than R, to the thread's wakeup",
	needs:    "sched_switch", events: wakeEvents, supported: (*Analyzer).tellsPreemption,
	schedulerOnly: true,
	build: func(b *build) (*set, error) {
		t := newTracker[model.Thread](b, teval.Last, false)
		states, wakes := b.newStates(), b.schedule.Wakes != nil
		b.schedule.Replay(b.ctx, schedule.Switch|schedule.Wakes, func(s *schedule.Step) {
			if s.Kind == schedule.Switch {
				if b.isTask(s.Prev) && s.State.Asleep() {
					t.start(s.Prev, s.Event, s.Prev, 0)
				} else if states.of(s.Prev).Asleep() {
					t.Cancel(s.Prev)
				}
				states.set(s.Prev, s.State, -1)
			}
			state := states.of(s.Thread)
			switch {
			case !b.isTask(s.Thread):
			case s.Kind == schedule.Switch && wakes && state.Asleep():
				// It was woken before it had left the CPU, and never slept.
				t.Cancel(s.Thread)
			case state.Asleep(), state == schedule.Unknown && s.Kind == schedule.Waking:
				t.stop(s.Thread, s.Event, s.Thread)
				states.set(s.Thread, schedule.Runnable, -1)
			}
			if s.Kind == schedule.Switch {
				states.set(s.Thread, schedule.Running, s.CPU)
			}
		}, func(gap model.Gap) {
			t.lose(gap)
			states.lose(gap)
		})
		s := &set{
			by: []string{"comm", "pid", "state"}, starts: b.schedule.Switches, stops: b.schedule.Wakes,
			keys: b.offCPUKeys(), details: []string{"waker", "syscall"},
		}
		if !wakes {
			s.stops = b.schedule.Switches
			s.notes = []string{"the trace has no wakeups, so each instance runs to the switch-in, and includes the wait for a CPU"}
		}
		return t.finish(s), nil
	},
}

func (a *Analyzer) offCPUKeys() []key {
	atSwitchOut := func(name string, text func(*instance, model.Event) string) key {
		return textKey(name, func(in *instance) string {
			if in.startRow == noRow {
				return ""
			}
			return text(in, a.trace.Event(int(in.startRow)))
		})
	}
	comm := atSwitchOut("comm", func(in *instance, e model.Event) string { return a.schedule.Name(in.thread, e, true) })
	return []key{
		textKey("comm", func(in *instance) string {
			if in.startRow == noRow {
				return a.trace.Name(in.thread, int(in.stopRow))
			}
			return comm.cell(in).Text
		}),
		atSwitchOut("state", func(_ *instance, e model.Event) string { return cmp.Or(a.schedule.Letters(e), "S|D") }),
		a.wakerKey(func(in *instance) int32 { return in.stopRow }),
		atSwitchOut("syscall", func(in *instance, e model.Event) string { return a.schedule.Syscalls.At(in.thread, e.Row()) }),
	}
}
