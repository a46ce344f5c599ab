package findings

// What the other CPUs did is told by a few looks at each, as a machine may have hundreds.

import "tracetui/teval/kernel"

// moment is one of some that are spread over a time.
func moment(look int, from, to int64) int64 { return from + (to-from)/(2*looks)*int64(2*look+1) }

// wasNearlyAlways reports whether a test held for nearly all of a time.
func wasNearlyAlways(from, to int64, holds func(ts int64) bool) bool {
	misses := 0
	for look := range looks {
		if !holds(moment(look, from, to)) {
			misses++
		}
		if !isNearlyAll(looks-misses, looks) {
			return false
		}
	}
	return true
}

// hasIdleCPUBeside reports whether another CPU had nothing to do for nearly all of a time.
func (s *search) hasIdleCPUBeside(own int, from, to int64) bool {
	for cpu := range s.Trace.Info().CPUs {
		if cpu != own && s.HasSchedule() && wasNearlyAlways(from, to, func(ts int64) bool { return s.Schedule.IsIdleAt(cpu, ts) }) {
			return true
		}
	}
	return false
}

// busyCPUs counts those that had work for nearly all of a time, and reports whether they are all that the trace tells of.
func (s *search) busyCPUs(from, to int64) (busy int, areAll bool) {
	for cpu := range s.Trace.Info().CPUs {
		if !s.HasSchedule() || s.Schedule.CPUStretch(cpu, s.Schedule.CPUStretchIndex(cpu, from+(to-from)/2)).State == kernel.Unknown {
			continue
		}
		if !wasNearlyAlways(from, to, func(ts int64) bool { return !s.Schedule.IsIdleAt(cpu, ts) }) {
			return busy, false
		}
		busy++
	}
	return busy, busy > 0
}

func (s *search) areAllBusy(from, to int64) bool {
	_, areAll := s.busyCPUs(from, to)
	return areAll
}
