package analysis

import (
	"context"
	"errors"
	"fmt"

	"tracetui/teval/query"
)

// A Comparison is one query answered on two traces, with rows joined by their keys.
type Comparison struct {
	New, Base *Result
	// Rows gives, for each id of Sheet, the row in New and the row in Base, or -1 where one has none.
	Rows [][2]int
}

// Compare runs a query here and on a baseline. Pids differ from run to run, so
// pid and tgid are left out of the keys. A window is taken to be as far into the baseline as it is into this trace.
// Having tests the columns of the comparison, such as p99_change_percent.
func (a *Analyzer) Compare(ctx context.Context, baseline *Analyzer, q Query) (*Comparison, error) {
	if a.source.Clock != baseline.source.Clock {
		return nil, errors.New("one trace's clock counts time and the other's ticks, so they cannot be compared")
	}
	_, scope, err := a.scope(ctx, q)
	if err != nil {
		return nil, err
	}
	if len(q.By) == 0 {
		q.By = scope.Set.By
	}
	q.By = query.ComparableKeys(q.By)
	having := q.Having
	q.Having = ""
	now, err := a.Run(ctx, q)
	if err != nil {
		return nil, err
	}
	q.Window = (*Window)(q.inner().Window.Shifted(a.Trace(), baseline.Trace()))
	base, err := baseline.Run(ctx, q)
	if err != nil {
		return nil, fmt.Errorf("baseline: %w", err)
	}
	if _, width := now.TimeBuckets(); width > 0 {
		now.Notes = append(now.Notes, "buckets of time are on each trace's own clock, so only those of the same moment are compared")
	}
	joined := query.Compare(now.inner, base.inner)
	if err := joined.Keep(having); err != nil {
		return nil, err
	}
	return &Comparison{New: now, Base: base, Rows: joined.Rows}, nil
}

func (c *Comparison) inner() *query.Comparison {
	return &query.Comparison{New: c.New.inner, Base: c.Base.inner, Rows: c.Rows}
}

// Sheet gives each statistic three columns, as in max, base_max and max_change_percent. It is not yet sorted.
func (c *Comparison) Sheet() Sheet { return sheetOf(c.inner().Sheet()) }

// Breaches names the rows, found in both traces, in which a statistic grew by more than a limit such as "p99=20%".
func (c *Comparison) Breaches(limit string) ([]string, error) {
	return c.inner().Breaches(limit, c.New.Table.Name)
}
