// Package calls rebuilds what programs say of themselves: function calls, marked spans and counters.
// It is not promised to other programs.
package calls

import (
	"context"
	"slices"
	"sync"

	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/teval/scan"
)

// Calls holds the indexes of one trace. It is safe for concurrent use.
type Calls struct {
	Functions, Spans *scan.Index[Forest]
	Counters         *scan.Index[[]Counter]
	// HasSpans and HasFrames report whether the trace has any.
	HasSpans, HasFrames func() bool

	trace *model.Trace
}

// New returns the calls of a trace. It builds nothing until asked.
func New(trace *model.Trace) *Calls {
	c := &Calls{trace: trace}
	c.Functions = scan.NewIndex(trace, c.startFunctions)
	c.Spans = scan.NewIndex(trace, c.startSpans)
	c.Counters = scan.NewIndex(trace, c.startCounters)
	c.HasSpans, c.HasFrames = sync.OnceValue(c.findSpan), sync.OnceValue(c.findFrame)
	return c
}

// LaneNeeds lists the indexes that lanes read.
func (c *Calls) LaneNeeds() []scan.Need { return []scan.Need{c.Functions, c.Spans, c.Counters} }

// FromUserSpace reports whether the trace is a program's own, with no scheduler events beside it.
func (c *Calls) FromUserSpace() bool {
	return c.withRoles(store.Slice, store.SliceBegin, store.AsyncBegin, store.CallBegin) != nil && scan.Types(c.trace, "sched_switch") == nil
}

// Any reports whether the trace has function calls or spans.
func (c *Calls) Any() bool {
	entries, returns := c.FunctionEvents()
	return entries != nil || returns != nil || c.HasSpans()
}

// IsCall reports whether an instance ends at the return of a function.
func (c *Calls) IsCall(in query.Subject) bool {
	_, returns := c.FunctionEvents()
	return in.StopRow >= 0 && in.Stop > in.Start && slices.Contains(returns, c.trace.Event(in.StopRow).Type())
}

// MarkerWarnings tells of the markers that look like a span's, a counter's or an instant's, and were not understood.
func (c *Calls) MarkerWarnings(ctx context.Context) ([]string, error) {
	if err := scan.Run(ctx, c.trace, c.Spans); err != nil {
		return nil, err
	}
	return slices.Clone(c.Spans.Get().Warnings), nil
}
