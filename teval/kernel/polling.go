package kernel

// A thread can wait without one long sleep: it tries, fails and naps in turns, or it spins in sched_yield.

import (
	"slices"

	"tracetui/internal/linux"
	"tracetui/model"
)

// A Poll is a time in which a thread tried one call again and again, with a nap after each failure.
type Poll struct {
	Start, Stop int64
	// Call is the one that failed, and Error how.
	Call, Error string
	Tries       int
}

// isForWork reports whether the thread may only have been looking for something to do.
func (p Poll) isForWork() bool {
	return p.Error == "ENOENT" || PurposeOf(p.Call) == ForData || PurposeOf(p.Call) == ForEvents
}

// tryAgain lists the errors after which a program waits, and tries again.
var tryAgain = []string{"EAGAIN", "EACCES", "EBUSY", "EEXIST", "ENOENT", "ECONNREFUSED", "ETIMEDOUT"}

const yieldCall = "sched_yield"

// callsPerTry is the most that a thread makes between two naps of a poll.
const callsPerTry = 8

// FailedBefore reports whether a nap follows a call that failed, and so is a part of a poll.
func (s *Syscalls) FailedBefore(nap SleepCall) bool {
	poll, failed := s.failureBefore(nap.thread, nap.index)
	return nap.Purpose == ForTime && failed && (!poll.isForWork() || s.isRepeated(nap, poll.Call))
}

// PollsLock reports whether a nap is a part of a poll for something that another holds, as against one for work.
func (s *Syscalls) PollsLock(nap SleepCall) bool {
	if nap.Purpose != ForTime {
		return false
	}
	poll, failed := s.failureBefore(nap.thread, nap.index)
	return failed && !poll.isForWork() && (PurposeOf(poll.Call) != AnyPurpose || s.isRepeated(nap, poll.Call))
}

// isRepeated reports whether a call is made again after a nap, or failed before the nap before it. A lone failure may have nothing to do with a nap.
func (s *Syscalls) isRepeated(nap SleepCall, call string) bool {
	for i := nap.index + 1; i <= nap.index+callsPerTry; i++ {
		if s.nameAt(nap.thread, i) == call {
			return true
		}
	}
	for i := nap.index - 1; i >= max(nap.index-callsPerTry-1, 0); i-- {
		if s.isNap(nap.thread, i) {
			earlier, failed := s.failureBefore(nap.thread, i)
			return failed && earlier.Call == call
		}
	}
	return false
}

// failureBefore looks for a failed call between a nap and the one before it.
func (s *Syscalls) failureBefore(thread model.Thread, nap int) (Poll, bool) {
	for i := nap - 1; i >= max(nap-callsPerTry, 0) && !s.isNap(thread, i); i-- {
		result, _ := s.resultAt(thread, i)
		if name, failed := linux.Errno(result); failed && slices.Contains(tryAgain, name) {
			entered, _ := s.InKernel(s.Of(thread), i)
			poll := Poll{Start: entered, Call: s.nameAt(thread, i), Error: name}
			return poll, !poll.isForWork() || !s.succeededBefore(thread, nap, poll.Call)
		}
	}
	return Poll{}, false
}

// succeededBefore reports whether a call also succeeded between a nap and the one before it, as it does where a thread drains a socket.
func (s *Syscalls) succeededBefore(thread model.Thread, nap int, call string) bool {
	for i := nap - 1; i >= max(nap-callsPerTry, 0) && !s.isNap(thread, i); i-- {
		if result, _ := s.resultAt(thread, i); result >= 0 && s.nameAt(thread, i) == call {
			return true
		}
	}
	return false
}

func (s *Syscalls) isNap(thread model.Thread, index int) bool {
	return PurposeOf(s.nameAt(thread, index)) == ForTime
}

// PollAround returns the whole poll that a nap is a part of.
func (s *Syscalls) PollAround(nap SleepCall) (Poll, bool) {
	if !s.FailedBefore(nap) {
		return Poll{}, false
	}
	poll, _ := s.failureBefore(nap.thread, nap.index)
	calls := s.Of(nap.thread)
	for _, step := range []int{-1, 1} {
		for i, last := nap.index+min(step, 0), nap.index; i >= 0 && i < calls.Len() && (i-last)*step <= callsPerTry+1; i += step {
			if !s.isNap(nap.thread, i) {
				continue
			}
			try, failed := s.failureBefore(nap.thread, i)
			if !failed || try.Call != poll.Call {
				break
			}
			_, woke := s.InKernel(calls, i)
			poll.Start, poll.Stop = min(poll.Start, try.Start), max(poll.Stop, min(woke, s.trace.Info().End))
			poll.Tries++
			last = i
		}
	}
	return poll, true
}

// Rival returns the last other thread that made a poll's call meanwhile. Where that takes a lock, it likely released it.
func (s *Syscalls) Rival(poller model.Thread, poll Poll) model.Thread {
	rival := model.NoThread
	for e := range s.trace.EventsOf(s.Enters, s.trace.Search(poll.Start), s.trace.Search(poll.Stop)) {
		if e.Thread() != poller && PurposeOf(poll.Call) == ForLock && s.Name(e) == poll.Call {
			rival = e.Thread()
		}
	}
	return rival
}

// LastOfNaps returns the end of a row of like naps with next to no work between them, in which a thread polls its own memory.
func (s *Schedule) LastOfNaps(nap Stretch) (last Stretch, polls bool) {
	const leastNaps, mostNaps = 8, 4096
	follows := func(earlier, later Stretch) bool {
		work := later.Start - earlier.Stop - s.WaitForCPU(nap.Thread, earlier.Stop, later.Start)
		return work < nap.Duration()/8 && s.isNapLike(earlier, nap) && s.isNapLike(later, nap)
	}
	naps := 1
	for first := nap; naps < leastNaps; naps++ {
		earlier, slept := s.SleepBefore(first)
		if !slept || !follows(earlier, first) {
			break
		}
		first = earlier
	}
	last = nap
	for later := range s.stretchesOf(nap.Thread, nap.Stop, s.end) {
		if !later.State.Asleep() {
			continue
		}
		if !follows(last, later) || naps == mostNaps {
			// A thread that naps so until the trace ends only keeps time.
			return last, naps >= leastNaps && naps < mostNaps && later.StopRow != noRow
		}
		last, naps = later, naps+1
	}
	return last, false
}

func (s *Schedule) isNapLike(sleep, nap Stretch) bool {
	call := s.Syscalls.SleptIn(sleep)
	return call.Purpose == ForTime && !call.Until && sleep.Duration() >= nap.Duration()/4 && sleep.Duration() <= 2*nap.Duration()
}

// Spins reports whether a thread that ran was only waiting. Without system calls, that shows where it goes on to nap and look again.
func (s *Schedule) Spins(running Stretch) bool {
	const leastYields, leastNaps = 8, 2
	if !s.Syscalls.Recorded() {
		return s.napsAfter(running) >= leastNaps
	}
	first, _ := s.Syscalls.latest(running.Thread, s.trace.Search(running.Start))
	last, _ := s.Syscalls.latest(running.Thread, s.trace.Search(running.Stop))
	yields := func(eighths int) bool {
		return s.Syscalls.nameAt(running.Thread, first+(last-first)*eighths/8) == yieldCall
	}
	return last-first >= leastYields && yields(1) && yields(4) && yields(7)
}

// napsAfter counts the brief sleeps, each ended by an interrupt and followed by next to no work, that come straight after a long run.
func (s *Schedule) napsAfter(running Stretch) (naps int) {
	const stretchesPerNap, mostNaps = 3, 2
	brief := running.Duration() / 20
	if rest, slept := s.SleepBefore(running); slept {
		// A thread that goes back to its usual rests has only finished a long piece of work.
		brief = min(brief, rest.Duration()*2/3)
	}
	next := s.StretchIndex(running.Thread, running.Start) + 1
	for ; naps < mostNaps && next+stretchesPerNap < s.StretchCount(running.Thread); next += stretchesPerNap {
		nap, look := s.Stretch(running.Thread, next), s.Stretch(running.Thread, next+2)
		waker, woken := s.WakerOf(nap)
		if nap.State != Sleeping || !woken || waker.Thread != model.NoThread || nap.Duration() > brief || look.Duration() > nap.Duration()/8 {
			break
		}
		naps++
	}
	return naps
}

// Displaced returns the thread that lost its CPU to a run, and waited for one all through it.
func (s *Schedule) Displaced(running Stretch) model.Thread {
	if running.StartRow < 0 {
		return model.NoThread
	}
	other := s.trace.Event(running.StartRow).Thread()
	if !s.IsTask(other) || other == running.Thread || s.StretchCount(other) == 0 {
		return model.NoThread
	}
	if wait := s.Stretch(other, s.StretchIndex(other, running.Start)); wait.State != Preempted || wait.Stop < running.Stop {
		return model.NoThread
	}
	return other
}
