package kernel

import (
	"iter"
	"sort"

	"tracetui/model"
	"tracetui/teval/scan"
)

// A Stretch is a time in which a thread or a CPU stayed in one state.
type Stretch struct {
	Start, Stop int64
	State       State
	Thread      model.Thread
	CPU         int    // that the thread is on, waits for or left; -1 if unknown
	Name        string // of the interrupt or call
	// StartRow and StopRow are the events at its ends, or -1.
	StartRow, StopRow int
}

// Duration is Stop - Start.
func (s Stretch) Duration() int64 { return s.Stop - s.Start }

// Within returns the part of the stretch that lies between two times.
func (s Stretch) Within(from, to int64) Stretch {
	s.Start = min(max(s.Start, from), to)
	s.Stop = max(min(s.Stop, to), s.Start)
	return s
}

// A Schedule answers questions about any moment of a trace, and is safe for
// concurrent use. Work that can be cancelled has a scan build its indexes first.
type Schedule struct {
	*Source
	Timelines      *scan.Index[timelines]
	Interrupts     *Interrupts
	Syscalls       *Syscalls
	Inheritance    *scan.Index[inheritance]
	BlockedReasons *scan.Index[blockedReasons]
	Thaws          *scan.Index[thaws]
	Cgroups        *scan.Index[cgroups]

	timers        *Timers
	binderReplies *scan.Index[binderReplies]
}

// New returns the schedule of a trace.
func New(trace *model.Trace) *Schedule {
	source := newSource(trace)
	s := &Schedule{
		Source:         source,
		Timelines:      scan.NewIndex(trace, source.startMachine),
		Interrupts:     newInterrupts(source),
		Syscalls:       newSyscalls(trace),
		Inheritance:    scan.NewIndex(trace, source.startInheritance),
		BlockedReasons: scan.NewIndex(trace, source.startBlockedReasons),
		Thaws:          scan.NewIndex(trace, source.startThaws),
		Cgroups:        scan.NewIndex(trace, source.startCgroups),
		binderReplies:  scan.NewIndex(trace, source.startBinderReplies),
	}
	s.timers = newTimers(s)
	return s
}

// LaneNeeds lists the indexes that lanes, wakers, boosts and blocked reasons read.
func (s *Schedule) LaneNeeds() []scan.Need {
	return []scan.Need{s.Timelines, s.Interrupts.Nested, s.timers.Expiries, s.Inheritance, s.BlockedReasons, s.binderReplies}
}

// StretchCount is the number of states that a thread went through.
func (s *Schedule) StretchCount(thread model.Thread) int { return s.History(thread).Len() }

// Stretch returns one of them, with no regard to interrupts. One that is Dead has no length.
func (s *Schedule) Stretch(thread model.Thread, i int) Stretch {
	h := s.History(thread)
	state, cpu := h.State(i)
	start, startRow := h.Start(i)
	stop, stopRow := h.Start(i + 1)
	return Stretch{Start: start, Stop: stop, State: state, Thread: thread, CPU: cpu, StartRow: int(startRow), StopRow: int(stopRow)}
}

// StretchIndex returns the index of the stretch that a time lies in, or else of the nearest.
func (s *Schedule) StretchIndex(thread model.Thread, ts int64) int {
	h := s.History(thread)
	return search(h.Len(), ts, h.Start)
}

// search returns the index of the last of some elements that starts at or before ts, or 0.
func search(count int, ts int64, start func(int) (int64, int32)) int {
	later := sort.Search(count, func(i int) bool {
		begins, _ := start(i)
		return begins > ts
	})
	return max(later-1, 0)
}

// Life returns when a thread was forked and when it exited, or else the ends of the trace.
func (s *Schedule) Life(thread model.Thread) (born, died int64) {
	h := s.History(thread)
	born = s.start
	if h.Len() == 0 {
		return born, s.end
	}
	if s.isForked(h) {
		born, _ = h.Start(0)
	}
	died, _ = h.Start(h.Len())
	return born, died
}

// isForked reports whether a thread's history, which is not empty, begins with its birth.
func (s *Schedule) isForked(h History) bool {
	_, row := h.Start(0)
	return row != noRow && s.trace.Event(int(row)).Type().Name() == "sched_wakeup_new"
}

// CPUStretchCount is the number of stretches on a CPU. They tile the Recorded time, so there is at least one.
func (s *Schedule) CPUStretchCount(cpu int) int { return s.CPUHistory(cpu).Len() }

// CPUStretchIndex returns the index of the stretch that a time lies in, or else of the nearest.
func (s *Schedule) CPUStretchIndex(cpu int, ts int64) int {
	r := s.CPUHistory(cpu)
	return search(r.Len(), ts, r.Start)
}

// CPUStretch returns one thread's time on a CPU, with no regard to interrupts.
func (s *Schedule) CPUStretch(cpu, i int) Stretch {
	r := s.CPUHistory(cpu)
	start, startRow := r.Start(i)
	stop, stopRow := r.Start(i + 1)
	out := Stretch{Start: start, Stop: stop, State: Running, Thread: r.Holder(i), CPU: cpu, StartRow: int(startRow), StopRow: int(stopRow)}
	if out.Thread == model.NoThread {
		out.State = Unknown
	} else if s.trace.IsIdle(out.Thread) {
		out.State = Idle
	}
	return out
}

// OfThread yields a thread's states that overlap [from, to), whole, with its
// running cut by interrupts. They tile its life, which starts when it is first seen.
func (s *Schedule) OfThread(thread model.Thread, from, to int64) iter.Seq[Stretch] {
	if s.trace.IsIdle(thread) {
		return s.ofIdleThread(thread, from, to)
	}
	return func(yield func(Stretch) bool) {
		for stretch := range s.stretchesOf(thread, from, to) {
			if stretch.State == Running {
				if !s.Interrupts.cut(stretch, from, to, yield) {
					return
				}
			} else if !yield(stretch) {
				return
			}
		}
	}
}

// ofIdleThread sees a CPU as its idle thread does: it runs, or others keep it waiting.
func (s *Schedule) ofIdleThread(thread model.Thread, from, to int64) iter.Seq[Stretch] {
	return func(yield func(Stretch) bool) {
		cpu, _ := s.trace.IdleCPU(thread)
		for stretch := range s.OfCPU(cpu, from, to) {
			switch {
			case stretch.State == Idle:
				stretch.State = Running
			case stretch.Thread == model.NoThread:
				stretch.State = Unknown
			case stretch.Thread != thread:
				stretch.State, stretch.Name = Preempted, ""
			}
			stretch.Thread = thread
			if !yield(stretch) {
				return
			}
		}
	}
}

// OfCPU yields who had a CPU in [from, to): whole stretches of threads, idle
// and interrupts. They tile the Recorded time.
func (s *Schedule) OfCPU(cpu int, from, to int64) iter.Seq[Stretch] {
	return func(yield func(Stretch) bool) {
		if cpu < 0 || cpu >= s.cpus {
			return
		}
		for i, n := s.CPUStretchIndex(cpu, from), s.CPUStretchCount(cpu); i < n; i++ {
			stretch := s.CPUStretch(cpu, i)
			if stretch.Start >= to || !s.Interrupts.cut(stretch, from, to, yield) {
				return
			}
		}
	}
}

// stretchesOf yields a thread's stretches that overlap [from, to), less those of no length.
func (s *Schedule) stretchesOf(thread model.Thread, from, to int64) iter.Seq[Stretch] {
	return func(yield func(Stretch) bool) {
		for i, n := s.StretchIndex(thread, from), s.StretchCount(thread); i < n; i++ {
			stretch := s.Stretch(thread, i)
			if stretch.Start >= to {
				return
			}
			if stretch.Stop > from && stretch.Start != stretch.Stop && !yield(stretch) {
				return
			}
		}
	}
}
