// Package calls rebuilds what programs say of themselves: function calls, marked spans and counters.
package calls

import (
	"sync"

	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/teval/scan"
)

// Calls holds the indexes of one trace. It is safe for concurrent use.
type Calls struct {
	Functions, Spans *scan.Index[Forest]
	Counters         *scan.Index[[]Counter]
	// HasSpans reports whether the trace has any.
	HasSpans func() bool

	trace *model.Trace
}

// New returns the calls of a trace. It builds nothing until asked.
func New(trace *model.Trace) *Calls {
	c := &Calls{trace: trace}
	c.Functions = scan.NewIndex(trace, c.startFunctions)
	c.Spans = scan.NewIndex(trace, c.startSpans)
	c.Counters = scan.NewIndex(trace, c.startCounters)
	c.HasSpans = sync.OnceValue(c.findSpan)
	return c
}

// LaneNeeds lists the indexes that lanes read.
func (c *Calls) LaneNeeds() []scan.Need { return []scan.Need{c.Functions, c.Spans, c.Counters} }

// FromUserSpace reports whether the trace is of a format that never has scheduler events.
func (c *Calls) FromUserSpace() bool {
	return c.withRoles(store.Slice, store.SliceBegin, store.AsyncBegin, store.CallBegin) != nil
}
