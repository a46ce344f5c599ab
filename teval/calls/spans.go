package calls

import (
	"context"
	"fmt"
	"maps"
	"slices"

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

// HasTracks reports whether any span may be on a track.
func (c *Calls) HasTracks() bool {
	return slices.ContainsFunc(c.spanAnnotations().types, func(t *model.Type) bool { return t.Role() == store.NoRole || t.Field(trackField) != nil })
}

const trackField = store.RolePrefix + "track"

// Track returns the track that an event or its marker names, or "".
func (c *Calls) Track(e model.Event) string {
	if track, named := e.Type().Field(trackField).Text(e); named {
		return track
	}
	text, _ := e.Type().Field("buf").Text(e)
	return parseMarker(text).key.track
}

// A spanReader grows a forest from a program's annotations.
type spanReader struct {
	*forestBuilder
	*annotations
	inOrder *teval.Pairer[asyncKey, int32]
	// nested has the open async spans of each key that nests, the outermost first.
	nested map[asyncKey][]openCall
	// waiting has the ends of the latest time that are in doubt.
	waiting      []spanEnd
	misread      int
	firstMisread model.Event
}

func (c *Calls) startSpans() (*Forest, scan.Consumer) {
	annotations := c.spanAnnotations()
	r := &spanReader{
		forestBuilder: newForestBuilder(c.trace, annotations.types),
		annotations:   annotations,
		inOrder:       teval.NewPairer[asyncKey, int32](teval.FIFO),
		nested:        map[asyncKey][]openCall{},
	}
	return r.Forest, scan.Consumer{Types: r.types, Step: r.step, Gap: r.gap, Finish: r.finish}
}

func (r *spanReader) step(e model.Event) {
	if len(r.waiting) > 0 && r.waiting[0].Time() != e.Time() {
		r.settleEnds()
	}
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
		r.takeEnd(spanEnd{e, a})
	case store.Slice:
		r.wholeSpan(e, a)
	case store.AsyncBegin:
		r.beginAsync(e, a)
	case store.AsyncEnd:
		r.endAsync(e, a)
	case store.Instant:
		c := r.begunAt(e, a.name)
		c.kind, c.StopRow = instant, c.StartRow
		r.add(c, None)
	}
}

func (r *spanReader) beginAsync(e model.Event, a annotation) {
	c := r.begunAt(e, a.name)
	c.kind = async
	if !a.nests {
		r.inOrder.Start(a.key, e.Time(), r.add(c, None))
		return
	}
	open := r.nested[a.key]
	if len(open) == MaxDepth {
		r.TooDeep++
		r.abandon(open, e.Time())
		open = nil
	}
	if len(open) > 0 {
		c.track = r.trackOf(r.Call(open[0].id))
	}
	r.nested[a.key] = append(open, openCall{id: r.add(c, None)})
}

func (r *spanReader) endAsync(e model.Event, a annotation) {
	if a.nests {
		r.takeEnd(spanEnd{e, a})
		return
	}
	_, id, isOpen := r.inOrder.Peek(a.key)
	if !isOpen {
		r.neverStarted(e, a.name)
		return
	}
	r.inOrder.Cancel(a.key)
	r.stop(id, e)
}

func (r *spanReader) stop(id int32, e model.Event) {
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
	r.settleEnds()
	r.dropAtGap(gap)
	r.inOrder.Drop(nil)
	maps.DeleteFunc(r.nested, func(_ asyncKey, open []openCall) bool { return r.dropsAtGap(gap, open) })
}

func (r *spanReader) finish(context.Context) error {
	r.settleEnds()
	end := r.trace.Info().End
	r.Counts.Dropped += r.inOrder.Counts().Dropped
	for _, open := range r.inOrder.Unfinished(end) {
		r.neverStopped(open.Value, open.Stop)
	}
	for _, open := range slices.SortedFunc(maps.Values(r.nested), func(x, y []openCall) int { return int(x[0].id - y[0].id) }) {
		r.abandon(open, end)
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
