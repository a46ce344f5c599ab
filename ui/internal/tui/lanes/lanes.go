// Package lanes is the rows of a timeline: which there are, what each holds at a time, and how it is drawn at any zoom.
package lanes

import (
	"math"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/ui/internal/view"
)

// A Kind says what a lane shows.
type Kind uint8

// The kinds of lanes.
const (
	OfThread Kind = iota
	OfCPU
	OfCalls
	OfBoosts
	OfValues
	// OfHeading is a row of text above the lanes of a graph or of a process.
	OfHeading
)

// A Lane is one row of a timeline. It keeps what drawing it has cost, for every timeline that shows it.
type Lane struct {
	Kind  Kind
	Track *Track
	// Stretches is nil for values and for a heading.
	Stretches kernel.Lane
	Gaps      []int64 // when its CPU lost events
	// Series is the one of its track's plot that a lane of values shows. That is drawn in Bands rows, of which Band 0 is the lowest.
	Series, Band, Bands int

	Pyramid *Pyramid
	raster  *Raster
	// From quietFrom to quietTo it is known to have nothing.
	quietFrom, quietTo int64
}

// Values returns the series of a lane of values, and otherwise nil.
func (l *Lane) Values() *view.Series {
	if l.Kind != OfValues {
		return nil
	}
	return l.Track.Plot.Series[l.Series]
}

// HasSomething reports whether a lane shows more than sleep, idleness or ignorance between two times.
func (l *Lane) HasSomething(from, to int64) bool {
	if values := l.Values(); values != nil {
		return values.ReadingAt(l.Track.Plot.session.Trace, to) >= 0
	}
	if l.Stretches == nil || from >= l.quietFrom && to <= l.quietTo {
		return false
	}
	quietFrom, quietTo := from, to
	for s := range l.Stretches(from-1, to) {
		quietFrom, quietTo = min(quietFrom, s.Start+1), max(quietTo, s.Stop)
		switch s.State {
		case kernel.Running, kernel.Interrupted, kernel.Runnable, kernel.Preempted, kernel.Blocked:
			return true
		}
	}
	l.quietFrom, l.quietTo = quietFrom, quietTo
	return false
}

// FromStretches makes a lane of stretches that are in order.
func FromStretches(stretches []kernel.Stretch) kernel.Lane {
	return kernel.LaneOf(stretches, func(s kernel.Stretch) kernel.Stretch { return s })
}

// At returns the stretch that holds at a time.
func (l *Lane) At(ts int64) (kernel.Stretch, bool) {
	if l.Stretches == nil {
		return kernel.Stretch{}, false
	}
	for s := range l.Stretches(ts, ts+1) {
		return s, true
	}
	if l.Kind == OfCalls {
		// An instant holds only at its own time.
		for s := range l.Stretches(ts-1, ts+1) {
			if s.Start == ts {
				return s, true
			}
		}
	}
	return kernel.Stretch{}, false
}

// ChangeAfter returns the first time after ts at which something starts or stops.
func (l *Lane) ChangeAfter(trace *model.Trace, ts int64) (int64, bool) {
	if values := l.Values(); values != nil {
		if i := values.ReadingAt(trace, ts) + 1; i < len(values.Rows) {
			return values.Time(trace, i), true
		}
	}
	if l.Stretches == nil {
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
	if values := l.Values(); values != nil {
		if i := values.ReadingAt(trace, ts-1); i >= 0 {
			return values.Time(trace, i), true
		}
	}
	if l.Stretches == nil {
		return 0, false
	}
	for reach := int64(1); !found && reach > 0 && reach/2 <= ts-start; reach *= 2 {
		for s := range l.Stretches(ts-reach, ts) {
			at, found = s.Start, true
		}
	}
	return at, found
}

// RasterAt returns nil while the lane needs a pyramid that it does not have.
func (l *Lane) RasterAt(s Scale) *Raster {
	if l.raster == nil || l.raster.Scale != s {
		l.raster = rasterize(l.Stretches, l.Pyramid, s)
	}
	return l.raster
}
