package analysis

import (
	"context"
	"slices"

	"tracetui/internal/schedule"
	"tracetui/internal/store"
	"tracetui/model"
)

var functionsTable = definition{
	name: "functions", measures: "function calls",
	instance: "a function's entry to its return",
	needs:    "function_graph records", incident: true,
	record: []string{"trace-cmd record -p function_graph -g FUNCTION -e sched:sched_switch COMMAND"},
	supported: func(a *Analyzer) bool {
		entries, returns := a.functionEvents()
		return entries != nil || returns != nil
	},
	build: func(b *build) (*set, error) { return b.calls[0]().set(b.functionEvents()), nil },
}

func (a *Analyzer) functionEvents() (entries, returns []*model.Type) {
	return a.types("funcgraph_entry", "fgraph_retaddr_entry", "dtrace:entry"), a.types("funcgraph_exit", "dtrace:return")
}

func (a *Analyzer) rebuildFunctions() *callForest {
	f := a.newCallForest()
	entries, returns := a.functionEvents()
	both := slices.Concat(entries, returns)
	name, depth, isEntry := schedule.FieldOf(both, "func", "name"), schedule.FieldOf(both, "depth"), schedule.SetOf(entries)
	called, returned := schedule.FieldOf(returns, "calltime"), schedule.FieldOf(returns, "rettime")
	var closed []closedCall
	schedule.Scan(context.Background(), a.trace, both, func(e model.Event) {
		level, known := depth.Int(e)
		if !known {
			level = -1
		}
		if isEntry.Has(e) {
			f.enter(e, name.Text(e), int(level))
			return
		}
		// The kernel takes these two in nanoseconds, whatever the trace's clock.
		duration := int64(-1)
		from, hasFrom := called.Int(e)
		if to, hasTo := returned.Int(e); hasFrom && hasTo && !a.clock.Ticks && to-from <= e.Time()+store.MaxTime {
			duration = to - from
		}
		if row := int32(e.Row()); entries == nil && duration >= 0 {
			// With tracing_thresh set, only returns are recorded.
			closed = append(closed, closedCall{instance{e.Time() - duration, e.Time(), row, row, e.Thread(), 0}, name.Text(e)})
			return
		}
		f.leave(e, name.Text(e), int(level), duration)
	}, f.lose)
	f.endOfTrace()
	f.nestClosed(closed)
	return f
}
