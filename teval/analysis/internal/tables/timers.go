package tables

import (
	"slices"

	"tracetui/internal/scan"
	"tracetui/internal/schedule"
	"tracetui/model"
	"tracetui/teval/analysis/internal/query"
	"tracetui/teval/analysis/internal/sheet"
)

var timersTable = definition{
	name: "timers", measures: "timer callbacks",
	instance: "a timer's expiry, from the entry of its callback to the exit",
	lacks:    "hrtimer_expire_entry and _exit", events: []string{"'timer:*'"},
	supported: hasHandlers(schedule.Timer),
	plan:      planTimers,
}

func planTimers(r *request) (plan, error) {
	set := r.handlerSet(schedule.Timer, "function")
	set.Details = []string{"late"}
	set.Keys = append(set.Keys, query.Key{Name: "late", Unit: sheet.Duration, Cell: r.late})
	set.Measures = []query.Measure{{Name: "max_late", Unit: sheet.Duration, Of: r.late, Max: true}}
	p := r.pairHandlers(schedule.Timer, set)
	p.needs = append(p.needs, r.Lateness)
	return p, nil
}

func (s *Source) late(in *query.Instance) sheet.Cell {
	late, known := (*s.Lateness.Get())[in.StartRow]
	return sheet.Maybe(late, known)
}

// A latenessReader finds how long after the time asked for each hrtimer ran.
// Wheel timers count jiffies, whose length a trace does not tell. Nor can a column of ticks hold nanoseconds.
type latenessReader struct {
	starts      scan.TypeSet
	timer, when scan.Field
	deadlines   map[int64]int64 // by timer
	late        map[int32]int64 // by the row of an expiry
}

func (s *Source) startLateness() (*map[int32]int64, scan.Consumer) {
	starts := s.types("hrtimer_start")
	var both []*model.Type
	if starts != nil && !s.Clock.Ticks {
		both = slices.Concat(starts, s.types("hrtimer_expire_entry"))
	}
	r := &latenessReader{
		starts: scan.SetOf(starts), timer: scan.FieldOf(both, "hrtimer"), when: scan.FieldOf(both, "softexpires", "expires", "now"),
		deadlines: map[int64]int64{}, late: map[int32]int64{},
	}
	return &r.late, scan.Consumer{Types: both, Step: r.step, Gap: func(model.Gap) { clear(r.deadlines) }}
}

func (r *latenessReader) step(e model.Event) {
	timer, _ := r.timer.Int(e)
	ts, known := r.when.Int(e)
	deadline, armed := r.deadlines[timer]
	delete(r.deadlines, timer)
	if known && r.starts.Has(e) {
		r.deadlines[timer] = ts
	} else if known && armed {
		r.late[int32(e.Row())] = ts - deadline
	}
}
