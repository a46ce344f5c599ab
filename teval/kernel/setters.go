package kernel

// Some system calls change what other threads live by.

import (
	"cmp"
	"slices"
	"sort"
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

// PolicySetter returns the other thread that last set a thread's policy before a time, or NoThread.
func (s *Syscalls) PolicySetter(thread model.Thread, before int64) model.Thread {
	calls := s.policyCalls()[int64(s.trace.PID(thread))]
	last := sort.Search(len(calls), func(i int) bool { return calls[i].Time() >= before }) - 1
	if last < 0 || calls[last].Thread() == thread {
		return model.NoThread
	}
	return calls[last].Thread()
}

// listPolicyCalls goes by the pid whose policy they set.
func (s *Syscalls) listPolicyCalls() map[int64][]model.Event {
	calls := map[int64][]model.Event{}
	for e := range s.trace.EventsOf(s.Enters, 0, s.trace.Len()) {
		if name := s.Name(e); name == "sched_setscheduler" || name == "sched_setattr" {
			pid, _ := s.Argument(e, 0)
			target := cmp.Or(pid, int64(s.trace.PID(e.Thread())))
			calls[target] = append(calls[target], e)
		}
	}
	return calls
}
