package query

import (
	"context"
	"slices"

	"tracetui/teval/analysis/internal/sheet"
)

// A Summary is a table in a line.
type Summary struct {
	Count int
	// P99 and Max are over all instances, and empty for a table without statistics.
	P99, Max sheet.Cell
	// Worst names the row with the longest instance, or with most of the table's main measure.
	Worst string
}

// Summarize sums up the instances in a window, which may be nil. Where it can, it does so without grouping them.
func Summarize(ctx context.Context, scope Scope, window *Window) (Summary, error) {
	set := scope.Set
	switch {
	case set.Main == "":
		return summarizeValues(ctx, scope, scope.window(window))
	case set.Tally != nil && scope.window(window) == Always:
		count, leader := set.Tally(ctx)
		return Summary{Count: count, Worst: leader}, context.Cause(ctx)
	}
	return summarizeRows(ctx, scope, window)
}

func summarizeValues(ctx context.Context, scope Scope, window Window) (Summary, error) {
	const p99 = 990
	list := scope.Set.Whole
	top := greatestValues{wanted: list.Count - rankOf(p99, list.Count) + 1}
	count, found := 0, noExtremes
	list.EachBatch(ctx, 0, list.Count, func(first int, batch []Instance) {
		for i := range batch {
			if in := &batch[i]; window.Holds(in.Start) {
				count++
				found.offerWorst(in.Value, in.Stop, int32(first+i))
				top.offer(in.Value)
			}
		}
	})
	if count == 0 || ctx.Err() != nil {
		return Summary{}, context.Cause(ctx)
	}
	keys, err := scope.Keys(scope.Set.By)
	if err == nil {
		err = scope.buildIndexes(ctx, keys)
	}
	if err != nil {
		return Summary{}, err
	}
	return Summary{
		Count: count,
		P99:   sheet.NumberCell(top.nth(count - rankOf(p99, count) + 1)),
		Max:   sheet.NumberCell(found.greatest),
		Worst: nameOf(keys, list.At(int(found.worst))),
	}, nil
}

// greatestValues keeps the few greatest of many values, which is all that a high percentile depends on.
type greatestValues struct {
	wanted int
	values []int64
	// floor is the least that is kept, once there are as many as wanted.
	floor    int64
	hasFloor bool
}

func (g *greatestValues) offer(value int64) {
	if !g.hasFloor || value > g.floor {
		g.keep(value)
	}
}

func (g *greatestValues) keep(value int64) {
	g.values = append(g.values, value)
	if len(g.values) < 2*g.wanted {
		return
	}
	g.floor, g.hasFloor = g.nth(g.wanted), true
	g.values = slices.DeleteFunc(g.values, func(v int64) bool { return v <= g.floor })
	for len(g.values) < g.wanted {
		g.values = append(g.values, g.floor)
	}
}

func (g *greatestValues) nth(n int) int64 { return nthGreatest(g.values, n) }

// summarizeRows groups the instances, for the main measure alone.
func summarizeRows(ctx context.Context, scope Scope, window *Window) (Summary, error) {
	brief := *scope.Set
	brief.AddUp, brief.Details = nil, nil
	brief.Measures = slices.DeleteFunc(slices.Clone(brief.Measures), func(m Measure) bool { return m.Name != brief.Main })
	r, err := Run(ctx, Scope{Trace: scope.Trace, Set: &brief}, Query{Window: window})
	if err != nil || r.Count() == 0 {
		return Summary{}, err
	}
	order, err := r.Stats().Sort(ctx)
	if err != nil {
		return Summary{}, err
	}
	s := Summary{Count: r.Count(), Worst: r.RowName(int(order[0]))}
	if brief.Repeated {
		s.Count = 0
		for index := range r.list.Count {
			if r.groupOf[index] != leftOut && brief.Parent(index) < 0 {
				s.Count++
			}
		}
	}
	return s, nil
}
