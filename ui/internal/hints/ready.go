package hints

import (
	"context"
	"slices"

	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/tables"
)

// A Delta is a pair of events that is ready to be opened as a table.
type Delta struct {
	Pair  query.Pair
	Count int // of its starts
}

// Deltas lists the pairs of a trace's events that no table covers, the most frequent first, each with the key that pairs it.
func Deltas(ctx context.Context, trace *model.Trace) (deltas []Delta) {
	for _, start := range trace.Types() {
		if ctx.Err() != nil {
			return nil
		}
		offered := func(d Delta) bool { return d.Pair.Start == start.Name() }
		if !kernel.MayStart(start) || tables.Covers(start) || slices.ContainsFunc(deltas, offered) {
			continue
		}
		for _, stop := range trace.Types() {
			if !kernel.IsEndOf(trace, start, stop) {
				continue
			}
			if pair, found := readyPair(trace, start.Name(), stop.Name()); found {
				deltas = append(deltas, Delta{pair, start.Count()})
				break
			}
		}
	}
	slices.SortStableFunc(deltas, func(x, y Delta) int { return y.Count - x.Count })
	return deltas
}

// readyPair reports false if no key pairs the two. Calls may nest, but each object has one start at a time.
func readyPair(trace *model.Trace, start, stop string) (query.Pair, bool) {
	starts := newSample(trace, start, 0, trace.Len(), sampleSize)
	keys := starts.keysTo(stop)
	if len(keys) == 0 {
		return query.Pair{}, false
	}
	pair := query.Pair{Start: start, Stop: stop, Keys: []string{keys[0].Spec}}
	if kernel.IsProbe(starts.events[0].Type()) || keys[0].Spec == "common_pid" {
		pair.Keys, pair.Policy = []string{"common_pid"}, teval.Nested
	}
	// Every CPU's idle thread has the pid 0.
	if pair.Keys[0] == "common_pid" && slices.ContainsFunc(starts.events, func(e model.Event) bool { return e.PID() == 0 }) {
		pair.Keys = []string{"common_pid", "cpu"}
	}
	return pair, true
}
