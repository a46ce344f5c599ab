package view

import (
	"context"
	"fmt"
	"math"

	"tracetui/internal/units"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

const profileTable = "profile"

// instancesToProfile leaves out of a query what is meant for the profile.
func instancesToProfile(q query.Query) query.Query {
	q.By, q.Event = nil, ""
	return q
}

// profile replaces the report's result by the profile of its instances.
func (s *Session) profile(ctx context.Context, r *Report) error {
	instances, asked := r.Result, r.View.Query
	q := query.Query{By: asked.By, Event: asked.Event, Inline: asked.Inline, TraceName: s.Source.Path}
	follow, err := s.Follower(ctx)
	if err != nil {
		return err
	}
	if r.View.Tail {
		return s.profileTail(ctx, r, follow, q)
	}
	least, greatest := int64(math.MinInt64), int64(math.MaxInt64)
	if r.View.Rank > 0 {
		picked, found := instances.Rank(r.View.Rank)
		if !found {
			return fmt.Errorf("%w: there is no instance of rank %d", ErrNothing, r.View.Rank)
		}
		least, greatest = picked.Value, picked.Value
	}
	covering, err := instances.Covering(ctx, least, greatest, follow)
	if err != nil {
		return err
	}
	profile, err := s.ProfileOf(ctx, covering, q)
	if err != nil {
		return err
	}
	r.Heading = append(r.Heading, fmt.Sprintf("the profile of the %s inside %s",
		units.Plural(len(profile.AllValues()), "sample"), units.Plural(covering.Count, "instance")))
	r.showProfile(profile, profile.Stats())
	return nil
}

func (s *Session) profileTail(ctx context.Context, r *Report, follow query.Follower, q query.Query) error {
	tail, err := s.ProfileOfTail(ctx, r.Result, follow, q)
	if err != nil {
		return err
	}
	r.Heading = append(r.Heading, fmt.Sprintf("%s in %s at or above p99, beside %s in %s",
		units.Plural(len(tail.Slow.AllValues()), "sample"), units.Plural(tail.SlowCount, "instance"),
		units.Count(len(tail.Typical.AllValues())), units.Plural(tail.TypicalCount, "typical one")))
	r.showProfile(tail.Slow, tail.Sheet())
	return nil
}

func (r *Report) showProfile(profile *query.Result, rows sheet.Sheet) {
	if profile.Count() == 0 && r.Result.Count() > 0 {
		r.Notes = append(r.Notes, "no sample falls inside these instances: their threads did not run then, or the rate of sampling is too low (perf record -F)")
	}
	r.Result, r.Sheet, r.Notes = profile, rows, append(r.Notes, profile.Notes...)
}

// RenderStacks is Render, except that it gives the profile of some instances as its flame graph.
func (s *Session) RenderStacks(ctx context.Context, v View) (*Report, error) {
	r, err := s.Render(ctx, v)
	if err != nil || v.Show != Profile {
		return r, err
	}
	if err := s.flame(ctx, r); err != nil {
		return r, err
	}
	return r, r.sortAndCut(ctx, nil)
}
