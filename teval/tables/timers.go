package tables

import (
	"context"

	"tracetui/teval/kernel"
	"tracetui/teval/query"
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

func planTimers(r *builder) (plan, error) {
	set := r.handlerSet(kernel.Timer, "function")
	set.Details = []string{"late"}
	set.Keys = append(set.Keys, query.Key{Name: "late", Unit: sheet.Duration, Cell: r.late})
	set.Measures = []query.Measure{{Name: "max_late", Unit: sheet.Duration, Of: r.late, Max: true}}
	r.addRequester(set, "armer", "hrtimer_start or timer_start")
	paired := r.pairHandlers(kernel.Timer, set)
	return plan{append(paired.needs, r.Delays.Timers.Expiries), func(ctx context.Context) (*query.Set, error) {
		set, err := paired.finish(ctx)
		if err == nil {
			set.Whole, set.Unpaired = r.withOwners(set.Whole), r.withOwners(set.Unpaired)
		}
		return set, err
	}}, nil
}

// withOwners gives each expiry to the timer's owner, and not to the thread that it happened to interrupt.
func (s *Source) withOwners(list query.List) query.List {
	return query.List{Count: list.Count, Read: func(from int, buffer []query.Instance) int {
		count := list.Read(from, buffer)
		for i := range buffer[:count] {
			x, _ := s.Delays.Timers.At(int(buffer[i].StartRow))
			buffer[i].Thread = x.Owner
		}
		return count
	}}
}

func (s *Source) late(in *query.Instance) sheet.Cell {
	x, _ := s.Delays.Timers.At(int(in.StartRow))
	return sheet.Maybe(x.Late, x.Timed)
}
