package account

import (
	"iter"
	"slices"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// stretches tiles an instance.
func (w *Walker) stretches(in query.Subject) iter.Seq[Stretch] {
	if stretches := w.tracerStretches(in); stretches != nil {
		return slices.Values(stretches)
	}
	if in.OfCPU {
		return w.cpuStretches(in)
	}
	return func(yield func(Stretch) bool) {
		from := in.Start
		for _, s := range w.untilWoken(in) {
			from = s.Stop
			if s.Duration() > 0 && !yield(s) {
				return
			}
		}
		if from < in.Stop {
			w.threadStretches(in.Thread, from, in.Stop, horizon(in))(yield)
		}
	}
}

func (w *Walker) cpuStretches(in query.Subject) iter.Seq[Stretch] {
	return w.padded(kernel.Stretch{Start: in.Start, Stop: in.Stop, CPU: in.CPU}, func(yield func(Stretch) bool) {
		for held := range w.Schedule.OfCPU(in.CPU, in.Start, in.Stop) {
			s := w.holder(held.Within(in.Start, in.Stop))
			// A handler does not interrupt itself.
			if held.State == kernel.Interrupted && held.StartRow == in.StartRow {
				s.State, s.Kind = kernel.Running, OwnWork
			}
			if !yield(s) {
				return
			}
		}
	})
}

// holder names who had the CPU in one of its stretches.
func (w *Walker) holder(held kernel.Stretch) Stretch {
	switch held.State {
	case kernel.Interrupted:
		return Stretch{Stretch: held, Kind: ByInterrupt, Cause: held.Name}
	case kernel.Idle:
		return Stretch{Stretch: held, Kind: IdleCPU, Cause: "idle", By: held.Thread}
	case kernel.Running:
		// A thread is best known by its latest name in the stretch.
		return Stretch{Stretch: held, Kind: OwnWork, Cause: w.Trace.Name(held.Thread, max(held.StartRow, held.StopRow)), By: held.Thread}
	}
	return Stretch{Stretch: held, Cause: w.whyUnknown(held)}
}

func (w *Walker) whyUnknown(s kernel.Stretch) string {
	switch gaps := w.Trace.Gaps(); {
	case w.Calls.FromUserSpace():
		return lacksScheduler
	case !w.hasSwitches(), s.State == kernel.Away:
		return lacksSwitches
	case len(gaps) > 0 && gaps[len(gaps)-1].Time >= s.Start:
		return lostEvents
	}
	return notSeen
}

// padded fills what inner leaves out of a whole time with unknown stretches.
func (w *Walker) padded(whole kernel.Stretch, inner iter.Seq[Stretch]) iter.Seq[Stretch] {
	return func(yield func(Stretch) bool) {
		hole := Stretch{Stretch: whole, Cause: notYetSeen}
		hole.State, hole.StartRow, hole.StopRow = kernel.Unknown, query.NoRow, query.NoRow
		for s := range inner {
			if s.Start == s.Stop {
				continue
			}
			hole.Stop, hole.StopRow = s.Start, s.StartRow
			if hole.Start < hole.Stop && !yield(hole) || !yield(s) {
				return
			}
			hole.Start, hole.Cause = s.Stop, noLongerSeen
		}
		hole.Stop, hole.StopRow = whole.Stop, query.NoRow
		switch {
		case hole.Start == whole.Stop:
			return
		case hole.Start > whole.Start:
		case whole.Thread == model.NoThread && w.hasSwitches():
			hole.Cause = lacksThread
		default:
			hole.Cause = w.whyUnknown(whole)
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

// threadStretches tiles a time in a thread's life.
func (w *Walker) threadStretches(thread model.Thread, from, to, horizon int64) iter.Seq[Stretch] {
	stretches := w.padded(kernel.Stretch{Start: from, Stop: to, Thread: thread, CPU: -1}, func(yield func(Stretch) bool) {
		spins := spinTest{Walker: w}
		for whole := range w.Schedule.OfThread(thread, from, to) {
			part, more := whole.Within(from, to), false
			switch {
			case whole.State.WaitsForCPU():
				more = w.splitWait(whole, part, yield)
			case whole.State.Asleep():
				more = w.splitSleep(whole, part, horizon, yield)
			case whole.State == kernel.Dead:
				part.State = kernel.Unknown
				more = yield(Stretch{Stretch: part, Cause: noLongerSeen})
			default:
				more = yield(spins.mark(w.holder(part)))
			}
			if !more {
				return
			}
		}
	})
	return w.cutByMemory(stretches, thread, from, to)
}
