package account

// These take one step of the walk, for a person who follows it on a timeline. They need only the indexes of lanes.

import (
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// WakerOf says who ended a sleep, or began a wait for a CPU. Where that was a softirq of no recorded origin, it gives the likely sender.
func (w *Walker) WakerOf(s kernel.Stretch) (kernel.Waker, bool) {
	waker, woken := w.Schedule.WakerOf(s)
	if !woken {
		return waker, false
	}
	if origin, isGuess := w.originOfWakeup(s.Thread, waker); isGuess {
		return origin.Waker, true
	}
	return waker, true
}

// ActorOf says who asked for an instance, or else woke its thread at either end.
func (w *Walker) ActorOf(in query.Subject) (kernel.Waker, bool) {
	if origin, found := w.Schedule.OriginBetween(in.StartRow, in.StopRow); found {
		return origin.Waker, true
	}
	s := kernel.Stretch{State: kernel.Runnable, Thread: in.Thread, StartRow: in.StartRow, StopRow: in.StopRow}
	if waker, woken := w.WakerOf(s); woken {
		return waker, true
	}
	s.State = kernel.Sleeping
	return w.WakerOf(s)
}
