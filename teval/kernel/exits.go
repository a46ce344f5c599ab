package kernel

import "tracetui/model"

// exits lists those that no switch will tell of: perf stops following a thread before its last one.
func (s *Source) exits() []model.Exit {
	if s.Switches == nil || s.Whole {
		return nil
	}
	return s.trace.Exits()
}

// exitBefore ends the threads that exited before a time.
func (m *machine) exitBefore(ts int64) {
	for len(m.exits) > 0 && m.exits[0].Time < ts {
		m.exit(m.exits[0])
		m.exits = m.exits[1:]
	}
}

func (m *machine) exit(x model.Exit) {
	t := &m.threads[x.Thread]
	last := m.last(t)
	if last == nil || last.begun == Dead {
		return
	}
	m.now = max(m.now, min(x.Time, m.trace.Info().End))
	at, cpu := m.stampAt(m.now), last.cpu
	if last.state() != Running {
		// It ran to exit, so its last wait ended unseen.
		m.contradict(x.Thread, last)
		t.unseenIns++
	} else if cpu >= 0 && m.cpus[cpu].Last().given == x.Thread {
		m.cpus[cpu].Append(cpuStretch{stamp: at})
	}
	t.stretches.Append(threadStretch{stamp: at, cpu: cpu, begun: Dead})
}
