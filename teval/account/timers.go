package account

import (
	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// untilWoken tiles the start of an instance that begins when its thread was due to wake. It returns nil for any other.
func (w *Walker) untilWoken(in query.Subject) []Stretch {
	x, found := w.Delays.Timers.At(in.StartRow)
	if found && x.Timed && x.WakeRow != query.NoRow && x.Owner == in.Thread && (in.Start == x.Asked || in.Start == x.Due) {
		return w.timerLatency(in, x)
	}
	if !in.Overdue {
		return nil
	}
	sleep := w.Whole(Stretch{Stretch: kernel.Stretch{Thread: in.Thread, Start: in.Start}})
	waker, woken := w.Schedule.WakerOf(sleep)
	if sleep.State != kernel.Sleeping || !woken || waker.Thread != model.NoThread && waker.Timer == "" {
		return nil
	}
	if w.Schedule.Syscalls.SleptIn(sleep).OfDay {
		if setter := w.Schedule.Syscalls.ClockSetter(sleep.Start, min(sleep.Stop, in.Start+1)); setter != model.NoThread {
			return []Stretch{{Stretch: sleep.Within(in.Start, in.Stop), Kind: ClockSet, Cause: w.NameAt(setter, sleep.Stop), By: setter}}
		}
	}
	if x, found := w.Delays.Timers.At(waker.TimerRow); waker.Thread != model.NoThread || waker.Timer != "" && found && x.Timed {
		return nil
	}
	return w.lateness(in.Thread, w.Trace.Event(waker.Row).CPU(), in.Start, min(sleep.Stop, in.Stop), LateInterrupt)
}

// timerLatency splits the time until a timer's wakeup into its slack, the interrupt's delay and the handler.
func (w *Walker) timerLatency(in query.Subject, x kernel.Expiry) []Stretch {
	fired := w.Trace.Event(int(x.Row))
	handler := w.handlerStretch(fired, x, in)
	slack := asleep(in.Thread, fired.CPU(), in.Start, handler.Start).Within(in.Start, max(x.Due, in.Start))
	late := LateInterrupt
	if w.Delays.Timers.InSoftIRQ(x) {
		late = LateSoftirq
	}
	stretches := []Stretch{{Stretch: slack, Kind: TimerSlack, Cause: timerSlack}}
	stretches = append(stretches, w.lateness(in.Thread, fired.CPU(), slack.Stop, handler.Start, late)...)
	return append(stretches, Stretch{Stretch: handler, Kind: TimerHandler, Cause: timerHandler})
}

func asleep(thread model.Thread, cpu int, from, to int64) kernel.Stretch {
	return kernel.Stretch{Start: from, Stop: to, State: kernel.Sleeping, Thread: thread, CPU: cpu, StartRow: query.NoRow, StopRow: query.NoRow}
}

// lateness splits a time in which a thread's timer was due by who had its CPU. A stretch's Name is then the holder's.
func (w *Walker) lateness(thread model.Thread, cpu int, from, to int64, kind Kind) (stretches []Stretch) {
	prefix := timerDelay
	if kind == LateSoftirq {
		prefix = softDelay
	}
	for held := range w.Schedule.OfCPU(cpu, from, to) {
		s := w.holder(held)
		s.Stretch = asleep(thread, cpu, from, to).Within(held.Start, held.Stop)
		s.Kind, s.Name, s.Cause = kind, s.Cause, prefix+s.Cause
		stretches = append(stretches, s)
	}
	return stretches
}

// handlerStretch is the interrupt that ran a timer or, if that was not recorded, the callback up to its wakeup.
// It ends with the wakeup too if the sleeper is to run on another CPU.
func (w *Walker) handlerStretch(fired model.Event, x kernel.Expiry, in query.Subject) kernel.Stretch {
	woke := w.Trace.Event(int(x.WakeRow)).Time()
	handler := kernel.Stretch{
		Start: fired.Time(), Stop: woke, State: kernel.Interrupted, Thread: in.Thread, CPU: fired.CPU(), StartRow: fired.Row(), StopRow: query.NoRow,
	}
	for held := range w.Schedule.OfCPU(fired.CPU(), fired.Time(), fired.Time()+1) {
		if held.State != kernel.Interrupted {
			continue
		}
		handler.Start = min(held.Start, handler.Start)
		if in.CPU == fired.CPU() {
			handler.Stop = max(held.Stop, woke)
		}
	}
	return handler.Within(in.Start, in.Stop)
}

// lateTimer tells of the delay that came before a wakeup, when a timer made it.
func (w *Walker) lateTimer(in query.Subject) []string {
	waker, _ := w.Schedule.WakerAt(in.StartRow)
	if waker.Timer == "" {
		return nil
	}
	if x, _ := w.Delays.Timers.At(waker.TimerRow); x.Late > 0 {
		return []string{"before that, the timer that woke it ran " + w.Clock.Duration(x.Late) + " late"}
	}
	return nil
}
