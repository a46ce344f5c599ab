package analysis

import (
	"context"
	"iter"

	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/query"
)

// A Result is the answer to a Query. Its rows are numbered from 0, as the ids of Stats.
type Result struct {
	// Query has its keys filled in.
	Query Query
	Table Table
	// Pairing counts what did and did not pair in the whole trace. It is nil for a table that pairs nothing.
	Pairing *teval.Counts
	// Notes says what a reader of the figures must know.
	Notes []string
	// Value is what the statistics are of: the duration, for most tables.
	Value Column
	// Analyzer is the one that answered.
	*Analyzer

	inner *query.Result
}

// An Instance is one interval of a table, or any stretch of a thread's or a CPU's time.
type Instance struct {
	Start, Stop int64
	// Value is what its table takes statistics of: mostly Stop - Start.
	Value  int64
	Thread model.Thread
	CPU    int // -1 if unknown
	// OfCPU is set when it belongs to the CPU, and not to the thread.
	OfCPU bool
	// StartRow and StopRow are the events at its ends, or -1.
	StartRow, StopRow int
	// Name says what it is, for sentences. It may be empty.
	Name string
	// Aside is what its table has to say of any explanation of it. It may be empty.
	Aside string
}

// A Stack is a call stack and the instances that have it.
type Stack struct {
	Frames []string // outermost first
	Weight int64    // their own time, or for a profile their periods
	Count  int
}

func (in Instance) inner() query.Subject { return query.Subject(in) }

func instanceOf(s query.Subject) Instance { return Instance(s) }

// Run answers a query. An error is the query's fault, unless it wraps ErrUnsupported or ctx's error.
func (a *Analyzer) Run(ctx context.Context, q Query) (*Result, error) {
	table, scope, err := a.scope(ctx, q)
	if err != nil {
		return nil, err
	}
	return a.answer(ctx, table, scope, q)
}

func (a *Analyzer) answer(ctx context.Context, table Table, scope query.Scope, q Query) (_ *Result, err error) {
	if scope.Inside, err = a.inside(ctx, q); err != nil {
		return nil, err
	}
	r, err := query.Run(ctx, scope, q.inner())
	if err != nil {
		return nil, err
	}
	q.By = r.Query.By
	return &Result{Query: q, Table: table, Pairing: r.Set.Pairing, Notes: r.Notes, Value: columnOf(r.ValueColumn()), Analyzer: a, inner: r}, nil
}

// HasStatistics is false for the tables that have only columns of their own, such as cputime and profile.
func (r *Result) HasStatistics() bool { return r.inner.HasStatistics() }

// Rows is the number of distinct tuples of keys. If a key is a bucket of time, some rows may have no instance.
func (r *Result) Rows() int { return r.inner.Rows() }

// Count is the number of instances selected.
func (r *Result) Count() int { return r.inner.Count() }

// KeyNames lists what the instances can be grouped by.
func (r *Result) KeyNames() []string { return r.inner.KeyNames() }

// Check reports what is wrong with a filter on these instances, if anything.
func (r *Result) Check(expression string) error {
	_, _, err := r.inner.Compile(expression)
	return err
}

// Stats returns a row for each tuple of keys, not yet sorted.
func (r *Result) Stats() Sheet { return sheetOf(r.inner.Stats()) }

// Values returns the values of a row's instances, in no order. The caller must not change them.
func (r *Result) Values(row int) []int64 { return r.inner.Values(row) }

// AllValues returns the values of all instances, in a new slice.
func (r *Result) AllValues() []int64 { return r.inner.AllValues() }

// RowFilter returns the expression that selects a row's instances.
func (r *Result) RowFilter(row int) string { return r.inner.RowFilter(row) }

// RowName says in a few words which row this is: "audio", "cpu 1", "26 virtio0".
func (r *Result) RowName(row int) string { return r.inner.RowName(row) }

// All yields the instances that were selected, without their names.
func (r *Result) All() iter.Seq[Instance] {
	return func(yield func(Instance) bool) {
		for subject := range r.inner.All() {
			if !yield(Instance(subject)) {
				return
			}
		}
	}
}

// Worst returns a row's instance of the greatest value, the earliest of several.
func (r *Result) Worst(row int) Instance { return Instance(r.inner.Worst(row)) }

// Rank returns the instance with the n-th greatest value, counting from 1.
func (r *Result) Rank(n int) (Instance, bool) {
	subject, found := r.inner.Rank(n)
	return Instance(subject), found
}

// Tail returns the instances at or above the 99th percentile, greatest first, and the median one.
func (r *Result) Tail() (tail []Instance, typical Instance) {
	subjects, median := r.inner.Tail()
	return convertAll(subjects, instanceOf), Instance(median)
}

// Instances returns a row for each instance, not yet sorted, and a function that gives the instance of a row's id.
func (r *Result) Instances() (Sheet, func(id int) Instance) {
	rows, subject := r.inner.Instances()
	return sheetOf(rows), func(id int) Instance { return Instance(subject(id)) }
}

// HasStacks reports whether the instances can have call stacks.
func (r *Result) HasStacks() bool { return r.inner.HasStacks() }

// Stacks sums the instances by call stack, for flame graphs. Those with no stack are under "[no stack]".
func (r *Result) Stacks() []Stack {
	return convertAll(r.inner.Stacks(), func(s query.Stack) Stack { return Stack(s) })
}
