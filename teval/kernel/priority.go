package kernel

import (
	"tracetui/model"
	"tracetui/teval/scan"
)

// Priority returns a thread's kernel priority as it was last seen at or before a time. Lower is more urgent.
func (s *Schedule) Priority(thread model.Thread, ts int64) (int64, bool) {
	h := s.History(thread)
	at := s.StretchIndex(thread, ts)
	for _, i := range [...]int{at, at - 1, at + 1} {
		if i < 0 || i >= h.Len() {
			continue
		}
		if _, row := h.Start(i); row != noRow {
			if prio, ok := s.priority(thread, s.trace.Event(int(row))); ok {
				return prio, true
			}
		}
	}
	return 0, false
}

// PolicyAt is the Policy of a thread's Priority, or "" if that is unknown.
func (s *Schedule) PolicyAt(thread model.Thread, ts int64) string {
	if priority, known := s.Priority(thread, ts); known {
		return Policy(priority)
	}
	return ""
}

// PriorityOr is Priority, with a value for when that is unknown.
func (s *Schedule) PriorityOr(thread model.Thread, ts, unknown int64) int64 {
	if priority, known := s.Priority(thread, ts); known {
		return priority
	}
	return unknown
}

// LentTo returns the thread to which a sleeper lent its priority on its way to sleep. That one has its lock.
func (s *Schedule) LentTo(sleep Stretch) model.Thread {
	const onItsWay = 1_000_000
	boosts := scan.Types(s.trace, "sched_pi_setprio")
	pids := scan.FieldOf(boosts, "pid")
	owner := model.NoThread
	for e := range s.trace.EventsOf(boosts, s.trace.Search(sleep.Start-onItsWay), sleep.StartRow) {
		pid, _ := pids.Int(e)
		if boosted := s.trace.ThreadAt(int(pid), e); e.Thread() == sleep.Thread && boosted != sleep.Thread {
			owner = boosted
		}
	}
	return owner
}
