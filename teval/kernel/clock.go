package kernel

import (
	"slices"
	"strings"

	"tracetui/model"
)

var clockSetters = []string{"clock_settime", "settimeofday", "stime", "adjtimex", "clock_adjtime"}

// ClockSetter returns a thread that set the time of day between two times, or NoThread. That moves every timer which was armed for one.
func (s *Syscalls) ClockSetter(from, to int64) model.Thread {
	for e := range s.trace.EventsOf(s.Enters, s.trace.Search(from), s.trace.Search(to)) {
		if slices.Contains(clockSetters, strings.TrimSuffix(s.Name(e), "64")) {
			return e.Thread()
		}
	}
	return model.NoThread
}
