// Package query is what all tables share: instances, their keys, grouping them into rows, and comparing the results.
// It does not know how any table's instances are made, and is not promised to other programs.
package query

import (
	"math"

	"tracetui/model"
	"tracetui/teval"
)

// A Query asks for instances, grouped by keys.
type Query struct {
	// Table names a built-in table. It is ignored when there is a Pair.
	Table string
	Pair  *Pair
	// Event picks the events of profile or counts. For counts, If is a filter on events.
	// Value is an expression to take statistics of, in place of the duration; for counts it may name a marker counter.
	Event, If, Value string

	// By lists the keys, which may be expressions: nil for the table's own, "none" for a single row.
	By []string
	// Filter picks instances after pairing, so it never breaks a pair.
	Filter string
	// Window, if set, keeps the instances that start in it. Totals of states are clipped to it.
	Window *Window
	// Unpaired asks for the intervals that lack a start or a stop, instead of the whole ones.
	Unpaired bool
	// Inline gives stacks a frame for each function that the compiler inlined.
	Inline bool
	// Having keeps the rows whose columns pass a test, such as "count > 100", and only their instances.
	Having string
	// Within names a built-in table, and keeps the instances that start inside one of that table's in the same thread.
	// WithinIf is a filter on those.
	Within, WithinIf string
	// TraceName is the value of the key trace.
	TraceName string
	// Shift is added to the times that keys and filters see, which puts a baseline on the other trace's clock.
	Shift int64
}

// A Pair defines a table by two events. The same event at both ends measures its period.
type Pair struct {
	Start, Stop string
	// Keys are what the two must agree in: "pid", "pid=next_pid", or a regexp's
	// first group in a text field, "buf/begin (\d+)/=buf/end (\d+)/". An event
	// that a regexp does not match is passed over.
	Keys []string
	// StartIf and StopIf are filters on the events.
	StartIf, StopIf string
	Policy          teval.Policy
	// Thread names the field that holds the thread an instance belongs to. By
	// default that is a key that holds a pid, or else the stop's current thread.
	Thread string
}

// A Table describes a table.
type Table struct {
	Name       string
	Measures   string // in a few words
	Definition string // what one instance is
	// Lacks names the events that the trace would need for it; it is empty if the table can be built.
	Lacks string
	// Record holds the command lines that record those events.
	Record []string
	// TakesEvent is set if Query.Event picks its events. OfEvents is set if each instance is one event, so that Query.If and Query.Value apply.
	TakesEvent, OfEvents bool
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

// Bounds returns the query's window, which is Always if it has none.
func (q Query) Bounds() Window {
	if q.Window == nil {
		return Always
	}
	return *q.Window
}

// A Subject is an instance with all that it takes to show or explain it apart from its table,
// or else any interval of a thread's or a CPU's time.
type Subject struct {
	Start, Stop int64
	// Value is what its table takes statistics of: mostly Stop - Start.
	Value  int64
	Thread model.Thread
	CPU    int // -1 if unknown
	// OfCPU is set when it belongs to the CPU, and not to the thread.
	OfCPU bool
	// Overdue is set when it starts in a sleep, at the time that its thread should have been woken.
	Overdue bool
	// StartRow and StopRow are the events at its ends, or -1.
	StartRow, StopRow int
	// Name says what it is, for sentences. It may be empty.
	Name string
	// Aside is what its table has to say of any explanation of it. It may be empty.
	Aside string
}
