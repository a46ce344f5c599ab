package analysis

import (
	"iter"

	"tracetui/teval/calls"
)

// A CallStretch is a span or a function call. If its end was not seen, its StopRow is -1.
type CallStretch struct {
	Stretch
	Kind CallKind
}

// CallKind says which calls lie in each other: a thread's spans do, and so do its function calls.
type CallKind uint8

// The kinds of call.
const (
	SpanCall     CallKind = iota
	FunctionCall          // it may cut across a span
	AsyncCall             // a span that may cut across any other
	InstantCall           // a moment that a program marked
)

// AllCalls yields the spans of all threads and then their function calls, each after the one that it lies in.
func (a *Analyzer) AllCalls() iter.Seq[CallStretch] {
	return func(yield func(CallStretch) bool) {
		for kind, forest := range []*calls.Forest{SpanCall: a.source.Calls.Spans.Get(), FunctionCall: a.source.Calls.Functions.Get()} {
			for c := range forest.Started() {
				if !yield(callStretchOf(c, CallKind(kind))) {
					return
				}
			}
		}
	}
}

func callStretchOf(c *calls.Call, kind CallKind) CallStretch {
	switch {
	case c.IsApart():
		kind = AsyncCall
	case c.IsInstant():
		kind = InstantCall
	}
	stretch := Stretch{Start: c.Start, Stop: c.Stop, State: Running, Thread: c.Owner(), CPU: -1, Name: c.Name, StartRow: int(c.StartRow), StopRow: int(c.StopRow)}
	return CallStretch{stretch, kind}
}
