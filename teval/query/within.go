package query

import (
	"cmp"
	"context"
	"slices"

	"tracetui/model"
)

// A timeRange is a time that a thread spent inside some instances. It includes both its ends.
type timeRange struct{ first, last int64 }

// Containing returns the test for starting inside one of the scope's instances that pass a filter, in the same thread.
// An instance holds its start and not its stop, so that what follows it at once is outside.
func (s Scope) Containing(ctx context.Context, filter string) (func(*Instance) bool, error) {
	test, used, err := s.Compile(filter)
	if err != nil {
		return nil, err
	}
	if err := s.buildIndexes(ctx, used); err != nil {
		return nil, err
	}
	covers := make([][]timeRange, s.Trace.Threads())
	s.Set.Whole.Each(ctx, 0, s.Set.Whole.Count, func(_ int, in *Instance) {
		if in.Thread != model.NoThread && (test == nil || test(in)) {
			covers[in.Thread] = append(covers[in.Thread], timeRange{in.Start, max(in.Stop-1, in.Start)})
		}
	})
	for thread := range covers {
		covers[thread] = merged(covers[thread])
	}
	return func(in *Instance) bool {
		if in.Thread == model.NoThread {
			return false
		}
		return anyHolds(covers[in.Thread], in.Start)
	}, context.Cause(ctx)
}

// merged sorts covers, and joins those that overlap.
func merged(covers []timeRange) []timeRange {
	slices.SortFunc(covers, func(x, y timeRange) int { return cmp.Compare(x.first, y.first) })
	joined := covers[:0]
	for _, c := range covers {
		if n := len(joined); n > 0 && c.first <= joined[n-1].last {
			joined[n-1].last = max(joined[n-1].last, c.last)
		} else {
			joined = append(joined, c)
		}
	}
	return joined
}
