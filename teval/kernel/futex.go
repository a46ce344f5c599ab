package kernel

// A wait for a lock is a loss, and a wait for work is not, but both are futex calls. A contended mutex
// is awaited with the value 2, by glibc, Rust and Go alike, or else with FUTEX_LOCK_PI. So is musl's
// condition variable, but only a thread that took a mutex goes on to wake the same address.

import (
	"tracetui/model"
)

// The commands of futex.
const (
	futexWait       = 0
	futexWake       = 1
	futexLockPI     = 6
	futexWaitBitset = 9
	futexLockPI2    = 13
)

type futexCall struct {
	address, command int64
	value            int32
}

func (s *Syscalls) futexAt(row int32) (call futexCall, ok bool) {
	const commandMask = 0x7f
	if row < 0 {
		return call, false
	}
	enter := s.trace.Event(int(row))
	if name := s.Name(enter); name != "futex" && name != "futex_time64" {
		return call, false
	}
	address, _ := s.Argument(enter, 0)
	op, known := s.Argument(enter, 1)
	value, _ := s.Argument(enter, 2)
	return futexCall{address, op & commandMask, int32(value)}, known
}

// locksMutex reports whether one of a thread's calls waits for a mutex.
func (s *Syscalls) locksMutex(thread model.Thread, index int) bool {
	const (
		contended = 2
		// The unlock must be among the thread's next calls, unless it makes too few more to tell.
		mostCallsToUnlock = 64
		tooFewCalls       = 4
	)
	calls := s.Of(thread)
	wait, ok := s.futexAt(calls.At(index).Enter)
	switch {
	case !ok:
		return false
	case wait.command != futexWait && wait.command != futexWaitBitset:
		return wait.command == futexLockPI || wait.command == futexLockPI2
	case wait.value != contended:
		return hasWaitersBit(wait.value)
	}
	for i := index + 1; i < min(calls.Len(), index+mostCallsToUnlock); i++ {
		if next, ok := s.futexAt(calls.At(i).Enter); ok && next.command == futexWake && next.address == wait.address {
			return true
		}
	}
	return wait.command == futexWait && calls.Len()-index <= tooFewCalls && s.UsesGlibc()
}

// hasWaitersBit reports whether a value is FUTEX_WAITERS over a pid or less, as in a robust mutex and in all of musl's.
func hasWaitersBit(value int32) bool {
	const waiters, mostPIDs = 1 << 31, 1 << 22
	return uint32(value) > waiters && uint32(value) <= waiters+mostPIDs
}

// showsGlibc looks among the first system calls for those that glibc makes and musl does not.
func (s *Syscalls) showsGlibc() bool {
	const mostRows = 1 << 17
	for e := range s.trace.EventsOf(s.Enters, 0, min(s.trace.Len(), mostRows)) {
		if call, ok := s.futexAt(int32(e.Row())); ok && call.command == futexWaitBitset || s.Name(e) == "rseq" {
			return true
		}
	}
	return false
}

// EndOfRetries returns the thread that a sleep was for, if it was a wait on a lock or a brief one on any futex, which timed
// out, and was made again until that thread ended it. Python's threads wait for its global lock so.
func (s *Schedule) EndOfRetries(sleep Stretch) (Waker, bool) {
	const (
		longestTimeout, mostRetries = 20_000_000, 256
		// A condition variable of glibc has two words next to each other.
		wordSize = 4
		// Where the calls were not recorded, it takes several naps to tell.
		leastUnseen = 4
	)
	calls := s.Syscalls
	futexOf := func(sleep Stretch) (futexCall, bool) {
		if !calls.Recorded() {
			return futexCall{}, sleep.State == Sleeping
		}
		if call := calls.SleptIn(sleep); call.IsFutex() {
			return calls.futexAt(calls.Of(sleep.Thread).At(call.index).Enter)
		}
		return futexCall{}, false
	}
	first, isFutex := futexOf(sleep)
	isLock := calls.SleptIn(sleep).Purpose == ForLock
	next := s.StretchIndex(sleep.Thread, sleep.Start) + 1
	for retries := 0; isFutex && retries < mostRetries; retries++ {
		waker, woken := s.WakerOf(sleep)
		if woken && !waker.mayBeTimer() {
			return waker, (retries > 0 && calls.Recorded() || retries >= leastUnseen) && s.IsTask(waker.Thread)
		}
		if waker, signalled := s.lateSignal(sleep); signalled {
			return waker, true
		}
		timedOut := sleep
		for sleep.State = Unknown; !sleep.State.Asleep() && next < s.StretchCount(sleep.Thread); next++ {
			sleep = s.Stretch(sleep.Thread, next)
		}
		again, retried := futexOf(sleep)
		// A thread that works between its waits is keeping time with them.
		isAtOnce := sleep.State.Asleep() && sleep.Start-timedOut.Stop-s.WaitForCPU(sleep.Thread, timedOut.Stop, sleep.Start) < timedOut.Duration()/50
		isFutex = retried && isAtOnce && (isLock || timedOut.Duration() <= longestTimeout) && max(again.address-first.address, first.address-again.address) <= wordSize
	}
	return Waker{}, false
}

// lateSignal returns the thread that signalled a futex after the wait on it had timed out, but before the sleeper had a CPU again.
func (s *Schedule) lateSignal(sleep Stretch) (Waker, bool) {
	calls := s.Syscalls
	call := calls.SleptIn(sleep)
	if !call.IsFutex() {
		return Waker{}, false
	}
	if result, returned := calls.resultAt(sleep.Thread, call.index); !returned || result != 0 {
		return Waker{}, false
	}
	rows := calls.Of(sleep.Thread).At(call.index)
	wait, _ := calls.futexAt(rows.Enter)
	for e := range s.trace.EventsOf(calls.Enters, max(sleep.StopRow, int(rows.Enter)), int(rows.Exit)) {
		if signal, isFutex := calls.futexAt(int32(e.Row())); isFutex && signal.command == futexWake && signal.address == wait.address {
			return s.actorAt(e), true
		}
	}
	return Waker{}, false
}
