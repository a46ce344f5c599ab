// Package query is what all tables share: instances, their keys, grouping them into rows, and comparing the results.
// It does not know how any table's instances are made.
package query

import (
	"math"

	"tracetui/model"
	"tracetui/teval"
)

// A Query is analysis.Query, which documents its fields.
type Query struct {
	Table            string
	Pair             *Pair
	Event, If, Value string
	By               []string
	Filter, Having   string
	Within, WithinIf string
	Window           *Window
	Unpaired, Inline bool
}

// A Pair is analysis.Pair, which documents its fields.
type Pair struct {
	Start, Stop     string
	Keys            []string
	StartIf, StopIf string
	Policy          teval.Policy
	Thread          string
}

// A Window is a range of time that includes both its ends.
type Window struct{ From, To int64 }

// Always is the window that holds every time.
var Always = Window{math.MinInt64, math.MaxInt64}

// Holds reports whether a time is in the window.
func (w Window) Holds(ts int64) bool { return ts >= w.From && ts <= w.To }

// Clip returns the part of an interval that lies in the window.
func (w Window) Clip(start, stop int64) (int64, int64) {
	start = min(max(start, w.From), w.To)
	return start, max(min(stop, w.To), start)
}

// Span returns the query's window, which is Always if it has none.
func (q Query) Span() Window {
	if q.Window == nil {
		return Always
	}
	return *q.Window
}

// A Subject is an instance with all that it takes to show or explain it apart from its table.
// It is analysis.Instance, which documents its fields.
type Subject struct {
	Start, Stop       int64
	Value             int64
	Thread            model.Thread
	CPU               int
	OfCPU             bool
	StartRow, StopRow int
	Name              string
	Aside             string
}
