package account

import (
	"iter"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// What the pieces of a timer's latency give as their cause.
const (
	timerSlack   = "slack that it allowed"
	timerDelay   = "the interrupt's delay: "
	softDelay    = "the softirq's delay: "
	timerHandler = "the timer's handler"
)

// expiryOf returns the timer whose latency an instance is.
func (d *Diagnoser) expiryOf(in query.Subject) (kernel.Expiry, bool) {
	x, found := d.Delays.Timers.At(in.StartRow)
	return x, found && !in.OfCPU && x.Timed && x.WakeRow != query.NoRow && x.Owner == in.Thread && (in.Start == x.Asked || in.Start == x.Due)
}

// latencyPieces splits a sleeper's lateness into its slack, the interrupt's delay, the handler, and the wait for the CPU.
func (d *Diagnoser) latencyPieces(in query.Subject, x kernel.Expiry) iter.Seq[Piece] {
	fired := d.Trace.Event(int(x.Row))
	handler := d.handlerStretch(fired, x, in)
	asleep := kernel.Stretch{
		Start: in.Start, Stop: handler.Start, State: kernel.Sleeping, Thread: in.Thread, CPU: fired.CPU(), StartRow: query.NoRow, StopRow: query.NoRow,
	}
	pieces := []Piece{{Stretch: asleep.Within(in.Start, max(x.Due, in.Start)), Cause: timerSlack}}
	delay := asleep.Within(pieces[0].Stop, handler.Start)
	delayed := timerDelay
	if d.Delays.Timers.InSoftIRQ(x) {
		delayed = softDelay
	}
	for held := range d.Schedule.OfCPU(fired.CPU(), delay.Start, delay.Stop) {
		p := d.holder(held)
		p.Stretch, p.Cause = delay.Within(held.Start, held.Stop), delayed+p.Cause
		pieces = append(pieces, p)
	}
	pieces = append(pieces, Piece{Stretch: handler, Cause: timerHandler})
	return func(yield func(Piece) bool) {
		for _, p := range pieces {
			if p.Duration() > 0 && !yield(p) {
				return
			}
		}
		if handler.Stop < in.Stop {
			d.threadPieces(in.Thread, handler.Stop, in.Stop, in.Stop)(yield)
		}
	}
}

// handlerStretch is the interrupt that ran a timer or, if that was not recorded, the callback up to its wakeup.
// It ends with the wakeup too if the sleeper is to run on another CPU.
func (d *Diagnoser) handlerStretch(fired model.Event, x kernel.Expiry, in query.Subject) kernel.Stretch {
	woke := d.Trace.Event(int(x.WakeRow)).Time()
	handler := kernel.Stretch{
		Start: fired.Time(), Stop: woke, State: kernel.Interrupted, Thread: in.Thread, CPU: fired.CPU(), StartRow: fired.Row(), StopRow: query.NoRow,
	}
	for held := range d.Schedule.OfCPU(fired.CPU(), fired.Time(), fired.Time()+1) {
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
func (d *Diagnoser) lateTimer(in query.Subject) []string {
	waker, _ := d.Schedule.WakerAt(in.StartRow)
	if waker.Timer == "" {
		return nil
	}
	if x, _ := d.Delays.Timers.At(waker.TimerRow); x.Late > 0 {
		return []string{"before that, the timer that woke it ran " + d.Clock.Duration(x.Late) + " late"}
	}
	return nil
}
