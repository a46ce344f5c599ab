package query

import (
	"context"
	"sort"

	"tracetui/model"
	"tracetui/teval"
)

// A Covering is the times that threads and CPUs spent inside some instances.
type Covering struct {
	// Count is the number of those instances.
	Count   int
	threads map[model.Thread][]timeRange
	cpus    map[int][]timeRange
}

// A Follower tells of the other threads that an instance waited for, and from when to when.
type Follower func(in Subject, waitedFor func(thread model.Thread, from, to int64))

// Covering returns that of the selected instances whose value is in a range. With a Follower, it has the threads that they waited for too.
func (r *Result) Covering(ctx context.Context, least, greatest int64, follow Follower) (*Covering, error) {
	c := &Covering{threads: map[model.Thread][]timeRange{}, cpus: map[int][]timeRange{}}
	add := func(thread model.Thread, from, to int64) {
		c.threads[thread] = append(c.threads[thread], timeRange{from, max(to-1, from)})
	}
	r.EachListed(ctx, func(_ int, in *Instance) {
		s := r.Subject(in)
		if s.Value < least || s.Value > greatest {
			return
		}
		c.Count++
		switch {
		case s.OfCPU && s.CPU >= 0:
			c.cpus[s.CPU] = append(c.cpus[s.CPU], timeRange{s.Start, max(s.Stop-1, s.Start)})
		case !s.OfCPU && s.Thread != model.NoThread:
			add(s.Thread, s.Start, s.Stop)
		}
		if follow != nil {
			follow(s, add)
		}
	})
	for thread, covers := range c.threads {
		c.threads[thread] = merged(covers)
	}
	for cpu, covers := range c.cpus {
		c.cpus[cpu] = merged(covers)
	}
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
	return anyHolds(c.threads[e.Thread()], e.Time()) || anyHolds(c.cpus[e.CPU()], e.Time())
}

// anyHolds takes covers that are merged.
func anyHolds(covers []timeRange, ts int64) bool {
	i := sort.Search(len(covers), func(i int) bool { return covers[i].last >= ts })
	return i < len(covers) && covers[i].first <= ts
}
