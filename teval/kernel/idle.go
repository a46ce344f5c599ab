package kernel

import "tracetui/teval/scan"

// IdleTime is how long a CPU had nothing to do between two times, not even an interrupt.
func (s *Schedule) IdleTime(cpu int, from, to int64) (idle int64) {
	for held := range s.OfCPU(cpu, from, to) {
		if held.State == Idle {
			idle += held.Within(from, to).Duration()
		}
	}
	return idle
}

// IdlestCPU returns the CPU, other than one, that had least to do between two times, and how long it was idle.
func (s *Schedule) IdlestCPU(other int, from, to int64) (idlest int, idle int64) {
	for cpu := range s.cpus {
		if own := s.IdleTime(cpu, from, to); cpu != other && own > idle {
			idlest, idle = cpu, own
		}
	}
	return idlest, idle
}

// IsIdleAt reports whether a CPU had nothing to do at a moment.
func (s *Schedule) IsIdleAt(cpu int, ts int64) bool {
	if s.CPUStretch(cpu, s.CPUStretchIndex(cpu, ts)).State != Idle {
		return false
	}
	hard, soft := s.Interrupts.Time(cpu, ts, ts+1)
	return hard+soft == 0
}

// FirstDeepIdleState follows polling and a plain halt, which take a few microseconds to leave.
const FirstDeepIdleState = 2

// IdleState returns the state that an idle CPU had last entered at a time.
func (s *Schedule) IdleState(cpu int, ts int64) (state int64, known bool) {
	const farthestRows = 1 << 16
	changes := scan.Types(s.trace, "cpu_idle")
	states := scan.FieldOf(changes, "state")
	to := s.trace.Search(ts + 1)
	since := s.CPUStretch(cpu, s.CPUStretchIndex(cpu, ts)).Start
	for e := range s.trace.EventsOf(changes, max(s.trace.Search(since), to-farthestRows), to) {
		if entered, _ := states.Int(e); e.CPU() == cpu && int32(entered) >= 0 {
			state, known = entered, true
		}
	}
	return state, known
}
