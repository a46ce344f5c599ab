package tables

import (
	"context"
	"errors"
	"fmt"

	"tracetui/teval/query"
)

// ErrClocksDiffer is the error for a baseline whose times are in another unit.
var ErrClocksDiffer = errors.New("one trace's clock counts time and the other's ticks, so they cannot be compared")

// Compare runs a query here and on a baseline. Pids differ from run to run, so
// pid and tgid are left out of the keys. A window is taken to be as far into the baseline as it is into this trace.
// Having tests the columns of the comparison, such as p99_change_percent.
func (s *Source) Compare(ctx context.Context, baseline *Source, q query.Query) (*query.Comparison, error) {
	if s.Clock != baseline.Clock {
		return nil, ErrClocksDiffer
	}
	if len(q.By) > 0 {
		q.By = query.ComparableKeys(q.By)
	}
	now, err := s.runForJoining(ctx, q)
	if err != nil {
		return nil, err
	}
	q.By, q.Window = now.Query.By, q.Window.Shifted(s.Trace, baseline.Trace)
	base, err := baseline.runForJoining(ctx, q)
	if err != nil {
		return nil, fmt.Errorf("baseline: %w", err)
	}
	if _, width := now.TimeBuckets(); width > 0 {
		now.Notes = append(now.Notes, "buckets of time are on each trace's own clock, so only those of the same moment are compared")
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
	r, err := s.runForJoining(ctx, q)
	if err != nil {
		return nil, err
	}
	pool.Having = q.Having
	return r, pool.Add(r)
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
	q.Having = ""
	return s.Run(ctx, q)
}
