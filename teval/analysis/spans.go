package analysis

import (
	"context"

	"tracetui/internal/schedule"
	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/teval"
)

// hawkSpan is the class that every HawkTracer span descends from.
const hawkSpan = "HT_CallstackBaseEvent"

var spansTable = definition{
	name: "spans", measures: "marked regions",
	instance: "a trace_marker B/E or S/F pair, or a HawkTracer span",
	needs:    "trace_marker spans", incident: true,
	record:    []string{`trace-cmd record -e sched COMMAND    # which writes "B|PID|name" and "E" to trace_marker`},
	supported: func(a *Analyzer) bool { return a.types(hawkSpan) != nil || a.markers().spans },
	build: func(b *build) (*set, error) {
		types := b.types("print", hawkSpan)
		s := b.calls[1]().set(types, types)
		s.instant = b.types(hawkSpan) != nil
		return s, nil
	},
}

func (a *Analyzer) rebuildSpans() *callForest {
	f := a.newCallForest()
	a.addMarkerSpans(f)
	f.endOfTrace()

	spans := a.types(hawkSpan)
	label, duration := schedule.FieldOf(spans, "label"), schedule.FieldOf(spans, "duration")
	var closed []closedCall
	for e := range a.trace.EventsOf(spans, 0, a.trace.Len()) {
		d, _ := duration.Int(e)
		if d < 0 || d > store.MaxTime-e.Time() {
			f.counts.Backwards++
			continue
		}
		name, row := label.Text(e), int32(e.Row())
		if label.Of(e) == nil {
			name = e.Type().Name()
		}
		closed = append(closed, closedCall{instance{e.Time(), e.Time() + d, row, row, e.Thread(), 0}, name})
	}
	f.nestClosed(closed)
	return f
}

func (a *Analyzer) addMarkerSpans(f *callForest) {
	prints := a.types("print")
	buf, async := schedule.FieldOf(prints, "buf"), teval.NewPairer[marker, int32](teval.FIFO)
	schedule.Scan(context.Background(), a.trace, prints, func(e model.Event) {
		m := parseMarker(buf.Text(e))
		key := marker{pid: m.pid, name: m.name, extra: m.extra}
		switch m.phase {
		case 'B':
			f.enter(e, m.name, -1)
		case 'E':
			f.leave(e, "", -1, -1)
		case 'S':
			id := f.add(instance{e.Time(), e.Time(), int32(e.Row()), noRow, e.Thread(), 0}, m.name, -1, -1)
			f.calls[id].apart = true
			async.Start(key, e.Time(), id)
		case 'F':
			_, id, open := async.Peek(key)
			if !open {
				f.neverStarted(e, m.name)
				return
			}
			async.Cancel(key)
			f.calls[id].stop, f.calls[id].stopRow = e.Time(), int32(e.Row())
			f.finish(id)
		}
	}, func(gap model.Gap) {
		f.lose(gap)
		async.Drop(nil)
	})
	f.counts.Dropped += async.Counts().Dropped
	for _, open := range async.Unfinished(a.trace.Info().End) {
		f.calls[open.Value].stop = open.Stop
		f.unpaired.add(f.calls[open.Value].instance)
		f.counts.NeverStopped++
	}
}
