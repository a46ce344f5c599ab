package kernel

// A sched_switch names both its threads, so each one checks the one before it on
// its CPU. Where many fail that check, the recording follows some tasks only, and
// even the stretches that nothing contradicts may hide switches. It is one of two kinds:
//
//   - ftrace's pid filter keeps a switch if either thread is followed. A followed
//     thread is then seen whole, and of the others nothing is sure.
//   - perf without -a keeps a switch if the thread that leaves is followed. Idle
//     never leaves, and a followed thread comes back unseen unless it follows another.

import (
	"tracetui/internal/units"
	"tracetui/model"
)

const (
	// A recording is partial if more than one switch in this many is contradicted, and at least a few are.
	partialOneIn   = 20
	partialAtLeast = 3
	// In any other, a thread's totals are untold if more than one of its stretches in this many follows an unseen switch.
	untoldOneIn = 8
)

// coverage says how much of the scheduler a recording shows.
type coverage struct {
	switches, contradictions int
	idleLeaves               bool
	partial                  bool
	// sole holds the CPUs that never switch, but whose events all name one thread.
	sole map[int]SoleThread
}

func (t *threadTimeline) unseen() int { return int(t.unseenIns + t.unseenOuts) }

func (m *machine) judgeCoverage() {
	oftenContradicted := m.contradictions >= partialAtLeast && m.contradictions*partialOneIn > m.switches
	m.partial = m.source.form == tracepoints && (!m.source.Whole || oftenContradicted)
	if !m.partial {
		for thread := range m.threads {
			t := &m.threads[thread]
			t.untold = t.unseen()*untoldOneIn > t.stretches.Len()
		}
		return
	}
	followed := m.followedByPerf()
	if m.idleLeaves {
		followed = m.followedByFilter()
	}
	for thread := range m.threads {
		m.keepWhatIsSure(&m.threads[thread], followed[thread])
	}
	for cpu := range m.cpus {
		for i := range m.cpus[cpu].Len() {
			if stretch := m.cpus[cpu].At(i); !followed[stretch.holder()] || stretch.start == traceStart && !m.idleLeaves {
				stretch.contradict()
			}
		}
	}
}

// followedByPerf picks the threads that were seen to leave a CPU.
func (m *machine) followedByPerf() []bool {
	followed := make([]bool, len(m.threads))
	for thread := range m.threads {
		stretches := &m.threads[thread].stretches
		for i := 0; i < stretches.Len() && !followed[thread]; i++ {
			followed[thread] = stretches.At(i).flags&switchedOut != 0
		}
	}
	return followed
}

// followedByFilter picks the threads that nothing contradicts, and that share a switch with one that is not followed.
func (m *machine) followedByFilter() []bool {
	followed := make([]bool, len(m.threads))
	isOutsider := func(thread model.Thread) bool { return !m.isTask(thread) || m.threads[thread].unseen() > 0 }
	for cpu := range m.cpus {
		cpus := &m.cpus[cpu]
		for i := 1; i < cpus.Len(); i++ {
			stretch := cpus.At(i)
			if stretch.start < 0 {
				continue
			}
			prev, next := m.trace.Event(int(stretch.start)).Thread(), max(stretch.given, ^stretch.given)
			if isOutsider(prev) && !isOutsider(next) {
				followed[next] = true
			}
			if isOutsider(next) && !isOutsider(prev) {
				followed[prev] = true
			}
		}
	}
	return followed
}

func (m *machine) keepWhatIsSure(t *threadTimeline, followed bool) {
	t.untold = !followed || t.unseen() > 0
	for i := range t.stretches.Len() {
		switch s := t.stretches.At(i); {
		case s.begun == Dead:
		case !followed:
			s.flags |= contradicted
		case s.begun == Running && s.start < 0 && !m.idleLeaves:
			// Under perf, the first to leave a CPU need not have had it from the start.
			t.untold = true
			s.stamp = m.stampAt(m.time(t.stretches.At(i + 1).start))
		}
	}
}

// Told reports whether enough of a thread's switches were recorded to add up its time.
func (s *Schedule) Told(thread model.Thread) bool { return !s.Timelines.Get().threads[thread].untold }

// Unseen returns how many of a thread's switches others show to be missing.
func (s *Schedule) Unseen(thread model.Thread) int { return s.Timelines.Get().threads[thread].unseen() }

// LacksSwitches reports whether any switch shows that another was not recorded.
func (s *Schedule) LacksSwitches() bool { return s.Timelines.Get().coverage.contradictions > 0 }

// Warnings says what the switches cannot tell, and what to record instead.
func (s *Schedule) Warnings() []string {
	c := &s.Timelines.Get().coverage
	found := units.Count(c.contradictions) + " of " + units.Count(c.switches) + " switches found another thread on the CPU than the last one left there"
	switch {
	case c.partial && c.idleLeaves:
		return []string{"the recording follows some tasks only: " + found + ". What that hides is left out or empty; " +
			"for all threads, record with no pid filter (set_event_pid, or trace-cmd's -P and -F)"}
	case c.partial:
		return []string{"the recording has the switch-outs of some tasks, and not their switch-ins. What that hides is left out or empty; " +
			"record with perf record -a, or add --switch-events"}
	case c.contradictions > 0:
		return []string{found + ", so some were not recorded, and the intervals around those are left out. " +
			"If it follows some tasks only, record with no pid filter, or with perf record -a"}
	}
	return nil
}
