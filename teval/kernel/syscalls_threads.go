package kernel

import (
	"iter"
	"math"
	"sort"

	"tracetui/internal/chunked"
	"tracetui/model"
	"tracetui/teval/internal/greatest"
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

// CrestsOf returns those of the durations of a thread's whole calls.
func (s *Syscalls) CrestsOf(thread model.Thread) greatest.Crests {
	return s.Calls.Get().threads[thread].crests
}

type callsOfThread struct {
	calls  chunked.List[Syscall]
	crests greatest.Crests
	// number is of the latest entry, and since is its time while the call is open.
	number, since int64
}

// Of returns a thread's calls in order. The caller must not change them.
func (s *Syscalls) Of(thread model.Thread) *chunked.List[Syscall] {
	return &s.Calls.Get().threads[thread].calls
}

// ByThread yields the calls of each thread in turn.
func (s *Syscalls) ByThread() iter.Seq2[model.Thread, *chunked.List[Syscall]] {
	return func(yield func(model.Thread, *chunked.List[Syscall]) bool) {
		for thread := range model.Thread(s.trace.Threads()) {
			if !yield(thread, s.Of(thread)) {
				return
			}
		}
	}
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
	case call.Enter == noRow, call.Exit == Reversed, s.leavesUnseen(call):
		return from, from
	case i+1 < calls.Len():
		return from, s.trace.Event(calls.At(i + 1).firstRow()).Time()
	}
	return from, math.MaxInt64
}
