package calls

import (
	"context"
	"slices"

	"tracetui/internal/scan"
	"tracetui/internal/store"
	"tracetui/model"
)

// FunctionEvents returns the types that tell of function calls.
func (c *Calls) FunctionEvents() (entries, returns []*model.Type) {
	entries = scan.Types(c.trace, "funcgraph_entry", "fgraph_retaddr_entry", "dtrace:entry")
	returns = scan.Types(c.trace, "funcgraph_exit", "dtrace:return")
	return entries, returns
}

// A functionReader grows a forest from function_graph records or a DTrace flow listing.
type functionReader struct {
	*grower
	entries                       scan.TypeSet
	name, depth, called, returned scan.Field
	ticks                         bool
}

func (c *Calls) startFunctions() (*Forest, scan.Consumer) {
	entries, returns := c.FunctionEvents()
	both := slices.Concat(entries, returns)
	r := &functionReader{
		grower:   newGrower(c.trace),
		entries:  scan.SetOf(entries),
		name:     scan.FieldOf(both, "func", "name"),
		depth:    scan.FieldOf(both, "depth"),
		called:   scan.FieldOf(returns, "calltime"),
		returned: scan.FieldOf(returns, "rettime"),
		ticks:    c.trace.Info().Ticks,
	}
	return r.Forest, scan.Consumer{Types: both, Step: r.step, Gap: r.lose, Finish: r.finish}
}

func (r *functionReader) step(e model.Event) {
	level, known := r.depth.Int(e)
	if !known {
		level = anyLevel
	}
	if r.entries.Has(e) {
		r.enter(e, r.name.Text(e), int(level))
		return
	}
	duration := r.measured(e)
	if r.entries == nil && duration >= 0 {
		// With tracing_thresh set, only returns are recorded.
		r.addClosed(e, r.name.Text(e), e.Time()-duration, e.Time())
		return
	}
	r.leave(e, r.name.Text(e), int(level), duration)
}

// measured returns the duration that a return gives, or -1. The kernel takes it in nanoseconds, whatever the trace's clock.
func (r *functionReader) measured(e model.Event) int64 {
	from, hasFrom := r.called.Int(e)
	to, hasTo := r.returned.Int(e)
	if !hasFrom || !hasTo || r.ticks || to-from > e.Time()+store.MaxTime {
		return -1
	}
	return to - from
}

func (r *functionReader) finish(context.Context) error {
	r.endOfTrace()
	return nil
}
