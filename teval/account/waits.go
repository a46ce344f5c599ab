package account

import (
	"tracetui/model"
	"tracetui/teval/kernel"
)

// splitWait cuts a part of a wait for a CPU by who held that CPU.
func (w *Walker) splitWait(whole, wait kernel.Stretch, yield func(Stretch) bool) bool {
	wait.CPU = w.Schedule.AwaitedCPU(whole)
	throttling, throttled := w.Delays.Throttled(whole)
	pending := Stretch{Stretch: wait.Within(wait.Start, wait.Start)}
	for held := range w.Schedule.OfCPU(wait.CPU, wait.Start, wait.Stop) {
		s := w.waitBehind(wait, held.Within(wait.Start, wait.Stop))
		if throttled {
			s.Kind, s.Throttling = Throttled, throttling
		}
		if s.By != model.NoThread && s.By == pending.By {
			pending.Stop, pending.Cause = s.Stop, s.Cause
			continue
		}
		if !yield(pending) {
			return false
		}
		pending = s
	}
	return yield(pending) && yield(Stretch{Stretch: wait.Within(pending.Stop, wait.Stop), Cause: unknownCause})
}

func (w *Walker) waitBehind(wait, held kernel.Stretch) Stretch {
	// A thread that outranks the waiter would have kept the CPU anyway, so an interrupt on it changes nothing.
	if held.State == kernel.Interrupted && w.outranks(held.Thread, wait.Thread, held.Start) {
		held.State = kernel.Running
	}
	s := w.holder(held)
	s.Stretch = wait.Within(held.Start, held.Stop)
	switch s.Kind {
	case OwnWork:
		s.Kind = BehindThread
	case Unrecorded:
		s.Cause = unknownCause
	}
	return s
}

func (w *Walker) outranks(holder, waiter model.Thread, ts int64) bool {
	held, heldKnown := w.Schedule.Priority(holder, ts)
	waits, waitsKnown := w.Schedule.Priority(waiter, ts)
	return heldKnown && waitsKnown && held < waits
}
