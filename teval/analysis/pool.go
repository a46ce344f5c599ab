package analysis

import (
	"context"
	"errors"
	"slices"

	"tracetui/teval/query"
)

// A Pool answers one query on many traces, as if their instances were of one. Its percentiles are exact.
// It keeps eight bytes an instance and nothing of a trace, which can be let go once it has been added.
// The zero value is empty and ready to use.
type Pool struct {
	inner  query.Pool
	having string
}

// Add runs a query on a trace, adds its rows, and returns that trace's own result. If it fails the pool is unchanged.
// Each call takes the same query, but for its Window and its TraceName. Pids differ from run to run,
// so the table's own keys go without them.
func (p *Pool) Add(ctx context.Context, a *Analyzer, q Query) (*Result, error) {
	if len(q.By) == 0 {
		_, scope, err := a.scope(ctx, q)
		if err != nil {
			return nil, err
		}
		q.By = query.ComparableKeys(scope.Set.By)
	}
	p.having, q.Having = q.Having, ""
	r, err := a.Run(ctx, q)
	if err != nil {
		return nil, err
	}
	return r, p.inner.Add(r.inner)
}

// Stats returns a row for each tuple of keys, not yet sorted. An error is the fault of Query.Having, which tests these rows.
func (p *Pool) Stats() (Sheet, error) {
	rows, _, err := p.inner.Stats(p.having)
	return sheetOf(rows), err
}

// AllValues returns the values of the instances of those rows, in a new slice.
func (p *Pool) AllValues() ([]int64, error) {
	if !p.inner.HasStatistics() {
		return nil, errors.New("this table has no statistics of its own, so a pool keeps no values: name one, such as --value duration")
	}
	_, values, err := p.inner.Stats(p.having)
	return slices.Concat(values...), err
}

// Value is what the statistics are of.
func (p *Pool) Value() Column { return columnOf(p.inner.Value()) }

// TimeBuckets is that of a [Result].
func (p *Pool) TimeBuckets() (column int, width int64) { return p.inner.TimeBuckets() }
