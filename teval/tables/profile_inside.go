package tables

import (
	"context"

	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

// ProfileOf is the profile of the samples that fall inside some instances. Its shares are of those samples. The query's table is ignored.
func (s *Source) ProfileOf(ctx context.Context, instances *query.Covering, q query.Query) (*query.Result, error) {
	q.Table, q.Pair = profileTable.name, nil
	d, err := s.definition(q)
	if err != nil {
		return nil, err
	}
	own, err := planProfile(&builder{Source: s, query: q}, instances.Holds)
	if err != nil {
		return nil, err
	}
	if err := scan.Run(ctx, s.Trace, own.needs...); err != nil {
		return nil, err
	}
	set, err := own.finish(ctx)
	if err != nil {
		return nil, err
	}
	set.Keys = append(set.Keys, s.threadKeys(set)...)
	return query.Run(ctx, query.Scope{Trace: s.Trace, Table: d.describe(), Set: set, TraceName: q.TraceName}, q)
}

// A TailProfile sets the profile of the slow instances, at or above the 99th percentile, beside that of the middle half.
type TailProfile struct {
	Slow, Typical *query.Result
	// SlowCount and TypicalCount are the numbers of instances.
	SlowCount, TypicalCount int
}

// ProfileOfTail is ProfileOf for the slow instances and for the typical ones.
func (s *Source) ProfileOfTail(ctx context.Context, instances *query.Result, follow query.Follower, q query.Query) (*TailProfile, error) {
	slow, typical, err := instances.SlowAndTypical(ctx, follow)
	if err != nil {
		return nil, err
	}
	p := &TailProfile{SlowCount: slow.Count, TypicalCount: typical.Count}
	p.Slow, err = s.ProfileOf(ctx, slow, q)
	if err != nil {
		return nil, err
	}
	p.Typical, err = s.ProfileOf(ctx, typical, q)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Sheet has the slow profile's columns, and what each row adds to one slow instance beyond a typical one. It is not yet sorted.
func (p *TailProfile) Sheet() sheet.Sheet {
	return query.Compare(p.Slow, p.Typical).TailSheet(p.SlowCount, p.TypicalCount)
}
