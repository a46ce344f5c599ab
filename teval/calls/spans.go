package calls

import (
	"context"
	"fmt"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/scan"
)

func (c *Calls) spanAnnotations() *annotations {
	return c.annotations(store.SliceBegin, store.SliceEnd, store.Slice, store.AsyncBegin, store.AsyncEnd, store.Instant)
}

// SpanEvents returns the types that start spans and those that stop them. If they are alike, each of their events is a whole span.
func (c *Calls) SpanEvents() (starts, stops []*model.Type, alike bool) {
	starts = c.annotations(store.SliceBegin, store.Slice, store.AsyncBegin).types
	stops = c.annotations(store.SliceEnd, store.Slice, store.AsyncEnd).types
	return starts, stops, len(starts) == len(c.withRoles(store.Slice))
}

func (c *Calls) findSpan() bool {
	starts := c.annotations(store.SliceBegin, store.Slice, store.AsyncBegin)
	for e := range c.trace.EventsOf(starts.types, 0, c.trace.Len()) {
		if role := starts.of(e).role; role == store.SliceBegin || role == store.Slice || role == store.AsyncBegin {
			return true
		}
	}
	return false
}

// Track returns the track that an event's marker names, or "".
func (c *Calls) Track(e model.Event) string {
	text, _ := e.Type().Field("buf").Text(e)
	return parseMarker(text).key.track
}

// A spanReader grows a forest from a program's annotations.
type spanReader struct {
	*grower
	*annotations
	inOrder, nested *teval.Pairer[asyncKey, int32]
	misread         int
	firstMisread    model.Event
}

func (c *Calls) startSpans() (*Forest, scan.Consumer) {
	annotations := c.spanAnnotations()
	r := &spanReader{
		grower:      newGrower(c.trace, annotations.types),
		annotations: annotations,
		inOrder:     teval.NewPairer[asyncKey, int32](teval.FIFO),
		nested:      teval.NewPairer[asyncKey, int32](teval.Nested),
	}
	return r.Forest, scan.Consumer{Types: r.types, Step: r.step, Gap: r.gap, Finish: r.finish}
}

func (r *spanReader) step(e model.Event) {
	a := r.of(e)
	if a.misread {
		if r.misread == 0 {
			r.firstMisread = e
		}
		r.misread++
	}
	switch a.role {
	case store.SliceBegin:
		r.enter(e, a.name, anyLevel)
	case store.SliceEnd:
		if !r.leave(e, "", anyLevel, noDuration) {
			r.neverStarted(e, "")
		}
	case store.Slice:
		r.wholeSpan(e, a)
	case store.AsyncBegin:
		c := r.begunAt(e, a.name)
		c.kind = apart
		r.pairerOf(a).Start(a.key, e.Time(), r.add(c, None))
	case store.AsyncEnd:
		r.finishAsync(e, a)
	case store.Instant:
		c := r.begunAt(e, a.name)
		c.kind, c.StopRow = instant, c.StartRow
		r.add(c, None)
	}
}

func (r *spanReader) pairerOf(a annotation) *teval.Pairer[asyncKey, int32] {
	if a.nests {
		return r.nested
	}
	return r.inOrder
}

func (r *spanReader) finishAsync(e model.Event, a annotation) {
	pairer := r.pairerOf(a)
	_, id, open := pairer.Peek(a.key)
	if !open {
		r.neverStarted(e, a.name)
		return
	}
	pairer.Cancel(a.key)
	c := r.Call(id)
	c.Stop, c.StopRow = e.Time(), int32(e.Row())
	r.complete(id)
}

func (r *spanReader) wholeSpan(e model.Event, a annotation) {
	if a.duration < 0 || a.duration > store.MaxTime-e.Time() {
		r.Counts.Backwards++
		return
	}
	r.addClosed(e, a.name, e.Time(), e.Time()+a.duration)
}

func (r *spanReader) gap(gap model.Gap) {
	r.lose(gap)
	r.inOrder.Drop(nil)
	r.nested.Drop(nil)
}

func (r *spanReader) finish(context.Context) error {
	for _, pairer := range []*teval.Pairer[asyncKey, int32]{r.inOrder, r.nested} {
		r.Counts.Dropped += pairer.Counts().Dropped
		for _, open := range pairer.Unfinished(r.trace.Info().End) {
			r.neverStopped(open.Value, open.Stop)
		}
	}
	r.endOfTrace()
	if r.misread > 0 {
		const shownRunes = 60
		clock := units.Clock{Ticks: r.trace.Info().Ticks}
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s not understood, for a missing field or a value that is no number; the first is %.*q, at %s",
			units.Plural(r.misread, "marker"), shownRunes, r.buf.Text(r.firstMisread), clock.Time(r.firstMisread.Time())))
	}
	return nil
}
