package kernel

// These are the steps of the machine that begin a wait for a CPU, or move it to another.

func (m *machine) wasWokenEarly(t *threadTimeline) bool {
	return t.early > 0 && moment(t.early-1) >= m.lastGapRow
}

func (m *machine) wake(s *step) {
	if !m.isTask(s.thread) {
		return
	}
	t := &m.threads[s.thread]
	isPlaced := s.kind == wakeupStep && s.target >= 0
	last := m.last(t)
	if s.kind == wakingStep && m.awaitsSinceWaking(t, last) {
		// The kernel traces a waking only for a thread that means to sleep, so this one ran meanwhile.
		m.contradict(s.thread, last)
	}
	switch {
	case last != nil && last.state() == Running:
		if s.kind == wakingStep {
			t.early = s.row + 1
			return
		}
	case last != nil && last.state().WaitsForCPU():
		if isPlaced && last.flags&placed == 0 {
			last.cpu = s.target
			last.flags |= placed
		}
	default:
		var flags stretchFlags
		if isPlaced {
			flags = placed
		}
		if s.kind == wakingStep {
			flags |= byWaking
		} else if m.wasWokenEarly(t) {
			flags |= wokenEarly
			m.wakings[s.row] = t.early - 1
		}
		m.begin(t, Runnable, s.target, flags)
	}
	t.early = 0
}

// awaitsSinceWaking reports whether a thread has been waiting for a CPU since an earlier sched_waking.
func (m *machine) awaitsSinceWaking(t *threadTimeline, last *threadStretch) bool {
	if last == nil || last.state() != Runnable {
		return false
	}
	first := t.stretches.Len() - 1
	for t.stretches.At(first).flags&moved != 0 {
		first--
	}
	woken := t.stretches.At(first)
	return woken.flags&(byWaking|wokenEarly) != 0 && m.startOf(woken.stamp) < m.now
}

func (m *machine) migrate(s *step) {
	t := &m.threads[s.thread]
	last := m.last(t)
	if last == nil || !last.state().WaitsForCPU() || s.target < 0 {
		return
	}
	// A move made by the waker, before it does anything else, is the choice of a CPU and not a change of one.
	if last.flags&placed == 0 && (m.hasWakeupToo || m.isWakersChoice(last.start, s)) {
		last.cpu = s.target
		if !m.hasWakeupToo {
			last.flags |= placed
		}
		return
	}
	last.flags |= placed
	m.begin(t, last.begun, s.target, placed|moved)
}

func (m *machine) isWakersChoice(woken moment, s *step) bool {
	wake := m.trace.Event(int(woken))
	if wake.CPU() != int(s.cpu) || wake.PID() != m.trace.Event(int(s.row)).PID() {
		return false
	}
	return s.cpu < 0 || m.cpus[s.cpu].Last().start < woken
}
