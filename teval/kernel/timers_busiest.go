package kernel

import (
	"sort"
	"strings"
)

// Callbacks is the time that went to one timer function.
type Callbacks struct {
	Function string
	Time     int64
	Calls    int
}

// IsTick reports whether the function is the scheduler's own tick, which has little to do.
func (c Callbacks) IsTick() bool { return isTickTimer(c.Function) }

// IsNamed is false if the trace has no symbol for the function.
func (c Callbacks) IsNamed() bool { return c.Function != "" && !strings.HasPrefix(c.Function, "0x") }

// Busiest returns the function whose callbacks took most of a time on a CPU.
func (t *Timers) Busiest(cpu int, from, to int64) (busiest Callbacks) {
	all, totals := t.All(), map[string]Callbacks{}
	first := sort.Search(len(all), func(i int) bool { return t.entry(all[i]).Time() >= from })
	for _, x := range all[first:] {
		entry := t.entry(x)
		if entry.Time() > to {
			break
		}
		if entry.CPU() != cpu || x.ExitRow < 0 {
			continue
		}
		function := t.Function(entry)
		took := t.schedule.trace.Event(int(x.ExitRow)).Time() - entry.Time()
		totals[function] = Callbacks{function, totals[function].Time + took, totals[function].Calls + 1}
		if totals[function].Time > busiest.Time {
			busiest = totals[function]
		}
	}
	return busiest
}

// IsDiskThrottle reports whether a timer's function lets a cgroup's requests go on to their disk.
func IsDiskThrottle(function string) bool { return function == "throtl_pending_timer_fn" }
