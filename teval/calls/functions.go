package calls

import (
	"context"
	"slices"
	"strings"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/scan"
)

// FunctionEvents returns the types that tell of function calls.
func (c *Calls) FunctionEvents() (entries, returns []*model.Type) {
	entries = slices.Concat(scan.Types(c.trace, "funcgraph_entry", "fgraph_retaddr_entry"), c.withRoles(store.CallBegin))
	returns = slices.Concat(scan.Types(c.trace, "funcgraph_exit"), c.withRoles(store.CallEnd))
	return entries, returns
}

// A functionReader grows a forest from function_graph records, or from the events that have the roles of calls.
type functionReader struct {
	*forestBuilder
	entries                       scan.TypeSet
	name, depth, called, returned scan.Field
	ticks                         bool
}

func (c *Calls) startFunctions() (*Forest, scan.Consumer) {
	entries, returns := c.FunctionEvents()
	both := slices.Concat(entries, returns)
	r := &functionReader{
		forestBuilder: newForestBuilder(c.trace, both),
		entries:       scan.SetOf(entries),
		name:          scan.FieldOf(both, "func", "name"),
		depth:         scan.FieldOf(both, "depth"),
		called:        scan.FieldOf(returns, "calltime"),
		returned:      scan.FieldOf(returns, "rettime"),
		ticks:         c.trace.Info().Ticks,
	}
	r.closedAtReturn = true
	return r.Forest, scan.Consumer{Types: both, Step: r.step, Gap: r.dropAtGap, Finish: r.finish}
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
	name, duration := r.name.Text(e), r.measured(e)
	switch {
	case r.entries == nil && duration >= 0:
		// With tracing_thresh set, only returns are recorded.
		r.addClosed(e, name, e.Time()-duration, e.Time())
	case r.leave(e, name, int(level), duration):
	case duration >= 0 && name != "" && level >= 0:
		r.addReturned(e, name, int(level), duration)
	default:
		r.neverStarted(e, name)
	}
}

// measured returns the duration that a return gives, if any. The kernel takes it in nanoseconds, whatever the trace's clock.
func (r *functionReader) measured(e model.Event) int64 {
	from, hasFrom := r.called.Int(e)
	to, hasTo := r.returned.Int(e)
	if !hasFrom || !hasTo || r.ticks || to-from > e.Time()+store.MaxTime {
		return noDuration
	}
	return to - from
}

func (r *functionReader) finish(context.Context) error {
	r.endOfTrace()
	return nil
}

// AsCode words an event of function_graph as a line of code at some depth, and leaves the text of any other as it is.
func AsCode(e model.Event, text string, clock units.Clock) (code string, depth int64) {
	typ := e.Type()
	enters := typ.Name() == "funcgraph_entry" || typ.Name() == "fgraph_retaddr_entry"
	if !enters && typ.Name() != "funcgraph_exit" {
		return text, 0
	}
	name, _ := typ.Field("func").Text(e)
	depth, _ = typ.Field("depth").Int(e)
	// The kernel's own text may have arguments and a return value.
	_, printed, isPrinted := strings.Cut(text, "|")
	printed, remark, _ := strings.Cut(strings.TrimSpace(printed), "/*")
	if enters && isPrinted {
		return strings.TrimRight(printed, ";{ ") + " {", depth
	}
	if enters {
		return name + "() {", depth
	}
	words := "}"
	if name != "" {
		words += " " + name
	}
	if value, has := typ.Field("retval").Text(e); has {
		words += " = " + value
	} else if _, value, has := strings.Cut(remark, "="); has {
		words += " = " + strings.Trim(value, " */")
	}
	from, hasFrom := typ.Field("calltime").Int(e)
	if to, hasTo := typ.Field("rettime").Int(e); hasFrom && hasTo && !clock.Ticks {
		words += ", " + clock.Duration(to-from)
	}
	return words, depth
}
