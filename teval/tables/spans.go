package tables

import (
	"tracetui/teval/calls"
	"tracetui/teval/query"
)

var spansTable = definition{
	name: "spans", measures: "marked regions",
	instance:  "a region that a program marked, from its begin to its end",
	lacks:     "trace_marker spans",
	record:    []string{`trace-cmd record -e sched COMMAND    # which writes "B|PID|name" and "E" to trace_marker`},
	supported: func(s *Source) bool { return s.Calls.HasSpans() },
	judging: Judging{
		Nature: Work, Of: "spans", Says: `spent {} in "{name}"`,
		Alike: []string{"family"}, Among: SameProcess, Apart: "async == 1", Marked: true,
	},
	plan: planSpans,
}

func planSpans(r *builder) (plan, error) {
	starts, stops, alike := r.Calls.SpanEvents()
	keys := []query.Key{query.TextKey("family", func(in *query.Instance) string { return calls.Family(r.Calls.Spans.Get().Call(in.Item).Name) })}
	if r.Calls.HasTracks() {
		keys = append(keys, query.TextKey("track", func(in *query.Instance) string { return r.Calls.Track(r.firstEvent(in)) }))
	}
	return r.viewCalls(r.Calls.Spans, query.Ends{Starts: starts, Stops: stops, Instant: alike, SharesFields: true}, keys...), nil
}
