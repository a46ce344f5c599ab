package hints

import (
	"context"
	"path"
	"slices"
	"strings"

	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/query"
)

// A Delta is a pair of events that is ready to be opened as a table.
type Delta struct {
	Pair  query.Pair
	Count int // of its starts
}

// covered matches the start events of pairs that built-in tables are made of.
var covered = []string{
	"sys_enter", "sys_enter_*", "irq_handler_entry", "softirq_entry", "ipi_entry", "csd_function_entry", "*timer_expire_entry",
	"workqueue_execute_start", "contention_begin", "block_io_start", "funcgraph_entry", "async_begin", "begin", "entry",
	"mm_vmscan_direct_reclaim_begin", "mm_vmscan_memcg_reclaim_begin", "mm_compaction_begin",
}

func isCovered(start *model.Type) bool {
	isVector := start.System() == "irq_vectors" || start.Field("vector") != nil && len(start.Fields()) == 1
	return isVector || slices.ContainsFunc(covered, func(glob string) bool {
		matches, _ := path.Match(glob, start.Name())
		return matches
	})
}

// closings gives the last words of the events that may end one which has a last word.
var closings = map[string][]string{
	"begin": {"end"}, "entry": {"exit", "return"}, "enter": {"exit"}, "start": {"end", "finish", "done", "stop"},
}

// isReturnProbe knows the names that perf probe, the kernel and people give a probe on a function's return.
func isReturnProbe(start, stop string) bool {
	if rest, found := strings.CutPrefix(start, "p_"); found && stop == "r_"+rest {
		return true
	}
	ending, found := strings.CutPrefix(stop, strings.TrimSuffix(start, "__entry"))
	return found && slices.Contains([]string{"__return", "__exit", "_return", "_ret", "_exit"}, ending)
}

// ends reports whether one event ends another: by their names, or by being the return of the function that it probes.
func ends(trace *model.Trace, start, stop *model.Type) bool {
	if at := strings.LastIndexByte(start.Name(), '_') + 1; at > 0 {
		ending, found := strings.CutPrefix(stop.Name(), start.Name()[:at])
		if found && slices.Contains(closings[start.Name()[at:]], ending) {
			return true
		}
	}
	if probed, ok := firstValue(trace, start, "__probe_ip"); ok {
		if returning, ok := firstValue(trace, stop, "__probe_func"); ok && returning == probed {
			return true
		}
	}
	return start.System() == stop.System() && isReturnProbe(start.Name(), stop.Name())
}

func firstValue(trace *model.Trace, typ *model.Type, name string) (int64, bool) {
	field := typ.Field(name)
	if field == nil {
		return 0, false
	}
	for e := range trace.EventsOf([]*model.Type{typ}, 0, trace.Len()) {
		return field.Int(e)
	}
	return 0, false
}

// Deltas lists the pairs of a trace's events that no table covers, the most frequent first, each with the key that pairs it.
func Deltas(ctx context.Context, trace *model.Trace) (deltas []Delta) {
	for _, start := range trace.Types() {
		if ctx.Err() != nil {
			return nil
		}
		offered := func(d Delta) bool { return d.Pair.Start == start.Name() }
		if !mayStart(start) || isCovered(start) || slices.ContainsFunc(deltas, offered) {
			continue
		}
		for _, stop := range trace.Types() {
			if !ends(trace, start, stop) {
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

// mayStart spares most events the search for their end. A probe read from text has no fields to tell it by.
func mayStart(typ *model.Type) bool {
	last := typ.Name()[strings.LastIndexByte(typ.Name(), '_')+1:]
	system := typ.System()
	return closings[last] != nil || typ.Field("__probe_ip") != nil || system == "" || strings.Contains(system, "probe")
}

// readyPair reports false if no key pairs the two. Calls may nest, but each object has one start at a time.
func readyPair(trace *model.Trace, start, stop string) (query.Pair, bool) {
	starts := newSample(trace, start, 0, trace.Len(), sampleSize)
	keys := starts.keysTo(stop)
	if len(keys) == 0 {
		return query.Pair{}, false
	}
	pair := query.Pair{Start: start, Stop: stop, Keys: []string{keys[0].Spec}}
	isProbe := starts.events[0].Type().Field("__probe_ip") != nil
	if isProbe || keys[0].Spec == "common_pid" {
		pair.Keys, pair.Policy = []string{"common_pid"}, teval.Nested
	}
	// Every CPU's idle thread has the pid 0.
	if pair.Keys[0] == "common_pid" && slices.ContainsFunc(starts.events, func(e model.Event) bool { return e.PID() == 0 }) {
		pair.Keys = []string{"common_pid", "cpu"}
	}
	return pair, true
}
