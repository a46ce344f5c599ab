package tables

import (
	"context"
	"sync"

	"tracetui/teval/query"
	"tracetui/teval/scan"
)

// Summarize sums up a built-in table within a window, which may be nil. It keeps little in memory.
func (s *Source) Summarize(ctx context.Context, table string, window *query.Window) (query.Summary, error) {
	scope, err := s.Scope(ctx, query.Query{Table: table, Window: window})
	if err != nil {
		return query.Summary{}, err
	}
	return s.summarize(ctx, scope, window)
}

// Survey sums up every table that the trace supports, in the order of Tables, in one pass that meets some other needs too.
// It also gives each to ready, which may be nil, as soon as it is done. Calls of ready never overlap.
func (s *Source) Survey(ctx context.Context, window *query.Window, ready func(query.Summary), needs ...scan.Need) ([]query.Summary, error) {
	var builders []builder
	for _, table := range s.Tables() {
		if table.Lacks == "" {
			builders = append(builders, builder{Source: s, query: query.Query{Table: table.Name, Window: window}, forSummary: true})
		}
	}
	var telling sync.Mutex
	summaries := make([]query.Summary, len(builders))
	err := s.build(ctx, builders, needs, func(i int, scope query.Scope) (err error) {
		summaries[i], err = s.summarize(ctx, scope, window)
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
