package tables

import (
	"cmp"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

var offCPUTable = definition{
	name: "off-cpu", measures: "asleep until woken",
	instance: "a switch-out in a state other than R, to the thread's wakeup",
	lacks:    "sched_switch", events: wakeEvents,
	awaits:    []string{"sched_switch"},
	isRest:    sleepsForWork,
	supported: tellsPreemption,
	reads:     readsScheduler("state"),
	judging:   Judging{Nature: Sleep, Of: "sleeps", Says: "was blocked{place} for {}", Alike: []string{"state", "syscall"}},
	plan:      planOffCPU,
}

func planOffCPU(r *builder) (plan, error) {
	sched := r.Schedule
	set := &query.Set{
		Keying: query.Keying{By: []string{"comm", "pid", "state"}, Keys: r.offCPUKeys(), Details: []string{"waker", "syscall"}},
		Ends:   query.Ends{Starts: sched.Switches, Stops: sched.Wakes},
	}
	switch {
	case sched.Wakes == nil:
		set.Stops = sched.Switches
		set.Notes = []string{"the trace has no wakeups, so each instance runs to the switch-in, and includes the wait for a CPU"}
	case !sched.Whole:
		set.Notes = []string{"the trace has only the wakeups that its own tasks made; any other sleep runs to the switch-in, and includes the wait for a CPU"}
	}
	return r.viewStretches(set, kernel.StretchKind{States: kernel.SetOf(kernel.Sleeping, kernel.Blocked, kernel.Runnable)}, pickSleep), nil
}

func pickSleep(l *stretchList, e *kernel.WholeStretch) {
	sched := l.Schedule
	switch {
	case e.State == kernel.Runnable:
		if e.Before == kernel.Unknown && e.ByWaking {
			l.neverStarted(e.StartRow)
		}
	case e.StopRow == e.StartRow:
		// It was woken before it had left the CPU, and never slept.
		l.counts.Cancelled++
	case e.After == kernel.Running && sched.Wakes != nil && sched.Whole:
		// Its wakeup is missing, so how long it slept is unknown.
		l.counts.Cancelled++
	default:
		l.add(e)
	}
}

func (s *Source) offCPUKeys() []query.Key {
	atSwitchOut := func(name string, text func(model.Thread, model.Event) string) query.Key {
		return query.TextKey(name, func(in *query.Instance) string {
			if in.StartRow == query.NoRow {
				return ""
			}
			return text(in.Thread, s.Trace.Event(int(in.StartRow)))
		})
	}
	state := atSwitchOut("state", func(_ model.Thread, e model.Event) string { return cmp.Or(s.Schedule.Letters(e), "S|D") })
	syscall := atSwitchOut("syscall", func(thread model.Thread, e model.Event) string { return s.Schedule.Syscalls.At(thread, e.Row()) })
	syscall.Needs = []scan.Need{s.Schedule.Syscalls.Calls}
	keys := []query.Key{s.commAtSwitch(query.AtStart, true), state, s.wakerKey(query.AtStop), syscall}
	if s.Schedule.HasBlockedReasons() {
		keys = append(keys, query.Key{Name: "io_wait", Unit: sheet.ID, Cell: s.ioWait, Needs: []scan.Need{s.Schedule.BlockedReasons}})
	}
	return keys
}

func (s *Source) ioWait(in *query.Instance) sheet.Cell {
	reason, given := s.Schedule.BlockedReasonOf(kernel.Stretch{Thread: in.Thread, StartRow: int(in.StartRow)})
	if !given {
		return sheet.Cell{}
	}
	return sheet.CountIf(reason.IOWait)
}
