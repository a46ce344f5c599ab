package store

import (
	"math"
	"slices"
)

// A Window is one of the overlapping parts in which a file that does not fit in memory is gone through.
type Window struct {
	// From and To bound the time of which all events are loaded.
	From, To int64
	// OwnFrom and OwnTo lie between those. Every moment of the file is one window's own, and whatever ends in it is that window's.
	OwnFrom, OwnTo int64
	// Start is the time of the file's first event, if an earlier window had it.
	Start int64
	// Events are the few from before From that began something which is still going on, and Gaps all the losses before From.
	Events []CarriedEvent
	Gaps   []Gap
}

// WholeFile is the window of a trace that is loaded at once.
var WholeFile = Window{From: math.MinInt64, To: math.MaxInt64, OwnFrom: math.MinInt64, OwnTo: math.MaxInt64, Start: math.MaxInt64}

// Owns reports whether what ends at a time is this window's.
func (w *Window) Owns(ts int64) bool { return ts >= w.OwnFrom && ts <= w.OwnTo }

// IsLast reports whether no window follows.
func (w *Window) IsLast() bool { return w.OwnTo == math.MaxInt64 }

// IsPart reports whether the file has other windows.
func (w *Window) IsPart() bool { return w.OwnFrom != math.MinInt64 || !w.IsLast() }

// A CarriedEvent is a copy of an event. Each load of a file gives its types and streams the same ids.
type CarriedEvent struct {
	Time    int64
	Stream  StreamID
	Type    TypeID
	PID     int32
	Payload []byte
}

// MarkedLosses returns the gaps of all the file up to the end of the window that is being loaded, and that window, or nil.
func (b *Builder) MarkedLosses() ([]Gap, *Window) {
	w := b.options.Window
	if w == nil {
		return nil, nil
	}
	return slices.Concat(w.Gaps, b.gaps), w
}

// addCarried puts a window's carried events before all others.
func (b *Builder) addCarried(w *Window) {
	b.from = math.MinInt64
	writer := b.NewWriter()
	for i, e := range w.Events {
		writer.Section(int64(i - len(w.Events)))
		writer.Add(e.Time, e.Stream, e.Type, e.PID, e.Payload)
	}
	b.gaps = append(b.gaps, w.Gaps...)
}

// reachOut has what was there from the file's start begin then, and what is unfinished end in a later window's time.
func (s *Store) reachOut() {
	s.Start = min(s.Start, s.Window.Start)
	if !s.Window.IsLast() {
		s.End = max(s.End, s.Window.OwnTo+1)
	}
}
