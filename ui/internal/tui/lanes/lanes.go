// Package lanes is the rows of a timeline: which there are, what each holds at a time, and how it is drawn at any zoom.
package lanes

import (
	"iter"
	"math"
	"sort"

	"tracetui/model"
	"tracetui/teval/analysis"
)

type Kind uint8

const (
	OfThread Kind = iota
	OfCPU
	OfCalls
	OfCounter
)

// A Lane is one row of a timeline. It keeps what drawing it has cost, for every timeline that shows it.
type Lane struct {
	Kind      Kind
	Track     *Track
	Stretches analysis.Lane
	Counter   *analysis.Counter
	Gaps      []int64 // when its CPU lost events

	Pyramid *Pyramid
	raster  *Raster
}

// FromStretches makes a lane of stretches that are in order.
func FromStretches(stretches []analysis.Stretch) analysis.Lane {
	return func(from, to int64) iter.Seq[analysis.Stretch] {
		return func(yield func(analysis.Stretch) bool) {
			for _, s := range stretches[sort.Search(len(stretches), func(i int) bool { return stretches[i].Stop > from }):] {
				if s.Start >= to || !yield(s) {
					return
				}
			}
		}
	}
}

// At returns the stretch that holds at a time.
func (l *Lane) At(ts int64) (analysis.Stretch, bool) {
	if l.Stretches != nil {
		for s := range l.Stretches(ts, ts+1) {
			return s, true
		}
	}
	return analysis.Stretch{}, false
}

// ChangeAfter returns the first time after ts at which something starts or stops.
func (l *Lane) ChangeAfter(trace *model.Trace, ts int64) (int64, bool) {
	if l.Counter != nil {
		if i := l.ReadingAt(trace, ts) + 1; i < len(l.Counter.Rows) {
			return trace.Event(int(l.Counter.Rows[i])).Time(), true
		}
		return 0, false
	}
	for s := range l.Stretches(ts, math.MaxInt64) {
		if s.Start > ts {
			return s.Start, true
		}
		return s.Stop, true
	}
	return 0, false
}

// ChangeBefore returns the last time before ts at which something starts, looking ever further back as far as start.
func (l *Lane) ChangeBefore(trace *model.Trace, ts, start int64) (at int64, found bool) {
	if l.Counter != nil {
		if i := l.ReadingAt(trace, ts-1); i >= 0 {
			return trace.Event(int(l.Counter.Rows[i])).Time(), true
		}
		return 0, false
	}
	for reach := int64(1); !found && reach > 0 && reach/2 <= ts-start; reach *= 2 {
		for s := range l.Stretches(ts-reach, ts) {
			at, found = s.Start, true
		}
	}
	return at, found
}

// ReadingAt returns the index of a counter's last value at or before a time, or -1.
func (l *Lane) ReadingAt(trace *model.Trace, ts int64) int {
	rows := l.Counter.Rows
	return sort.Search(len(rows), func(i int) bool { return trace.Event(int(rows[i])).Time() > ts }) - 1
}

// RasterAt returns nil while the lane needs a pyramid that it does not have.
func (l *Lane) RasterAt(s Scale) *Raster {
	if l.raster == nil || l.raster.Scale != s {
		l.raster = rasterize(l.Stretches, l.Pyramid, s)
	}
	return l.raster
}
