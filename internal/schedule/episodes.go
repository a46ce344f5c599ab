package schedule

import (
	"iter"

	"tracetui/internal/chunked"
	"tracetui/internal/scan"
	"tracetui/model"
)

// An Ending says how far the end of an Episode is known.
type Ending uint8

// The endings.
const (
	Closed       Ending = iota // an event ended it
	Open                       // it lasts to the end of the trace
	Lost                       // it may have ended in a gap
	Contradicted               // a later event shows that it ended unseen
)

// An Episode is a thread's time in one state, whole: a migration cuts a wait into two spans, but not into two episodes.
type Episode struct {
	// First is its first span.
	First int
	// State is what it began as, even if its Ending makes that doubtful.
	State  State
	Ending Ending
	// Before and After are the states on its two sides, or Unknown.
	Before, After State
	// StartRow and StopRow are the events at its ends, or -1.
	StartRow, StopRow int32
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

// A History is one thread's spans, for loops over many of them.
type History struct {
	timelines *timelines
	spans     *chunked.List[span]
	end       int64
}

// History returns what a thread went through.
func (s *Schedule) History(thread model.Thread) History {
	t := s.Timelines.Get()
	return History{t, &t.threads[thread].spans, s.end}
}

// Histories yields those of a range of threads, sooner than History would give one after another.
func (s *Schedule) Histories(from, to model.Thread) iter.Seq2[model.Thread, History] {
	t := s.Timelines.Get()
	spansOf := func(thread model.Thread) *chunked.List[span] { return &t.threads[thread].spans }
	return func(yield func(model.Thread, History) bool) {
		for thread, spans := range chunked.InTurn(from, to, spansOf) {
			if !yield(thread, History{t, spans, s.end}) {
				return
			}
		}
	}
}

// MostEpisodes bounds the number of episodes that any one table can have: each needs an event of its own to end it.
func (s *Schedule) MostEpisodes() int { return scan.Count(s.types) }

// AllHistories yields that of every thread.
func (s *Schedule) AllHistories() iter.Seq2[model.Thread, History] {
	return s.Histories(0, model.Thread(s.trace.Threads()))
}

// Len is the number of spans.
func (h History) Len() int { return h.spans.Len() }

// State returns a span's state and CPU, which costs less than its times.
func (h History) State(i int) (State, int) {
	s := h.spans.At(i)
	return s.state(), int(s.cpu)
}

// Start returns when a span began, and the event that began it or -1. For Len it returns the end of the last span.
func (h History) Start(i int) (ts int64, row int32) {
	if i < h.spans.Len() {
		s := h.spans.At(i)
		return h.timelines.startOf(s.stamp), int32(h.timelines.startRow(s))
	}
	if last := h.spans.Last(); last.begun == Dead {
		return h.timelines.startOf(last.stamp), noRow
	}
	return h.end, noRow
}

// Bounds returns the times and the events at the ends of the episode that has a first span.
// Unlike Start, it gives the very event that began a wait, and not the one that names the waker.
func (h History) Bounds(first int) (start, stop int64, startRow, stopRow int32) {
	s := h.spans.At(first)
	start, startRow = h.timelines.startOf(s.stamp), int32(s.start.row())
	if s.flags&wokenEarly != 0 && h.spans.At(max(first-1, 0)).start == s.start {
		// It waited from its switch-out, and the waking is the only wakeup there is.
		startRow = int32(h.timelines.startRow(s))
	}
	next := h.after(first)
	if next == nil {
		return start, h.end, startRow, noRow
	}
	return start, h.timelines.startOf(next.stamp), startRow, int32(next.start.row())
}

// after returns the span that ends an episode, or nil.
func (h History) after(first int) *span {
	for i := first + 1; i < h.spans.Len(); i++ {
		if s := h.spans.At(i); s.flags&moved == 0 {
			return s
		}
	}
	return nil
}

// An EpisodeKind is the episodes that begin in one of some states, and not straight after one of some others.
type EpisodeKind struct{ States, NotAfter StateSet }

// Episodes visits those of a kind in order. It puts each in the caller's Episode, which can serve for every thread.
func (h History) Episodes(kind EpisodeKind, episode *Episode, visit func()) {
	before := Unknown
	for first, block := range h.spans.Blocks() {
		for i := range block {
			s := &block[i]
			if kind.States.has(s.begun) && !kind.NotAfter.has(before) && s.flags&moved == 0 {
				// Field by field, as copying a struct that was just put together stalls the processor.
				episode.First, episode.State, episode.Before = first+i, s.begun, before
				episode.StartRow, episode.ByWaking = int32(s.start.row()), s.flags&byWaking != 0
				if i+1 < len(block) && block[i+1].flags&moved == 0 {
					episode.end(s, &block[i+1])
				} else {
					episode.end(s, h.after(first+i))
				}
				visit()
			}
			before = s.state()
		}
	}
}

func (e *Episode) end(first, next *span) {
	e.After, e.StopRow = Unknown, noRow
	switch {
	case first.flags&lost != 0:
		e.Ending = Lost
	case first.flags&contradicted != 0:
		e.Ending = Contradicted
	case next == nil:
		e.Ending = Open
	case next.begun == Unknown:
		e.Ending = Lost
	default:
		e.Ending, e.After, e.StopRow = Closed, next.begun, int32(next.start.row())
	}
}

// EndsInSwitch reports whether a span ends with the thread's switch-out, and not with a gap, an exec or the trace.
func (h History) EndsInSwitch(i int) bool {
	return i+1 < h.spans.Len() && h.spans.At(i+1).flags&switchedOut != 0
}

// A Handover is the start of a turn on a CPU.
type Handover struct {
	// Thread got the CPU. It is NoThread if events were lost, or if the recording does not say who did.
	Thread model.Thread
	// Contradicted is set if it is seen to have lost the CPU unrecorded, some time before the next handover.
	Contradicted bool
	Row          int32 // or -1
}

// A Rota is one CPU's turns, for loops over many of them. They tile the trace, so there is at least one.
type Rota struct {
	timelines *timelines
	turns     *chunked.List[turn]
	end       int64
}

// Rota returns who had a CPU.
func (s *Schedule) Rota(cpu int) Rota {
	t := s.Timelines.Get()
	return Rota{t, &t.turns[cpu], s.end}
}

// Len is the number of turns.
func (r Rota) Len() int { return r.turns.Len() }

// Handover returns how a turn began.
func (r Rota) Handover(i int) Handover {
	t := r.turns.At(i)
	return Handover{Thread: max(t.given, ^t.given), Contradicted: t.given < 0, Row: int32(t.start.row())}
}

// Holder returns the thread that is known to have had a turn, or NoThread.
func (r Rota) Holder(i int) model.Thread { return r.turns.At(i).holder() }

// Start returns when a turn began, and the event that began it or -1. For Len it returns the end of the trace.
func (r Rota) Start(i int) (ts int64, row int32) {
	if i == r.turns.Len() {
		return r.end, noRow
	}
	t := r.turns.At(i)
	return r.timelines.startOf(t.stamp), int32(t.start.row())
}
