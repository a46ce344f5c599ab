package analysis

import (
	"strings"

	"tracetui/teval"
	"tracetui/teval/query"
	"tracetui/teval/tables"
)

// A Window is a range of time that includes both its ends.
type Window struct{ From, To int64 }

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

func (q Query) inner() query.Query {
	return query.Query{
		Table: q.Table, Pair: (*query.Pair)(q.Pair), Event: q.Event, If: q.If, Value: q.Value,
		By: q.By, Filter: q.Filter, Window: (*query.Window)(q.Window), Unpaired: q.Unpaired, Inline: q.Inline,
		Having: q.Having, Within: q.Within, WithinIf: q.WithinIf,
	}
}

func queryOf(q query.Query) Query {
	return Query{
		Table: q.Table, Pair: (*Pair)(q.Pair), Event: q.Event, If: q.If, Value: q.Value,
		By: q.By, Filter: q.Filter, Window: (*Window)(q.Window), Unpaired: q.Unpaired, Inline: q.Inline,
		Having: q.Having, Within: q.Within, WithinIf: q.WithinIf,
	}
}

// Needs returns the only events that the statistics of a query depend on, for
// readers.Options.Needed. It returns nil if they may depend on any.
func (q Query) Needs() []string {
	// A time such as +300ms counts from the first event of any kind.
	if q.Value != "" || q.Within != "" || strings.Contains(q.Having, "+") {
		return nil
	}
	return tables.Needs(q.inner())
}
