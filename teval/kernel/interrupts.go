package kernel

import (
	"sort"

	"tracetui/internal/chunked"
	"tracetui/model"
	"tracetui/teval/scan"
)

// A handlerStretch is a time in which one handler was the innermost on its CPU.
type handlerStretch struct {
	start, stop int64
	entry       int32 // a row
	kind        HandlerKind
}

// Interrupts knows which handler had a CPU at any time.
type Interrupts struct {
	Handlers [handlerKinds]*Handler
	source   *Source
	// Nested has interrupts and softirqs. The timers' callbacks that run inside them are in Timers.
	Nested  *scan.Index[stretchesByCPU]
	Origins *scan.Index[Origins]
}

// stretchesByCPU holds stretches in order and not overlapping, so that nested handlers are counted once.
type stretchesByCPU []chunked.List[handlerStretch]

func newInterrupts(source *Source) *Interrupts {
	trace := source.trace
	in := &Interrupts{source: source, Handlers: [...]*Handler{
		Device: newHandler(scan.Types(trace, "irq_handler_entry"), scan.Types(trace, "irq_handler_exit"), []string{"irq"}, []string{"name"}),
		Vector: newVectors(trace),
		Soft:   newHandler(scan.Types(trace, "softirq_entry"), scan.Types(trace, "softirq_exit"), []string{"vec"}, []string{"vec"}),
		Timer:  newTimerHandler(trace),
	}}
	in.Nested = scan.NewIndex(trace, in.startNesting)
	in.Origins = scan.NewIndex(trace, in.startOrigins)
	return in
}

// Recorded reports whether the trace has both the entries and the exits of a kind.
func (in *Interrupts) Recorded(kind HandlerKind) bool {
	return in.Handlers[kind].Entries != nil && in.Handlers[kind].Exits != nil
}

// after returns a CPU's stretches, and the index of the first that ends after a time.
func after(byCPU stretchesByCPU, cpu int, ts int64) (*chunked.List[handlerStretch], int) {
	if cpu < 0 {
		return new(chunked.List[handlerStretch]), 0
	}
	all := &byCPU[cpu]
	return all, sort.Search(all.Len(), func(i int) bool { return all.At(i).stop > ts })
}

func (in *Interrupts) name(s *handlerStretch) string {
	return in.Handlers[s.kind].Name(in.source.trace.Event(int(s.entry)))
}

// cut yields the parts of a stretch on a CPU that overlap [from, to): its own, and the interrupts in it.
func (in *Interrupts) cut(whole Stretch, from, to int64, yield func(Stretch) bool) bool {
	offer := func(part Stretch) bool {
		return part.Start >= part.Stop || part.Stop <= from || part.Start >= to || yield(part)
	}
	all, i := after(*in.Nested.Get(), whole.CPU, max(from, whole.Start))
	own := whole
	if i > 0 {
		own.Start = max(own.Start, all.At(i-1).stop)
	}
	for ; i < all.Len() && all.At(i).start < whole.Stop && own.Start < to; i++ {
		s, handler := all.At(i), whole
		handler.State, handler.Name, handler.StartRow, handler.StopRow = Interrupted, in.name(s), int(s.entry), noRow
		handler.Start, handler.Stop = max(s.start, whole.Start), min(s.stop, whole.Stop)
		own.Stop = handler.Start
		if !offer(own) || !offer(handler) {
			return false
		}
		own.Start = handler.Stop
	}
	own.Stop = whole.Stop
	return offer(own)
}

// Time returns how much of a time on a CPU went to hard and to soft interrupts.
func (in *Interrupts) Time(cpu int, from, to int64) (hard, soft int64) {
	cursor := in.CursorAt(cpu, from)
	return cursor.Time(from, to)
}

// A Cursor is Interrupts.Time for times on one CPU that follow each other, without a search for each.
type Cursor struct {
	all  *chunked.List[handlerStretch]
	next int
}

// CursorAt returns a Cursor for the times from ts on.
func (in *Interrupts) CursorAt(cpu int, ts int64) Cursor {
	all, i := after(*in.Nested.Get(), cpu, ts)
	return Cursor{all, i}
}

// Time is Interrupts.Time.
func (c *Cursor) Time(from, to int64) (hard, soft int64) {
	for c.next < c.all.Len() && c.all.At(c.next).stop <= from {
		c.next++
	}
	for i := c.next; i < c.all.Len() && c.all.At(i).start < to; i++ {
		s := c.all.At(i)
		overlap := min(s.stop, to) - max(s.start, from)
		if s.kind == Soft {
			soft += overlap
		} else {
			hard += overlap
		}
	}
	return hard, soft
}

// around returns the stretch that an event happened in. Where times are too coarse
// to tell, one that ends as the event happens counts only if the event is known to be in some interrupt.
func around(byCPU stretchesByCPU, e model.Event, interrupted bool) (*handlerStretch, bool) {
	all, i := after(byCPU, e.CPU(), e.Time())
	if i < all.Len() && all.At(i).start <= e.Time() && int(all.At(i).entry) < e.Row() {
		return all.At(i), true
	}
	if interrupted && i > 0 && all.At(i-1).stop == e.Time() {
		return all.At(i - 1), true
	}
	return nil, false
}
