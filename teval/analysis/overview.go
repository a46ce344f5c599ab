package analysis

import (
	"context"
	"sync"

	"tracetui/teval/query"
)

// A Summary is one table in a line.
type Summary struct {
	Table Table
	Count int
	// P99 and Max are over all instances, and empty for a table without statistics.
	P99, Max Cell
	// Worst names the row with the longest instance, or with most of the table's main measure.
	Worst string

	window *Window
}

// Summarize sums up a built-in table within a window, which may be nil. It keeps little in memory.
func (a *Analyzer) Summarize(ctx context.Context, table string, window *Window) (Summary, error) {
	q := Query{Table: table, Window: window}
	scope, err := a.source.Scope(ctx, q.inner())
	if err != nil {
		return Summary{}, err
	}
	return a.summarize(ctx, q, scope)
}

func (a *Analyzer) summarize(ctx context.Context, q Query, scope query.Scope) (Summary, error) {
	table, err := a.source.Describe(q.inner())
	if err != nil {
		return Summary{}, err
	}
	s, err := query.Summarize(ctx, scope, q.inner().Window)
	return Summary{Table: Table(table), Count: s.Count, P99: Cell(s.P99), Max: Cell(s.Max), Worst: s.Worst, window: q.Window}, err
}

// Survey sums up every table that the trace supports, in one pass over it, and returns them in the order of Tables.
// It also gives each to ready, which may be nil, as soon as it is done. Calls of ready never overlap.
func (a *Analyzer) Survey(ctx context.Context, window *Window, ready func(Summary)) ([]Summary, error) {
	var queries []query.Query
	for _, table := range a.Tables() {
		if table.Lacks == "" {
			queries = append(queries, Query{Table: table.Name, Window: window}.inner())
		}
	}
	var telling sync.Mutex
	summaries := make([]Summary, len(queries))
	err := a.source.BuildForSummaries(ctx, queries, a.diagnoser.Needs(), func(i int, scope query.Scope) (err error) {
		summaries[i], err = a.summarize(ctx, queryOf(queries[i]), scope)
		if err == nil && ready != nil {
			telling.Lock()
			defer telling.Unlock()
			ready(summaries[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return summaries, nil
}
