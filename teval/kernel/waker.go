package kernel

import "tracetui/model"

// The bits of common_flags that say an event happened in an interrupt.
const (
	inHardIRQ = 0x08
	inSoftIRQ = 0x10
	inNMI     = 0x40
)

// A Waker is a thread, or else an interrupt.
type Waker struct {
	Thread model.Thread
	Name   string
	Timer  string // the function of the timer that was expiring, if any
	// Row is the wakeup event, and TimerRow the timer's entry if there is a Timer.
	Row, TimerRow int
}

// WakerAt says who is behind a wakeup event. The thread that an interrupt happened to land on never is.
func (s *Schedule) WakerAt(row int) (Waker, bool) {
	if row < 0 {
		return Waker{}, false
	}
	e := s.trace.Event(row)
	if !s.IsWakeup(e) {
		return Waker{}, false
	}
	return s.actorAt(e), true
}

// ActorAt returns the thread that an event happened in, or NoThread for an interrupt.
func (s *Schedule) ActorAt(row int) model.Thread {
	if actor := s.actorAt(s.trace.Event(row)).Thread; s.IsTask(actor) {
		return actor
	}
	return model.NoThread
}

// actorAt says which thread or interrupt an event happened in.
func (s *Schedule) actorAt(e model.Event) Waker {
	row := e.Row()
	w := Waker{Thread: e.Thread(), Row: row}
	if w.Thread == model.NoThread && e.CPU() >= 0 {
		w.Thread = s.CPUStretch(e.CPU(), s.CPUStretchIndex(e.CPU(), e.Time())).Thread
	}
	flagsField, idleMeansInterrupt := s.flags.Of(e), s.IsWakeup(e)
	if !idleMeansInterrupt {
		// An idle thread wakes nobody by itself, but it does restart the tick.
		flagsField = e.Type().Field("common_flags")
	}
	flags, flagged := flagsField.Int(e)
	interrupted := flags&(inHardIRQ|inSoftIRQ|inNMI) != 0 || idleMeansInterrupt && s.trace.IsIdle(w.Thread)
	interrupted = interrupted || !flagged && s.IsWakeup(e) && s.onlyInterruptsWake(e)
	if flagged && !interrupted {
		w.Name = s.trace.Name(w.Thread, row)
		return w
	}
	if timer, found := around(s.timers.Expiries.Get().inCallback, e, interrupted); found {
		w.Timer, w.TimerRow = s.Interrupts.name(timer), int(timer.entry)
	}
	switch handler, found := around(*s.Interrupts.Nested.Get(), e, interrupted); {
	// A hard interrupt that was not recorded may have landed on a softirq that was.
	case found && (handler.kind != Soft || flags&(inHardIRQ|inNMI) == 0):
		w.Name = s.Interrupts.name(handler)
	case w.Timer != "":
		w.Name = "timer"
	case flags&inNMI != 0:
		w.Name = "NMI"
	case flags&inHardIRQ != 0:
		w.Name = "hardirq"
	case flags&inSoftIRQ != 0:
		w.Name = "softirq"
	case interrupted:
		w.Name = "interrupt"
	default:
		w.Name = s.trace.Name(w.Thread, row)
		return w
	}
	w.Thread = model.NoThread
	return w
}

// onlyInterruptsWake reports whether a wakeup is of an interrupt's thread, or of the very thread that was current.
func (s *Schedule) onlyInterruptsWake(e model.Event) bool {
	return IsInterruptThread(s.name.Text(e)) || int(pidIn(s.pid.Of(e), e)) == e.PID()
}

// Waking returns the row of the event that names a wakeup's waker. For a thread that
// was woken on its way to sleep, that is not its sched_wakeup but the sched_waking before it.
func (s *Schedule) Waking(row int) int {
	if row < 0 || !s.IsWakeup(s.trace.Event(row)) {
		return row
	}
	if waking, early := s.Timelines.Get().wakings[int32(row)]; early {
		return int(waking)
	}
	return row
}

// WakerOf says who ended a sleep, or began a wait for a CPU.
func (s *Schedule) WakerOf(stretch Stretch) (Waker, bool) {
	if stretch.State == Runnable {
		return s.WakerAt(stretch.StartRow)
	}
	if stretch.State.Asleep() {
		return s.WakerAt(stretch.StopRow)
	}
	return Waker{}, false
}

// DoubtedWakers warns of a trace whose wakeups do not say if they came from an interrupt.
func (s *Schedule) DoubtedWakers() []string {
	for e := range s.trace.EventsOf(s.Wakes, 0, s.trace.Len()) {
		if _, flagged := s.flags.Int(e); flagged {
			break
		}
		return []string{"this trace has no flags column, so a waker may be only the thread that an unrecorded interrupt landed on"}
	}
	return nil
}

// InSameContext reports whether two events that follow each other closely are the work of one thread or interrupt.
func (s *Schedule) InSameContext(first, second model.Event) bool {
	x, y := s.actorAt(first), s.actorAt(second)
	return first.CPU() == second.CPU() && (x.Thread == y.Thread || !s.IsTask(x.Thread) && !s.IsTask(y.Thread))
}
