package analysis

import (
	"tracetui/internal/schedule"
	"tracetui/model"
	"tracetui/teval"
)

var wakeupTable = definition{
	name: "wakeup", measures: "woken until on a CPU",
	instance: "the first wakeup that finds a thread neither on a CPU nor preempted, to its switch-in",
	needs:    "sched_switch and sched_waking", events: wakeEvents, incident: true,
	supported:     func(a *Analyzer) bool { return hasSwitches(a) && a.schedule.Wakes != nil },
	schedulerOnly: true,
	build: func(b *build) (*set, error) {
		t := newTracker[model.Thread](b, teval.First, false)
		states := b.newStates()
		b.schedule.Replay(b.ctx, schedule.Switch|schedule.Wakes, func(s *schedule.Step) {
			if s.Kind != schedule.Switch {
				// Runnable marks a thread whose first wakeup is already open.
				if state := states.of(s.Thread); b.isTask(s.Thread) && state != schedule.Running && !state.WaitsForCPU() {
					t.start(s.Thread, s.Event, s.Thread, 0)
					states.set(s.Thread, schedule.Runnable, -1)
				}
				return
			}
			if states.of(s.Prev) == schedule.Runnable {
				t.Cancel(s.Prev)
			}
			// As in the preempt table, only a switch-in ends a preemption.
			if states.of(s.Prev) != schedule.Preempted {
				states.set(s.Prev, s.State, -1)
			}
			if b.isTask(s.Thread) && states.of(s.Thread) != schedule.Preempted {
				t.stop(s.Thread, s.Event, s.Thread)
			}
			states.set(s.Thread, schedule.Running, s.CPU)
		}, func(gap model.Gap) {
			t.lose(gap)
			states.lose(gap)
		})
		return t.finish(&set{
			by: []string{"comm", "pid"}, starts: b.schedule.Wakes, stops: b.schedule.Switches, details: []string{"waker"},
			keys: []key{b.commAtSwitchIn(true), b.wakerKey(func(in *instance) int32 { return in.startRow })},
		}), nil
	},
}

// doubtedWakers warns of a trace whose wakeups do not say if they came from an interrupt.
func (a *Analyzer) doubtedWakers() []string {
	for e := range a.trace.EventsOf(a.schedule.Wakes, 0, a.trace.Len()) {
		if _, flagged := e.Type().Field("common_flags").Int(e); flagged {
			break
		}
		return []string{"this trace has no flags column, so a waker may be only the thread that an unrecorded interrupt landed on"}
	}
	return nil
}

func (a *Analyzer) wakerKey(row func(*instance) int32) key {
	return textKey("waker", func(in *instance) string {
		waker, _ := a.schedule.WakerAt(a.schedule.Waking(in.thread, int(row(in))))
		return waker.Name
	})
}

// states remembers what each thread was last seen doing, until a gap makes that doubtful.
type states struct {
	threads []seenState
	gaps    int32
	gapsOn  []int32 // by CPU: the count of gaps at its latest
}

type seenState struct {
	state schedule.State
	cpu   int16 // the only one whose losses matter, or -1
	gaps  int32
}

func (b *build) newStates() *states {
	return &states{threads: make([]seenState, b.trace.Threads()), gapsOn: make([]int32, b.trace.Info().CPUs)}
}

func (s *states) set(thread model.Thread, state schedule.State, cpu int) {
	s.threads[thread] = seenState{state, int16(cpu), s.gaps}
}

func (s *states) of(thread model.Thread) schedule.State {
	seen := s.threads[thread]
	if seen.state != schedule.Unknown && seen.gaps != s.gaps && (seen.cpu < 0 || s.gapsOn[seen.cpu] > seen.gaps) {
		return schedule.Unknown
	}
	return seen.state
}

func (s *states) lose(gap model.Gap) {
	s.gaps++
	for cpu := range s.gapsOn {
		if gap.CPU < 0 || gap.CPU == cpu {
			s.gapsOn[cpu] = s.gaps
		}
	}
}
