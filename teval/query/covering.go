package query

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"tracetui/model"
	"tracetui/teval"
)

// A Covering is the times that threads and CPUs spent inside some instances.
type Covering struct {
	// Count is the number of those instances.
	Count   int
	threads timeRanges[model.Thread]
	cpus    timeRanges[int]
}

// A Follower tells of the other threads that an instance waited for, and from when to when.
type Follower func(in Subject, waitedFor func(thread model.Thread, from, to int64))

// Covering returns that of the selected instances whose value is in a range. With a Follower, it has the threads that they waited for too.
func (r *Result) Covering(ctx context.Context, least, greatest int64, follow Follower) (*Covering, error) {
	c := &Covering{threads: timeRanges[model.Thread]{}, cpus: timeRanges[int]{}}
	r.EachListed(ctx, func(_ int, in *Instance) {
		s := r.Subject(in)
		if s.Value < least || s.Value > greatest {
			return
		}
		c.Count++
		switch {
		case s.OfCPU && s.CPU >= 0:
			c.cpus.add(s.CPU, s.Start, s.Stop)
		case !s.OfCPU && s.Thread != model.NoThread:
			c.threads.add(s.Thread, s.Start, s.Stop)
		}
		if follow != nil {
			follow(s, c.threads.add)
		}
	})
	c.threads.merge()
	c.cpus.merge()
	return c, context.Cause(ctx)
}

// SlowAndTypical returns the coverings of the instances at or above the 99th percentile, and of the middle half.
func (r *Result) SlowAndTypical(ctx context.Context, follow Follower) (slow, typical *Covering, err error) {
	if r.Count() == 0 {
		return &Covering{}, &Covering{}, nil
	}
	marks := teval.Percentiles(r.AllValues(), 25, 75, 99)
	slow, err = r.Covering(ctx, marks[2], Always.To, follow)
	if err != nil {
		return nil, nil, err
	}
	// Among a few instances the middle half may reach the slow ones.
	typical, err = r.Covering(ctx, marks[0], max(min(marks[1], marks[2]-1), marks[0]), follow)
	return slow, typical, err
}

// Holds reports whether an event happened inside one of the instances: in its thread or, for one of a CPU, on that CPU.
func (c *Covering) Holds(e model.Event) bool {
	return c.threads.hold(e.Thread(), e.Time()) || c.cpus.hold(e.CPU(), e.Time())
}

// Containing returns the test for starting inside one of the scope's instances that pass a filter, in the same thread.
func (s Scope) Containing(ctx context.Context, filter string) (func(*Instance) bool, error) {
	test, used, err := s.Compile(filter)
	if err != nil {
		return nil, err
	}
	if err := s.buildIndexes(ctx, used); err != nil {
		return nil, err
	}
	inside := timeRanges[model.Thread]{}
	s.Set.Whole.Each(ctx, 0, s.Set.Whole.Count, func(_ int, in *Instance) {
		if in.Thread != model.NoThread && (test == nil || test(in)) {
			inside.add(in.Thread, in.Start, in.Stop)
		}
	})
	inside.merge()
	return func(in *Instance) bool { return inside.hold(in.Thread, in.Start) }, context.Cause(ctx)
}

// timeRanges has the times that each thread or CPU spent inside some instances.
type timeRanges[Owner comparable] map[Owner][]Window

// add takes an instance to hold its start and not its stop, so that what follows it at once is outside.
func (t timeRanges[Owner]) add(owner Owner, start, stop int64) {
	t[owner] = append(t[owner], Window{start, max(stop-1, start)})
}

// merge sorts each owner's ranges, and joins those that overlap.
func (t timeRanges[Owner]) merge() {
	for owner, ranges := range t {
		slices.SortFunc(ranges, func(x, y Window) int { return cmp.Compare(x.From, y.From) })
		joined := ranges[:0]
		for _, w := range ranges {
			if n := len(joined); n > 0 && w.From <= joined[n-1].To {
				joined[n-1].To = max(joined[n-1].To, w.To)
			} else {
				joined = append(joined, w)
			}
		}
		t[owner] = joined
	}
}

// hold takes ranges that are merged.
func (t timeRanges[Owner]) hold(owner Owner, ts int64) bool {
	ranges := t[owner]
	i := sort.Search(len(ranges), func(i int) bool { return ranges[i].To >= ts })
	return i < len(ranges) && ranges[i].From <= ts
}
