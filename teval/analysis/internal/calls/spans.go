package calls

import (
	"context"
	"slices"

	"tracetui/internal/scan"
	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/teval"
)

// hawkSpan is the class that every HawkTracer span descends from.
const hawkSpan = "HT_CallstackBaseEvent"

// SpanEvents returns the types that tell of spans: those that mark one end, and those that are a whole span.
func (c *Calls) SpanEvents() (markers, whole []*model.Type) {
	return scan.Types(c.trace, "print"), scan.Types(c.trace, hawkSpan)
}

func (c *Calls) findSpan() bool {
	markers, whole := c.SpanEvents()
	buf := scan.FieldOf(markers, "buf")
	for e := range c.trace.EventsOf(markers, 0, c.trace.Len()) {
		if phase := parseMarker(buf.Text(e)).phase; phase == 'B' || phase == 'S' {
			return true
		}
	}
	return whole != nil
}

// A spanReader grows a forest from markers and from HawkTracer's spans.
type spanReader struct {
	*grower
	markers              scan.TypeSet
	buf, label, duration scan.Field
	async                *teval.Pairer[marker, int32]
}

func (c *Calls) startSpans() (*Forest, scan.Consumer) {
	markers, whole := c.SpanEvents()
	r := &spanReader{
		grower:   newGrower(c.trace),
		markers:  scan.SetOf(markers),
		buf:      scan.FieldOf(markers, "buf"),
		label:    scan.FieldOf(whole, "label"),
		duration: scan.FieldOf(whole, "duration"),
		async:    teval.NewPairer[marker, int32](teval.FIFO),
	}
	return r.Forest, scan.Consumer{Types: slices.Concat(markers, whole), Step: r.step, Gap: r.gap, Finish: r.finish}
}

func (r *spanReader) step(e model.Event) {
	if !r.markers.Has(e) {
		r.wholeSpan(e)
		return
	}
	m := parseMarker(r.buf.Text(e))
	key := marker{pid: m.pid, name: m.name, extra: m.extra}
	switch m.phase {
	case 'B':
		r.enter(e, m.name, anyLevel)
	case 'E':
		r.leave(e, "", anyLevel, -1)
	case 'S':
		c := begunAt(e, e.Thread(), m.name)
		c.apart = true
		r.async.Start(key, e.Time(), r.add(c, None))
	case 'F':
		r.finishAsync(e, key)
	}
}

func (r *spanReader) finishAsync(e model.Event, key marker) {
	_, id, open := r.async.Peek(key)
	if !open {
		r.neverStarted(e, key.name)
		return
	}
	r.async.Cancel(key)
	c := r.Call(id)
	c.Stop, c.StopRow = e.Time(), int32(e.Row())
	r.complete(id)
}

func (r *spanReader) wholeSpan(e model.Event) {
	duration, _ := r.duration.Int(e)
	if duration < 0 || duration > store.MaxTime-e.Time() {
		r.Counts.Backwards++
		return
	}
	name := r.label.Text(e)
	if r.label.Of(e) == nil {
		name = e.Type().Name()
	}
	r.addClosed(e, name, e.Time(), e.Time()+duration)
}

func (r *spanReader) gap(gap model.Gap) {
	r.lose(gap)
	r.async.Drop(nil)
}

func (r *spanReader) finish(context.Context) error {
	r.Counts.Dropped += r.async.Counts().Dropped
	for _, open := range r.async.Unfinished(r.trace.Info().End) {
		r.neverStopped(open.Value, open.Stop)
	}
	r.endOfTrace()
	return nil
}
