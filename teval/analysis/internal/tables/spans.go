package tables

import (
	"slices"

	"tracetui/teval/analysis/internal/query"
)

var spansTable = definition{
	name: "spans", measures: "marked regions",
	instance:  "a trace_marker B/E or S/F pair, or a HawkTracer span",
	lacks:     "trace_marker spans",
	record:    []string{`trace-cmd record -e sched COMMAND    # which writes "B|PID|name" and "E" to trace_marker`},
	supported: func(s *Source) bool { return s.Calls.HasSpans() },
	plan:      planSpans,
}

func planSpans(r *request) (plan, error) {
	markers, whole := r.Calls.SpanEvents()
	types := slices.Concat(markers, whole)
	return r.viewCalls(r.Calls.Spans, query.Ends{Starts: types, Stops: types, Instant: whole != nil}), nil
}
