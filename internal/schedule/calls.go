package schedule

import (
	"context"
	"iter"
	"math"
	"slices"
	"sort"

	"tracetui/internal/chunked"
	"tracetui/internal/greatest"
	"tracetui/internal/memory"
	"tracetui/internal/prefetch"
	"tracetui/internal/scan"
	"tracetui/model"
)

// A Syscall is the rows of a system call's two ends. Enter is -1 for an exit with no entry.
// If the call has no exit, Exit is one of the negative values below.
type Syscall struct{ Enter, Exit int32 }

// Why a call has no exit.
const (
	Unfinished  = -1 - iota // the trace ends first
	Reentered               // its thread entered another
	Interleaved             // its thread left another: rt_sigreturn leaves as call -1, and a filter may have kept only one end
	Forgotten               // events were lost meanwhile
	Reversed                // its exit has an earlier time
)

// IsWhole reports whether the call has both its ends.
func (c Syscall) IsWhole() bool { return c.Enter >= 0 && c.Exit >= 0 }

func (c Syscall) firstRow() int {
	if c.Enter >= 0 {
		return int(c.Enter)
	}
	return int(c.Exit)
}

// syscallIndex holds each thread's calls in order.
type syscallIndex struct {
	threads []callsOfThread
	longest Longest
}

// Longest is what the pairing saw of the calls' durations. Reading them again would mean fetching the times of millions of events.
type Longest struct {
	// Call and Thread are of the longest whole call, the earliest of several.
	Call      Syscall
	Thread    model.Thread
	duration  int64
	Durations *greatest.Values
}

// Longest returns the longest calls.
func (s *Syscalls) Longest() Longest { return s.Calls.Get().longest }

type callsOfThread struct {
	calls chunked.List[Syscall]
	// number and since are of the latest entry.
	number, since int64
}

// A callPairer pairs the two ends of system calls.
type callPairer struct {
	*Syscalls
	*syscallIndex
	room       chunked.Arena[Syscall]
	lastGapRow int32
}

func (s *Syscalls) startPairing() (*syscallIndex, scan.Consumer) {
	index := &syscallIndex{
		threads: memory.MakeHuge[callsOfThread](s.trace.Threads()),
		longest: Longest{duration: -1, Durations: greatest.Hundredth(scan.Count(s.Exits))},
	}
	p := &callPairer{Syscalls: s, syscallIndex: index}
	stages := scan.Stages[crossing]{Decode: s.decodeAll, Apply: p.steps}
	consumer := stages.For(scan.Consumer{Gap: p.lose, Finish: p.finish})
	if s.Recorded() {
		consumer.Types = slices.Concat(s.Enters, s.Exits)
	}
	return index, consumer
}

// open returns the call that a thread is in, or nil.
func (p *callPairer) open(t *callsOfThread) *Syscall {
	last := t.calls.Last()
	if last == nil || last.Exit != Unfinished {
		return nil
	}
	if last.Enter < p.lastGapRow {
		last.Exit = Forgotten
		return nil
	}
	return last
}

// A crossing is one end of a call.
type crossing struct {
	number, ts int64
	thread     model.Thread
	row        int32
	enters     bool
}

// decodeAll appends the crossings of some rows.
func (s *Syscalls) decodeAll(batch []crossing, rows []int32) []crossing {
	first := len(batch)
	batch = slices.Grow(batch, len(rows))[:first+len(rows)]
	for i, row := range rows {
		e, c := s.trace.Event(int(row)), &batch[first+i]
		c.number, c.ts, c.thread = s.Number(e), e.Time(), e.Thread()
		c.row, c.enters = row, s.IsEnter(e)
	}
	return batch
}

func (p *callPairer) steps(batch []crossing) {
	for i := range batch {
		p.step(&batch[i])
	}
}

func (p *callPairer) step(c *crossing) {
	t := &p.threads[c.thread]
	// Testing this first leaves the processor one branch to guess: the others follow from it.
	if c.enters {
		p.enter(t, c)
	} else {
		p.leave(t, c)
	}
}

func (p *callPairer) enter(t *callsOfThread, c *crossing) {
	if open := p.open(t); open != nil {
		open.Exit = Reentered
	}
	p.room.Append(&t.calls, Syscall{Enter: c.row, Exit: Unfinished})
	t.number, t.since = c.number, c.ts
}

func (p *callPairer) leave(t *callsOfThread, c *crossing) {
	switch open := p.open(t); {
	case open == nil:
		p.room.Append(&t.calls, Syscall{Enter: noRow, Exit: c.row})
	case c.number != t.number:
		open.Exit = Interleaved
		p.room.Append(&t.calls, Syscall{Enter: noRow, Exit: c.row})
	case c.ts < t.since:
		open.Exit = Reversed
	default:
		open.Exit = c.row
		duration := c.ts - t.since
		p.longest.Durations.Offer(duration)
		if duration > p.longest.duration {
			p.longest.Call, p.longest.Thread, p.longest.duration = *open, c.thread, duration
		}
	}
}

func (p *callPairer) lose(gap model.Gap) { p.lastGapRow = int32(gap.Row) }

func (p *callPairer) finish(context.Context) error {
	if p.lastGapRow > 0 {
		for thread := range p.threads {
			p.open(&p.threads[thread])
		}
	}
	return nil
}

// Of returns a thread's calls in order. The caller must not change them.
func (s *Syscalls) Of(thread model.Thread) *chunked.List[Syscall] {
	return &s.Calls.Get().threads[thread].calls
}

// ByThread yields the calls of each thread in turn.
func (s *Syscalls) ByThread() iter.Seq2[model.Thread, *chunked.List[Syscall]] {
	threads := s.Calls.Get().threads
	return chunked.InTurn(0, model.Thread(len(threads)), func(thread model.Thread) *chunked.List[Syscall] { return &threads[thread].calls })
}

// PrefetchLatest asks for the last calls of a few threads.
func (s *Syscalls) PrefetchLatest(from, to model.Thread) {
	if !s.Recorded() {
		return
	}
	var ahead prefetch.Batch
	for thread := from; thread < to; thread++ {
		prefetch.Set(&ahead, int(thread-from), s.Of(thread).Last())
	}
	ahead.Fetch(int(to - from))
}

// NameOf names one of a thread's calls that has its entry.
func (s *Syscalls) NameOf(thread model.Thread, index int) string {
	t := &s.Calls.Get().threads[thread]
	// The call that a thread ends in is asked for most, and its number is at hand.
	if index == t.calls.Len()-1 && s.byType == nil {
		if name, known := s.names[t.number]; known {
			return name
		}
	}
	return s.Name(s.trace.Event(int(t.calls.At(index).Enter)))
}

// At names the call that a thread was in at a row, or returns "".
// A thread whose first event is an exit was in that call from the start.
func (s *Syscalls) At(thread model.Thread, row int) string {
	if !s.Recorded() || row < 0 {
		return ""
	}
	calls := s.Of(thread)
	begun := sort.Search(calls.Len(), func(i int) bool { return calls.At(i).firstRow() >= row })
	if begun == 0 {
		if calls.Len() > 0 && calls.At(0).Enter == noRow {
			return s.Name(s.trace.Event(calls.At(0).firstRow()))
		}
		return ""
	}
	call := calls.At(begun - 1)
	if call.Enter == noRow || call.Exit == Reversed || call.Exit >= 0 && int(call.Exit) < row {
		return ""
	}
	return s.Name(s.trace.Event(int(call.Enter)))
}

// InKernel returns the times between which a thread was in its i-th call. They are equal if it tells of none.
// A call whose exit is missing lasts until the thread's next.
func (s *Syscalls) InKernel(calls *chunked.List[Syscall], i int) (from, to int64) {
	call := *calls.At(i)
	from = s.trace.Event(call.firstRow()).Time()
	switch {
	case call.IsWhole():
		return from, s.trace.Event(int(call.Exit)).Time()
	case call.Enter == noRow && i == 0:
		return math.MinInt64, from
	case call.Enter == noRow, call.Exit == Reversed:
		return from, from
	case i+1 < calls.Len():
		return from, s.trace.Event(calls.At(i + 1).firstRow()).Time()
	}
	return from, math.MaxInt64
}
