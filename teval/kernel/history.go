package kernel

import (
	"iter"

	"tracetui/internal/chunked"
	"tracetui/model"
	"tracetui/teval/scan"
)

// An Ending says how far the end of a WholeStretch is known.
type Ending uint8

// The endings.
const (
	Closed       Ending = iota // an event ended it
	Open                       // it lasts to the end of the trace
	Lost                       // it may have ended in a gap
	Contradicted               // a later event shows that it ended unseen
)

// A WholeStretch is a thread's time in one state, with the stretches that a migration cuts a wait into put together again.
type WholeStretch struct {
	// First is its first stretch.
	First int
	// State is what it began as, even if its Ending makes that doubtful.
	State  State
	Ending Ending
	// Before and After are the states on its two sides, or Unknown.
	Before, After State
	// StartRow and StopRow are the events at its ends, or -1.
	StartRow, StopRow int32
	// Duration is set if it is Closed.
	Duration int64
	// ByWaking is set if a sched_waking began it, which only a thread that meant to sleep gets.
	ByWaking bool
}

// A StateSet holds several states.
type StateSet uint16

// SetOf makes a StateSet.
func SetOf(states ...State) (set StateSet) {
	for _, state := range states {
		set |= 1 << state
	}
	return set
}

func (set StateSet) has(state State) bool { return set>>(state&15)&1 != 0 }

// A History is one thread's stretches, for loops over many of them.
type History struct {
	timelines *timelines
	stretches *chunked.List[threadStretch]
	end       int64
}

// History returns what a thread went through.
func (s *Schedule) History(thread model.Thread) History {
	t := s.Timelines.Get()
	return History{t, &t.threads[thread].stretches, s.end}
}

// Histories yields those of a range of threads.
func (s *Schedule) Histories(from, to model.Thread) iter.Seq2[model.Thread, History] {
	return func(yield func(model.Thread, History) bool) {
		for thread := from; thread < to; thread++ {
			if !yield(thread, s.History(thread)) {
				return
			}
		}
	}
}

// MostStretches bounds the number of whole stretches that any one table can have: each needs an event of its own to end it.
func (s *Schedule) MostStretches() int { return scan.Count(s.types) }

// AllHistories yields that of every thread.
func (s *Schedule) AllHistories() iter.Seq2[model.Thread, History] {
	return s.Histories(0, model.Thread(s.trace.Threads()))
}

// Len is the number of stretches.
func (h History) Len() int { return h.stretches.Len() }

// State returns a stretch's state and CPU, which costs less than its times.
func (h History) State(i int) (State, int) {
	s := h.stretches.At(i)
	return s.state(), int(s.cpu)
}

// Start returns when a stretch began, and the event that began it or -1. For Len it returns the end of the last stretch.
func (h History) Start(i int) (ts int64, row int32) {
	if i < h.stretches.Len() {
		s := h.stretches.At(i)
		return h.timelines.startOf(s.stamp), int32(h.timelines.startRow(s))
	}
	if last := h.stretches.Last(); last.begun == Dead {
		return h.timelines.startOf(last.stamp), noRow
	}
	return h.end, noRow
}

// Bounds returns the times and the events at the ends of the whole stretch that has a first stretch.
// Unlike Start, it gives the very event that began a wait, and not the one that names the waker.
func (h History) Bounds(first int) (start, stop int64, startRow, stopRow int32) {
	s := h.stretches.At(first)
	start, startRow = h.timelines.startOf(s.stamp), int32(s.start.row())
	if s.flags&wokenEarly != 0 && h.stretches.At(max(first-1, 0)).start == s.start {
		// It waited from its switch-out, and the waking is the only wakeup there is.
		startRow = int32(h.timelines.startRow(s))
	}
	next := h.after(first)
	if next == nil {
		return start, h.end, startRow, noRow
	}
	return start, h.timelines.startOf(next.stamp), startRow, int32(next.start.row())
}

// after returns the stretch that ends a whole one, or nil.
func (h History) after(first int) *threadStretch {
	for i := first + 1; i < h.stretches.Len(); i++ {
		if s := h.stretches.At(i); s.flags&moved == 0 {
			return s
		}
	}
	return nil
}

// A StretchKind is the whole stretches that begin in one of some states, and not straight after one of some others.
type StretchKind struct{ States, NotAfter StateSet }

// Wholes visits those of a kind in order. It puts each in the caller's WholeStretch, which can serve for every thread.
func (h History) Wholes(kind StretchKind, whole *WholeStretch, visit func()) {
	before := Unknown
	for i := range h.Len() {
		s := h.stretches.At(i)
		if kind.States.has(s.begun) && !kind.NotAfter.has(before) && s.flags&moved == 0 {
			whole.First, whole.State, whole.Before = i, s.begun, before
			whole.StartRow, whole.ByWaking = int32(s.start.row()), s.flags&byWaking != 0
			whole.end(h.timelines, s, h.after(i))
			visit()
		}
		before = s.state()
	}
}

func (w *WholeStretch) end(t *timelines, first, next *threadStretch) {
	w.After, w.StopRow = Unknown, noRow
	switch {
	case first.flags&lost != 0:
		w.Ending = Lost
	case first.flags&contradicted != 0:
		w.Ending = Contradicted
	case next == nil:
		w.Ending = Open
	case next.begun == Unknown:
		w.Ending = Lost
	default:
		w.Ending, w.After, w.StopRow = Closed, next.begun, int32(next.start.row())
		w.Duration = t.startOf(next.stamp) - t.startOf(first.stamp)
	}
}

// EndsInSwitch reports whether a stretch ends with the thread's switch-out, and not with a gap, an exec or the trace.
func (h History) EndsInSwitch(i int) bool {
	return i+1 < h.stretches.Len() && h.stretches.At(i+1).flags&switchedOut != 0
}

// A Handover is the start of a stretch on a CPU.
type Handover struct {
	// Thread got the CPU. It is NoThread if events were lost, or if the recording does not say who did.
	Thread model.Thread
	// Contradicted is set if it is seen to have lost the CPU unrecorded, some time before the next handover.
	Contradicted bool
	Row          int32 // or -1
}

// A CPUHistory is one CPU's stretches, for loops over many of them. They tile the trace, so there is at least one.
type CPUHistory struct {
	timelines *timelines
	stretches *chunked.List[cpuStretch]
	end       int64
}

// CPUHistory returns who had a CPU.
func (s *Schedule) CPUHistory(cpu int) CPUHistory {
	t := s.Timelines.Get()
	return CPUHistory{t, &t.cpus[cpu], s.end}
}

// Len is the number of stretches.
func (r CPUHistory) Len() int { return r.stretches.Len() }

// Handover returns how a stretch began.
func (r CPUHistory) Handover(i int) Handover {
	t := r.stretches.At(i)
	return Handover{Thread: max(t.given, ^t.given), Contradicted: t.given < 0, Row: int32(t.start.row())}
}

// Holder returns the thread that is known to have had a stretch, or NoThread.
func (r CPUHistory) Holder(i int) model.Thread { return r.stretches.At(i).holder() }

// Start returns when a stretch began, and the event that began it or -1. For Len it returns the end of the trace.
func (r CPUHistory) Start(i int) (ts int64, row int32) {
	if i == r.stretches.Len() {
		return r.end, noRow
	}
	t := r.stretches.At(i)
	return r.timelines.startOf(t.stamp), int32(t.start.row())
}
