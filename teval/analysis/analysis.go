// Package analysis turns a trace into tables of intervals, and explains them.
//
// Every question has one shape. A built-in table, or a Pair of events, yields
// instances: a start, a stop, a thread and a CPU. A Query filters them and
// groups them by keys; its Result gives their statistics, lists them, and
// picks those to explain.
//
// The types are declared in the packages that do the work, where go doc shows their fields and methods.
package analysis

import (
	"context"

	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/tables"
)

type (
	// A Query asks for instances, grouped by keys.
	Query = query.Query
	// A Pair defines a table by two events.
	Pair = query.Pair
	// A Window is a range of time that includes both its ends.
	Window = query.Window
	// A Result is the answer to a Query.
	Result = query.Result
	// An Instance is one interval of a table, or any interval of a thread's or a CPU's time.
	Instance = query.Subject
	// A Comparison is one query answered on two traces, with rows joined by their keys.
	Comparison = query.Comparison
	// An Explanation splits an instance into parts that add up to it exactly.
	Explanation = account.Explanation
	// A Path is an instance with each sleep replaced by what its waker did meanwhile.
	Path = account.Path
	// A Lane yields the stretches of a thread, a CPU or some calls between two times.
	Lane = kernel.Lane
)

// ErrUnsupported is wrapped by the error for a table whose events the trace lacks.
var ErrUnsupported = tables.ErrUnsupported

// An Analyzer answers queries on one trace. It keeps recent work, and is safe for concurrent use.
type Analyzer struct{ engine *account.Walker }

// New returns an Analyzer. It does little until it is asked something.
func New(trace *model.Trace) *Analyzer {
	return &Analyzer{account.New(tables.New(trace))}
}

// Run answers a query. An error is the query's fault, unless it wraps ErrUnsupported or ctx's error.
func (a *Analyzer) Run(ctx context.Context, q Query) (*Result, error) { return a.engine.Run(ctx, q) }

// Compare runs a query here and on a baseline, by keys that last from one run to the next.
func (a *Analyzer) Compare(ctx context.Context, baseline *Analyzer, q Query) (*Comparison, error) {
	return a.engine.Compare(ctx, baseline.engine.Source, q)
}

// Explain says where an instance's time went.
func (a *Analyzer) Explain(ctx context.Context, in Instance) (*Explanation, error) {
	return a.engine.Explain(ctx, in)
}

// Path follows an instance's sleeps through their wakers.
func (a *Analyzer) Path(ctx context.Context, in Instance) (*Path, error) {
	return a.engine.Path(ctx, in)
}

// Prepare builds all that lanes read. They build it themselves otherwise, but that cannot be cancelled.
func (a *Analyzer) Prepare(ctx context.Context) error { return a.engine.Prepare(ctx) }

// ThreadLane gives a thread's states, which tile its life.
func (a *Analyzer) ThreadLane(thread model.Thread) Lane { return a.engine.Schedule.ThreadLane(thread) }

// CPULane gives the threads, interrupts and idle times of a CPU, which tile the trace.
func (a *Analyzer) CPULane(cpu int) Lane { return a.engine.Schedule.CPULane(cpu) }

// CallLanes gives a thread's spans and then its function calls, a lane for each depth.
func (a *Analyzer) CallLanes(thread model.Thread) []Lane { return a.engine.Calls.Lanes(thread) }
