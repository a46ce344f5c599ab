package tables

import (
	"context"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

var timersTable = definition{
	name: "timers", measures: "timer callbacks",
	instance: "a timer's expiry, from the entry of its callback to the exit",
	lacks:    "hrtimer_expire_entry and _exit", events: []string{"'timer:*'"},
	awaits:    []string{"hrtimer_expire_entry", "hrtimer_expire_exit"},
	supported: hasHandlers(kernel.Timer),
	plan:      planTimers,
}

// planTimers gives each expiry to the timer's owner, and not to the thread that it happened to interrupt. An instance's Item is its index.
func planTimers(r *builder) (plan, error) {
	timers := r.Delays.Timers
	late := func(in *query.Instance) sheet.Cell {
		if in.Item == noItem || len(timers.All()) == 0 {
			return sheet.Cell{}
		}
		x := &timers.All()[in.Item]
		return sheet.Maybe(x.Late, x.Timed)
	}
	set := r.handlerSet(kernel.Timer, "function")
	set.Details = []string{"late"}
	set.Keys = append(set.Keys, query.Key{Name: "late", Unit: sheet.Duration, Cell: late})
	set.Measures = []query.Measure{{Name: "max_late", Unit: sheet.Duration, Of: late, Max: true}}
	r.addOriginKeys(set, "armer", "hrtimer_start or timer_start")
	if r.Trace.Info().CPUs == 0 {
		// Timers are followed on their CPUs. Without those, only the callbacks are known.
		return r.pairHandlers(kernel.Timer, set), nil
	}
	finish := func(context.Context) (*query.Set, error) {
		var whole query.Pairs
		var broken brokenCalls
		for i, x := range timers.All() {
			if x.ExitRow >= 0 {
				whole.Add(x.Row, x.ExitRow, x.Owner, int32(i))
			} else {
				broken.add(x.Row, x.ExitRow, x.Owner, int32(i))
			}
		}
		for _, row := range timers.StrayExits() {
			broken.add(query.NoRow, row, model.NoThread, noItem)
		}
		broken.counts.Matched = whole.Len()
		set.Whole, set.Unpaired, set.Pairing, set.ByOwner = whole.List(r.Trace), broken.unpaired.List(r.Trace), &broken.counts, true
		return set, nil
	}
	return plan{[]scan.Need{timers.Expiries}, finish}, nil
}
