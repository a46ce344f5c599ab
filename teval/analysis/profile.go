package analysis

import (
	"context"
	"math"

	"tracetui/teval/query"
)

// SampledEvents lists the events that the profile table can be of, its default first.
func (a *Analyzer) SampledEvents() []string { return a.source.SampledEvents() }

// ProfileOf is the profile of the samples that fall inside a result's instances: in their thread
// or, for those of a CPU, on that CPU. Its shares are of those samples. The query's table is ignored.
func (a *Analyzer) ProfileOf(ctx context.Context, instances *Result, q Query) (*Result, error) {
	covering, err := instances.inner.Covering(ctx, math.MinInt64, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	return a.profileInside(ctx, covering, q)
}

func (a *Analyzer) profileInside(ctx context.Context, covering *query.Covering, q Query) (*Result, error) {
	q.Table, q.Pair = "profile", nil
	table, err := a.source.Describe(q.inner())
	if err != nil {
		return nil, err
	}
	scope, err := a.source.ProfileInside(ctx, covering, q.inner())
	if err != nil {
		return nil, err
	}
	scope.TraceName = q.TraceName
	return a.answer(ctx, Table(table), scope, q)
}

// A TailProfile sets the profile of the slow instances, at or above the 99th percentile, beside that of the middle half.
type TailProfile struct {
	Slow, Typical *Result
	// SlowCount and TypicalCount are the numbers of instances.
	SlowCount, TypicalCount int
}

// ProfileOfTail is ProfileOf for the slow instances and for the typical ones.
func (a *Analyzer) ProfileOfTail(ctx context.Context, instances *Result, q Query) (*TailProfile, error) {
	slow, typical, err := instances.inner.SlowAndTypical(ctx)
	if err != nil {
		return nil, err
	}
	p := &TailProfile{SlowCount: slow.Count, TypicalCount: typical.Count}
	p.Slow, err = a.profileInside(ctx, slow, q)
	if err != nil {
		return nil, err
	}
	p.Typical, err = a.profileInside(ctx, typical, q)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Sheet has the slow profile's columns, and what each row adds to one slow instance beyond a typical one. It is not yet sorted.
func (p *TailProfile) Sheet() Sheet {
	return sheetOf(query.Compare(p.Slow.inner, p.Typical.inner).TailSheet(p.SlowCount, p.TypicalCount))
}
