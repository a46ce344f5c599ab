package schedule

import (
	"iter"

	"tracetui/internal/lazy"
	"tracetui/model"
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

// A Schedule answers questions about any moment of a trace. It builds each of
// its indexes when first asked, and is safe for concurrent use.
type Schedule struct {
	*Source
	Interrupts *Interrupts
	Syscalls   *Syscalls
	timelines  *lazy.Value[timelines]
	end        int64
	hasWaking  bool
}

// New returns the schedule of a trace.
func New(trace *model.Trace) *Schedule {
	source := NewSource(trace)
	return &Schedule{
		Source: source, Interrupts: newInterrupts(source), Syscalls: newSyscalls(trace),
		timelines: lazy.New(source.buildTimelines), end: trace.Info().End, hasWaking: Types(trace, "sched_waking") != nil,
	}
}

// Spans is the number of states that a thread went through.
func (s *Schedule) Spans(thread model.Thread) int { return len(s.timelines.Get().spans[thread]) }

// Span returns one of them, with no regard to interrupts. One that is Dead has no length.
func (s *Schedule) Span(thread model.Thread, i int) Stretch {
	spans := s.timelines.Get().spans[thread]
	at := spans[i]
	out := Stretch{Start: at.start, Stop: s.end, State: at.state, Thread: thread, CPU: int(at.cpu), StartRow: int(at.row), StopRow: noRow}
	if i+1 < len(spans) {
		out.Stop, out.StopRow = spans[i+1].start, int(spans[i+1].row)
	} else if at.state == Dead {
		out.Stop = at.start
	}
	return out
}

// SpanState is the State and the CPU of a Span, for loops that need no more.
func (s *Schedule) SpanState(thread model.Thread, i int) (State, int) {
	at := &s.timelines.Get().spans[thread][i]
	return at.state, int(at.cpu)
}

// EndsInSwitch reports whether a running span ends with the thread's switch-out, and not with a gap, an exec or the trace.
func (s *Schedule) EndsInSwitch(thread model.Thread, i int) bool {
	spans := s.timelines.Get().spans[thread]
	if i+1 == len(spans) || spans[i+1].row == noRow {
		return false
	}
	return spans[i+1].state != Dead || s.kinds[s.trace.Event(int(spans[i+1].row)).Type().ID()] == Switch
}

// SpanAt returns the index of the span that holds at a time, or else of the nearest.
func (s *Schedule) SpanAt(thread model.Thread, ts int64) int {
	spans := s.timelines.Get().spans[thread]
	return search(len(spans), ts, func(i int) int64 { return spans[i].start })
}

// Life returns when a thread was forked and when it exited, or else the ends of the trace.
func (s *Schedule) Life(thread model.Thread) (born, died int64) {
	born, died = s.trace.Info().Start, s.end
	if spans := s.timelines.Get().spans[thread]; len(spans) > 0 {
		if first := spans[0]; first.row != noRow && s.trace.Event(int(first.row)).Type().Name() == "sched_wakeup_new" {
			born = first.start
		}
		if last := spans[len(spans)-1]; last.state == Dead {
			died = last.start
		}
	}
	return born, died
}

// Turns is the number of holds on a CPU. They tile the trace, so there is at least one.
func (s *Schedule) Turns(cpu int) int { return len(s.timelines.Get().turns[cpu]) }

// Turn returns one thread's hold on a CPU, with no regard to interrupts.
func (s *Schedule) Turn(cpu, i int) Stretch {
	turns := s.timelines.Get().turns[cpu]
	at := turns[i]
	out := Stretch{Start: at.start, Stop: s.end, State: Running, Thread: at.thread, CPU: cpu, StartRow: int(at.row), StopRow: noRow}
	if i+1 < len(turns) {
		out.Stop, out.StopRow = turns[i+1].start, int(turns[i+1].row)
	}
	if at.thread == model.NoThread {
		out.State = Unknown
	} else if s.trace.IsIdle(at.thread) {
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
		for i, n := s.SpanAt(thread, from), s.Spans(thread); i < n; i++ {
			stretch := s.Span(thread, i)
			switch {
			case stretch.Start >= to:
				return
			case stretch.Stop <= from || stretch.Start == stretch.Stop:
			case stretch.State == Running:
				if !s.Interrupts.cut(stretch, from, to, yield) {
					return
				}
			case !yield(stretch):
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
			if stretch.Thread = thread; !yield(stretch) {
				return
			}
		}
	}
}

// OfCPU yields who had a CPU in [from, to): whole stretches of threads, idle
// and interrupts. They tile the trace.
func (s *Schedule) OfCPU(cpu int, from, to int64) iter.Seq[Stretch] {
	return func(yield func(Stretch) bool) {
		if cpu < 0 || cpu >= len(s.timelines.Get().turns) {
			return
		}
		turns := s.timelines.Get().turns[cpu]
		for i := turnAt(turns, from); i < len(turns) && turns[i].start < to; i++ {
			if !s.Interrupts.cut(s.Turn(cpu, i), from, to, yield) {
				return
			}
		}
	}
}

// Priority returns a thread's kernel priority as it was last seen at or before a time. Lower is more urgent.
func (s *Schedule) Priority(thread model.Thread, ts int64) (int64, bool) {
	spans := s.timelines.Get().spans[thread]
	at := s.SpanAt(thread, ts)
	for _, i := range [...]int{at, at - 1, at + 1} {
		if i >= 0 && i < len(spans) && spans[i].row != noRow {
			if prio, ok := s.priority(thread, s.trace.Event(int(spans[i].row))); ok {
				return prio, true
			}
		}
	}
	return 0, false
}

// OffCPU returns how long a thread is known to have been switched out between two times.
func (s *Schedule) OffCPU(thread model.Thread, from, to int64) (total int64) {
	for stretch := range s.OfThread(thread, from, to) {
		if stretch.State > Interrupted {
			total += stretch.Within(from, to).Duration()
		}
	}
	return total
}
