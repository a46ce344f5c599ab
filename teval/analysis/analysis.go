// Package analysis turns a trace into tables of intervals, and explains them.
//
// Every question has one shape. A built-in table, or a Pair of events, yields
// instances: a start, a stop, a thread and a CPU. A Query filters them and
// groups them by keys; its Result gives their statistics, lists them, and
// picks those to explain.
package analysis

import (
	"context"
	"slices"

	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/scan"
	"tracetui/teval/tables"
)

// An Analyzer answers queries on one trace. It keeps recent work, and is safe for concurrent use.
type Analyzer struct {
	source    *tables.Source
	diagnoser *account.Diagnoser
}

// New returns an Analyzer. It does little until it is asked something.
func New(trace *model.Trace) *Analyzer {
	source := tables.New(trace)
	return &Analyzer{source, &account.Diagnoser{Source: source}}
}

// Trace returns the trace that is analysed.
func (a *Analyzer) Trace() *model.Trace { return a.source.Trace }

// Prepare builds all that lanes, wakers, causes and counters read. They build it themselves otherwise, but that cannot be cancelled.
func (a *Analyzer) Prepare(ctx context.Context) error {
	return scan.Run(ctx, a.Trace(), slices.Concat(a.source.Schedule.OriginNeeds(), a.source.Calls.LaneNeeds())...)
}

// Forget drops the tables that are kept, to free their memory. They are built again when they are asked for.
func (a *Analyzer) Forget() { a.source.Forget() }

// A Table describes a built-in table.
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

// Catalog lists the built-in tables, with no regard to a trace.
func Catalog() []Table { return convertAll(tables.Catalog(), tableOf) }

// Tables lists the built-in tables, those that the trace cannot support included.
func (a *Analyzer) Tables() []Table { return convertAll(a.source.Tables(), tableOf) }

func tableOf(t tables.Table) Table { return Table(t) }

// ErrUnsupported is wrapped by the error for a table whose events the trace lacks.
var ErrUnsupported = tables.ErrUnsupported

// convertAll takes a list between this package and those under it. Its structs repeat theirs, so that go doc shows their fields.
func convertAll[From, To any](list []From, convert func(From) To) (converted []To) {
	for _, element := range list {
		converted = append(converted, convert(element))
	}
	return converted
}
