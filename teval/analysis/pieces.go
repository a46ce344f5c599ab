package analysis

import (
	"cmp"
	"iter"

	"tracetui/model"
)

// A Piece is a stretch of a thread's or a CPU's time, with what caused it.
type Piece struct {
	Stretch
	// Cause is, by state: the thread itself, the interrupt, whoever held the
	// CPU, or the waker. For an unknown state it says what would have told.
	Cause string
	// By is the thread that Cause names, if it names one.
	By model.Thread
	// Timer is the function of the timer that ended a sleep, if one did.
	Timer string
}

// What a piece gives as its cause when that is no thread or interrupt.
const (
	lacksSwitches  = "not recorded: add sched_switch"
	lacksWakeups   = "asleep or waiting for a CPU: add sched_waking"
	lacksThread    = "no thread: name one with --thread"
	lostEvents     = "events were lost"
	notSeen        = "no switch of this thread was recorded"
	notYetSeen     = "before the thread first appears"
	noLongerSeen   = "after the thread's exit"
	lacksScheduler = "this format has no scheduler events"
	notYetWoken    = "not woken by the end"
	unknownCause   = "unknown"
)

// pieces tiles an instance.
func (a *Analyzer) pieces(in Instance) iter.Seq[Piece] {
	if !in.OfCPU {
		return a.threadPieces(in.Thread, in.Start, in.Stop, in.horizon())
	}
	return a.padded(Stretch{Start: in.Start, Stop: in.Stop, CPU: in.CPU}, func(yield func(Piece) bool) {
		for s := range a.schedule.OfCPU(in.CPU, in.Start, in.Stop) {
			p := a.holder(s.Within(in.Start, in.Stop))
			// A handler does not interrupt itself.
			if s.State == Interrupted && s.StartRow == in.StartRow {
				p.State = Running
			}
			if !yield(p) {
				return
			}
		}
	})
}

// holder names who had the CPU in one of its stretches.
func (a *Analyzer) holder(s Stretch) Piece {
	switch s.State {
	case Interrupted:
		return Piece{Stretch: s, Cause: s.Name}
	case Idle:
		return Piece{Stretch: s, Cause: "idle", By: s.Thread}
	case Running:
		// A thread is best known by its latest name in the stretch.
		return Piece{Stretch: s, Cause: a.trace.Name(s.Thread, max(s.StartRow, s.StopRow)), By: s.Thread}
	}
	return Piece{Stretch: s, Cause: a.whyUnknown(s)}
}

func (a *Analyzer) whyUnknown(s Stretch) string {
	switch gaps := a.trace.Gaps(); {
	case a.types(hawkSpan, "dtrace:entry") != nil:
		return lacksScheduler
	case !hasSwitches(a), s.State == Away:
		return lacksSwitches
	case len(gaps) > 0 && gaps[len(gaps)-1].Time >= s.Start:
		return lostEvents
	}
	return notSeen
}

// padded fills what inner leaves out of a whole stretch with unknown pieces.
func (a *Analyzer) padded(whole Stretch, inner iter.Seq[Piece]) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		hole := Piece{Stretch: whole, Cause: notYetSeen}
		hole.State, hole.StartRow, hole.StopRow = Unknown, noRow, noRow
		for p := range inner {
			if p.Start == p.Stop {
				continue
			}
			if hole.Stop, hole.StopRow = p.Start, p.StartRow; hole.Start < hole.Stop && !yield(hole) || !yield(p) {
				return
			}
			hole.Start, hole.Cause = p.Stop, noLongerSeen
		}
		switch hole.Stop, hole.StopRow = whole.Stop, noRow; {
		case hole.Start == whole.Stop:
			return
		case hole.Start > whole.Start:
		case whole.Thread == model.NoThread && hasSwitches(a):
			hole.Cause = lacksThread
		default:
			hole.Cause = a.whyUnknown(whole)
		}
		yield(hole)
	}
}

// horizon is the time after which a wakeup has nothing to do with an instance.
// One that follows its stop closely, as a request's completion wakes its submitter, does.
func (in Instance) horizon() int64 {
	if in.StopRow == noRow {
		return always.To
	}
	return in.Stop + (in.Stop-in.Start)/10
}

func (a *Analyzer) threadPieces(thread model.Thread, from, to, horizon int64) iter.Seq[Piece] {
	return a.padded(Stretch{Start: from, Stop: to, Thread: thread, CPU: -1}, func(yield func(Piece) bool) {
		for whole := range a.schedule.OfThread(thread, from, to) {
			s := whole.Within(from, to)
			if s.State.WaitsForCPU() {
				if !a.splitWait(s, yield) {
					return
				}
				continue
			}
			p := a.attribute(s)
			if p.State.Asleep() && whole.Stop > horizon {
				p = Piece{Stretch: s, Cause: notYetWoken}
				p.StopRow = noRow
			}
			if !yield(p) {
				return
			}
		}
	})
}

// attribute gives a cause to any stretch of a thread but a wait for a CPU.
func (a *Analyzer) attribute(s Stretch) Piece {
	switch {
	case s.State == Dead:
		s.State = Unknown
		return Piece{Stretch: s, Cause: noLongerSeen}
	case !s.State.Asleep():
		return a.holder(s)
	case a.schedule.Wakes == nil:
		s.State = Unknown
		return Piece{Stretch: s, Cause: lacksWakeups}
	}
	waker, _ := a.Waker(s)
	return Piece{Stretch: s, Cause: cmp.Or(waker.Name, unknownCause), By: waker.Thread, Timer: waker.Timer}
}

// splitWait cuts a wait for a CPU by who held that CPU.
func (a *Analyzer) splitWait(wait Stretch, yield func(Piece) bool) bool {
	pending := Piece{Stretch: wait.Within(wait.Start, wait.Start)}
	for held := range a.schedule.OfCPU(wait.CPU, wait.Start, wait.Stop) {
		held = held.Within(wait.Start, wait.Stop)
		// A thread that outranks the waiter would have kept the CPU anyway, so an interrupt on it changes nothing.
		if held.State == Interrupted && a.outranks(held.Thread, wait.Thread, held.Start) {
			held.State = Running
		}
		p := a.holder(held)
		if p.Stretch = wait.Within(held.Start, held.Stop); held.State == Unknown {
			p.Cause = unknownCause
		}
		if p.By != model.NoThread && p.By == pending.By {
			pending.Stop = p.Stop
			continue
		}
		if !yield(pending) {
			return false
		}
		pending = p
	}
	return yield(pending) && yield(Piece{Stretch: wait.Within(pending.Stop, wait.Stop), Cause: unknownCause})
}

func (a *Analyzer) outranks(holder, waiter model.Thread, ts int64) bool {
	held, heldKnown := a.schedule.Priority(holder, ts)
	waits, waitsKnown := a.schedule.Priority(waiter, ts)
	return heldKnown && waitsKnown && held < waits
}
