package analysis

import (
	"context"
	"slices"

	"tracetui/internal/schedule"
	"tracetui/model"
)

var timersTable = definition{
	name: "timers", measures: "timer callbacks",
	instance: "a timer's expiry, from the entry of its callback to the exit",
	needs:    "hrtimer_expire_entry and _exit", events: []string{"'timer:*'"}, incident: true,
	supported: func(a *Analyzer) bool { return a.schedule.Interrupts.Recorded(schedule.Timer) },
	build: func(b *build) (*set, error) {
		s := b.pairHandlers(schedule.Timer, "function")
		late := b.lateness()
		lateOf := func(in *instance) Cell {
			d, known := late[in.startRow]
			return maybe(d, known)
		}
		s.by, s.details = []string{"function"}, []string{"late"}
		s.keys = append(s.keys, key{name: "late", unit: Duration, cell: lateOf})
		s.measures = []measure{{name: "max_late", unit: Duration, of: lateOf, max: true}}
		return s, nil
	},
}

// measureLateness gives, by the row of an expiry, how long after the time asked for an hrtimer ran.
// Wheel timers count jiffies, whose length a trace does not tell. Nor can a column of ticks hold nanoseconds.
func (a *Analyzer) measureLateness() map[int32]int64 {
	starts := a.types("hrtimer_start")
	if starts == nil || a.clock.Ticks {
		return nil
	}
	both := slices.Concat(starts, a.types("hrtimer_expire_entry"))
	timer, when, isStart := schedule.FieldOf(both, "hrtimer"), schedule.FieldOf(both, "softexpires", "expires", "now"), schedule.SetOf(starts)
	late, deadlines := map[int32]int64{}, map[int64]int64{}
	schedule.Scan(context.Background(), a.trace, both, func(e model.Event) {
		id, _ := timer.Int(e)
		ts, known := when.Int(e)
		deadline, armed := deadlines[id]
		if delete(deadlines, id); known && isStart.Has(e) {
			deadlines[id] = ts
		} else if known && armed {
			late[int32(e.Row())] = ts - deadline
		}
	}, func(model.Gap) { clear(deadlines) })
	return late
}

// lateTimer tells of the delay that came before a wakeup, when a timer made it.
func (a *Analyzer) lateTimer(in Instance) []string {
	waker, _ := a.schedule.WakerAt(in.StartRow)
	if waker.Timer == "" {
		return nil
	}
	if late := a.lateness()[int32(waker.TimerRow)]; late > 0 {
		return []string{"before that, the timer that woke it ran " + a.clock.Duration(late) + " after the time asked for"}
	}
	return nil
}
