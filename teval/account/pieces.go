package account

import (
	"cmp"
	"iter"
	"slices"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// A Piece is a stretch of a thread's or a CPU's time, with what caused it.
type Piece struct {
	kernel.Stretch
	// Cause is, by state: the thread itself, the interrupt, whoever held the
	// CPU, or the waker. For an unknown state it says what would have told.
	Cause string
	// By is the thread that Cause names, if it names one.
	By model.Thread
	// Timer is the function of the timer that ended a sleep, if one did.
	Timer  string
	Detail Detail
	// Behind is set in a path: the request of a thread that led to the cause.
	Behind kernel.Origin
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
func (d *Diagnoser) pieces(in query.Subject) iter.Seq[Piece] {
	if x, isLatency := d.expiryOf(in); isLatency {
		return d.latencyPieces(in, x)
	}
	if pieces := d.tracerPieces(in); pieces != nil {
		return slices.Values(pieces)
	}
	if !in.OfCPU {
		return d.threadPieces(in.Thread, in.Start, in.Stop, horizon(in))
	}
	return d.padded(kernel.Stretch{Start: in.Start, Stop: in.Stop, CPU: in.CPU}, func(yield func(Piece) bool) {
		for s := range d.Schedule.OfCPU(in.CPU, in.Start, in.Stop) {
			p := d.holder(s.Within(in.Start, in.Stop))
			// A handler does not interrupt itself.
			if s.State == kernel.Interrupted && s.StartRow == in.StartRow {
				p.State = kernel.Running
			}
			if !yield(p) {
				return
			}
		}
	})
}

// holder names who had the CPU in one of its stretches.
func (d *Diagnoser) holder(s kernel.Stretch) Piece {
	switch s.State {
	case kernel.Interrupted:
		return Piece{Stretch: s, Cause: s.Name}
	case kernel.Idle:
		return Piece{Stretch: s, Cause: "idle", By: s.Thread}
	case kernel.Running:
		// A thread is best known by its latest name in the stretch.
		return Piece{Stretch: s, Cause: d.Trace.Name(s.Thread, max(s.StartRow, s.StopRow)), By: s.Thread}
	}
	return Piece{Stretch: s, Cause: d.whyUnknown(s)}
}

func (d *Diagnoser) whyUnknown(s kernel.Stretch) string {
	switch gaps := d.Trace.Gaps(); {
	case d.Calls.FromUserSpace():
		return lacksScheduler
	case !d.hasSwitches(), s.State == kernel.Away:
		return lacksSwitches
	case len(gaps) > 0 && gaps[len(gaps)-1].Time >= s.Start:
		return lostEvents
	}
	return notSeen
}

// padded fills what inner leaves out of a whole stretch with unknown pieces.
func (d *Diagnoser) padded(whole kernel.Stretch, inner iter.Seq[Piece]) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		hole := Piece{Stretch: whole, Cause: notYetSeen}
		hole.State, hole.StartRow, hole.StopRow = kernel.Unknown, query.NoRow, query.NoRow
		for p := range inner {
			if p.Start == p.Stop {
				continue
			}
			hole.Stop, hole.StopRow = p.Start, p.StartRow
			if hole.Start < hole.Stop && !yield(hole) || !yield(p) {
				return
			}
			hole.Start, hole.Cause = p.Stop, noLongerSeen
		}
		hole.Stop, hole.StopRow = whole.Stop, query.NoRow
		switch {
		case hole.Start == whole.Stop:
			return
		case hole.Start > whole.Start:
		case whole.Thread == model.NoThread && d.hasSwitches():
			hole.Cause = lacksThread
		default:
			hole.Cause = d.whyUnknown(whole)
		}
		yield(hole)
	}
}

// horizon is the time after which a wakeup has nothing to do with an instance.
// One that follows its stop closely, as a request's completion wakes its submitter, does.
func horizon(in query.Subject) int64 {
	if in.StopRow == query.NoRow {
		return query.Always.To
	}
	return in.Stop + (in.Stop-in.Start)/10
}

// ThreadPieces tiles a time in a thread's life. The caller must have built the indexes of lanes and of delays.
func (d *Diagnoser) ThreadPieces(thread model.Thread, from, to int64) iter.Seq[Piece] {
	return d.threadPieces(thread, from, to, query.Always.To)
}

func (d *Diagnoser) threadPieces(thread model.Thread, from, to, horizon int64) iter.Seq[Piece] {
	pieces := d.statePieces(thread, from, to, horizon)
	if len(d.Delays.Memory.StallsIn(thread, from, to)) > 0 {
		return cut(pieces, InStall, d.stalls)
	}
	return pieces
}

func (d *Diagnoser) statePieces(thread model.Thread, from, to, horizon int64) iter.Seq[Piece] {
	return d.padded(kernel.Stretch{Start: from, Stop: to, Thread: thread, CPU: -1}, func(yield func(Piece) bool) {
		for whole := range d.Schedule.OfThread(thread, from, to) {
			s := whole.Within(from, to)
			if s.State.WaitsForCPU() {
				if !d.splitWait(s, yield) {
					return
				}
				continue
			}
			p := d.attribute(s)
			if p.State.Asleep() && whole.Stop > horizon {
				p = Piece{Stretch: s, Cause: notYetWoken}
				p.StopRow = query.NoRow
			}
			if !yield(p) {
				return
			}
		}
	})
}

// attribute gives a cause to any stretch of a thread but a wait for a CPU.
func (d *Diagnoser) attribute(s kernel.Stretch) Piece {
	switch {
	case s.State == kernel.Dead:
		s.State = kernel.Unknown
		return Piece{Stretch: s, Cause: noLongerSeen}
	case !s.State.Asleep():
		return d.holder(s)
	case d.Schedule.Wakes == nil:
		s.State = kernel.Unknown
		return Piece{Stretch: s, Cause: lacksWakeups}
	}
	waker, _ := d.Schedule.WakerOf(s)
	return Piece{Stretch: s, Cause: cmp.Or(waker.Name, unknownCause), By: waker.Thread, Timer: waker.Timer}
}

// splitWait cuts a wait for a CPU by who held that CPU.
func (d *Diagnoser) splitWait(wait kernel.Stretch, yield func(Piece) bool) bool {
	pending := Piece{Stretch: wait.Within(wait.Start, wait.Start)}
	for held := range d.Schedule.OfCPU(wait.CPU, wait.Start, wait.Stop) {
		held = held.Within(wait.Start, wait.Stop)
		// A thread that outranks the waiter would have kept the CPU anyway, so an interrupt on it changes nothing.
		if held.State == kernel.Interrupted && d.outranks(held.Thread, wait.Thread, held.Start) {
			held.State = kernel.Running
		}
		p := d.holder(held)
		p.Stretch = wait.Within(held.Start, held.Stop)
		if held.State == kernel.Unknown {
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

func (d *Diagnoser) outranks(holder, waiter model.Thread, ts int64) bool {
	held, heldKnown := d.Schedule.Priority(holder, ts)
	waits, waitsKnown := d.Schedule.Priority(waiter, ts)
	return heldKnown && waitsKnown && held < waits
}
