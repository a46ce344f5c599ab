package analysis

import "tracetui/teval/kernel"

// A Cause says who asked for an IPI, a work item, a timer or a softirq. Its Row is the event at which they did.
type Cause struct {
	Waker
	// Verb is "sent", "queued", "armed" or "raised", and What the function, interrupt or softirq.
	Verb, What string
}

// String gives "flusher sent do_flush_tlb_all", or "" for the zero Cause.
func (c Cause) String() string {
	return kernel.Origin{Waker: c.Waker, Verb: c.Verb, What: c.What}.String()
}

func causeOf(c kernel.Origin) Cause { return Cause{Waker: c.Waker, Verb: c.Verb, What: c.What} }

// CauseAt says who asked for what runs at a moment of a stretch: an interrupt or what it calls, or a thread's work item.
func (a *Analyzer) CauseAt(s Stretch, ts int64) (Cause, bool) {
	cause, found := a.source.Schedule.OriginAt(s, ts)
	return causeOf(cause), found
}

// CauseOf says who asked for an instance of ipi, irq-vectors, workqueue, timers or softirq.
func (a *Analyzer) CauseOf(in Instance) (Cause, bool) {
	cause, found := a.source.Schedule.OriginBetween(in.StartRow, in.StopRow)
	return causeOf(cause), found
}
