package tables

import (
	"context"
	"fmt"
	"slices"

	"tracetui/teval/query"
)

// Compare runs a query here and on a baseline. Pids differ from run to run, so
// pid and tgid are left out of the keys. A window, or a bucket of time, is taken to be as far into the baseline as it is into this trace.
// Having tests the columns of the comparison, such as p99_change_percent.
func (s *Source) Compare(ctx context.Context, baseline *Source, q query.Query) (*query.Comparison, error) {
	if err := query.BasisOf(s.Trace).Check(query.BasisOf(baseline.Trace)); err != nil {
		return nil, err
	}
	if len(q.By) > 0 {
		q.By = query.ComparableKeys(q.By)
	}
	now, err := s.runForJoining(ctx, q)
	if err != nil {
		return nil, err
	}
	q.By, q.Window = now.Query.By, q.Window.Shifted(s.Trace, baseline.Trace)
	if now.GroupsByTime() {
		q.Shift = s.Trace.Info().Start - baseline.Trace.Info().Start
	}
	base, err := baseline.runForJoining(ctx, baseline.Matching(q, now.Basis))
	if err != nil {
		return nil, fmt.Errorf("baseline: %w", err)
	}
	if err := query.Align(ctx, now, base); err != nil {
		return nil, err
	}
	joined := query.Compare(now, base)
	if err := joined.Keep(q.Having); err != nil {
		return nil, err
	}
	return joined, nil
}

// AddTo runs a query, adds its rows to a pool, and returns this trace's own result. If it fails the pool is unchanged.
// Each trace of a pool takes the same query, but for its Window and its TraceName.
func (s *Source) AddTo(ctx context.Context, pool *query.Pool, q query.Query) (*query.Result, error) {
	r, err := s.runForJoining(ctx, s.Matching(q, pool.Basis))
	if err != nil {
		return nil, err
	}
	pool.Having = q.Having
	return r, pool.Add(ctx, r)
}

// runForJoining makes rows that will be joined with another trace's. The table's own keys go without pids,
// and Having is left for the joined rows.
func (s *Source) runForJoining(ctx context.Context, q query.Query) (*query.Result, error) {
	if len(q.By) == 0 {
		scope, err := s.Scope(ctx, q)
		if err != nil {
			return nil, err
		}
		q.By = query.ComparableKeys(scope.Set.By)
	}
	having := q.Having
	q.Having = ""
	r, err := s.Run(ctx, q)
	if err != nil {
		return nil, err
	}
	return r, r.CheckEmptyBuckets(having)
}

// Matching has a profile that names no event take the one that another trace's is of, if this trace has it too.
func (s *Source) Matching(q query.Query, other query.Basis) query.Query {
	if q.Table != profileTable.name || q.Pair != nil || q.Event != "" {
		return q
	}
	all := s.sampledEvents()
	if i := slices.IndexFunc(all, func(e *sampledEvent) bool { return slices.Contains(other.Events, e.counted()) }); i >= 0 {
		q.Event = all[i].name
	}
	return q
}

// SummarizeLike is Summarize for a baseline. It fails if the table cannot be compared with another trace's.
func (s *Source) SummarizeLike(ctx context.Context, other *Source, table string, window *query.Window) (query.Summary, error) {
	q, basis := query.Query{Table: table, Window: window.Shifted(other.Trace, s.Trace)}, query.BasisOf(other.Trace)
	own := query.BasisOf(s.Trace)
	if theirs, ours := other.sampledEvents(), s.sampledEvents(); table == profileTable.name && theirs != nil && ours != nil {
		basis.Events = []string{theirs[0].counted()}
		if q = s.Matching(q, basis); q.Event == "" {
			own.Events = []string{ours[0].counted()}
		}
	}
	if err := basis.Check(own); err != nil {
		return query.Summary{}, err
	}
	scope, err := s.Scope(ctx, q)
	if err != nil {
		return query.Summary{}, err
	}
	return s.summarize(ctx, scope, q.Window)
}
