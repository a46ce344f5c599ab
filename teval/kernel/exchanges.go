package kernel

// What threads do around a sleep tells what it was for, where no system call does.

import "tracetui/model"

// IsAtWork reports whether a thread had something in hand at a time: it ran, waited for a CPU, or was in state D.
func (s *Schedule) IsAtWork(thread model.Thread, ts int64) bool {
	if !s.IsTask(thread) {
		return false
	}
	for stretch := range s.stretchesOf(thread, ts, ts+1) {
		return stretch.State != Sleeping && stretch.State != Unknown && stretch.State != Away
	}
	return false
}

// WokeLately reports whether a thread woke another in the run that it ended with a sleep, be it by way of a softirq.
func (s *Schedule) WokeLately(sleep Stretch, other model.Thread) bool {
	woke, found := s.LastWoke(sleep.Thread, other, sleep.Start)
	before, slept := s.SleepBefore(sleep)
	return found && (!slept || woke >= before.Stop)
}

// StartedBy returns the thread that forked another, if that was after a time.
func (s *Schedule) StartedBy(thread model.Thread, after int64) model.Thread {
	history := s.History(thread)
	if !s.IsTask(thread) || history.Len() == 0 || !s.isForked(history) {
		return model.NoThread
	}
	if born, row := history.Start(0); born >= after {
		return s.trace.Event(int(row)).Thread()
	}
	return model.NoThread
}

// LastWoke returns when a thread last woke another before a time, if that is among the other's last few wakeups.
func (s *Schedule) LastWoke(waker, woken model.Thread, before int64) (ts int64, found bool) {
	const mostStretches = 24
	if !s.IsTask(woken) || s.StretchCount(woken) == 0 {
		return 0, false
	}
	now := s.StretchIndex(woken, before)
	for i := now; i >= max(now-mostStretches, 0); i-- {
		if wait := s.Stretch(woken, i); wait.State == Runnable && wait.StartRow >= 0 && s.trace.Event(wait.StartRow).Thread() == waker {
			return wait.Start, true
		}
	}
	return 0, false
}

// RanBetween reports whether a thread had a CPU at some moment between two times.
func (s *Schedule) RanBetween(thread model.Thread, from, to int64) bool {
	for stretch := range s.stretchesOf(thread, from, to) {
		if stretch.State == Running {
			return true
		}
	}
	return false
}

// SleepBefore returns a thread's latest sleep before one of its stretches, if that was not long before.
func (s *Schedule) SleepBefore(stretch Stretch) (Stretch, bool) {
	const mostStretches = 64
	history, now := s.History(stretch.Thread), s.StretchIndex(stretch.Thread, stretch.Start)
	for i := now - 1; i >= max(now-mostStretches, 0); i-- {
		if state, _ := history.State(i); state.Asleep() {
			return s.Stretch(stretch.Thread, i), true
		}
	}
	return Stretch{}, false
}

// RestsUninterruptibly reports whether a sleep in state D is that of a driver's thread which waits for work so, as some do.
// Such a thread makes no system calls, and never sleeps in state S.
func (s *Schedule) RestsUninterruptibly(sleep Stretch) bool {
	const stretchesAround = 24
	if s.Syscalls.Latest(sleep.Thread, sleep.StartRow) != "" {
		return false
	}
	history, now := s.History(sleep.Thread), s.StretchIndex(sleep.Thread, sleep.Start)
	if s.isForked(history) {
		return false
	}
	blocks := 0
	for i := max(now-stretchesAround, 0); i < min(now+stretchesAround, history.Len()); i++ {
		switch state, _ := history.State(i); state {
		case Sleeping, Dead:
			return false
		case Blocked:
			blocks++
		}
	}
	return blocks > 1
}

// WaitForCPU returns how long a thread waited for a CPU between two times.
func (s *Schedule) WaitForCPU(thread model.Thread, from, to int64) int64 {
	return s.timeIn(State.WaitsForCPU, thread, from, to)
}

// Asleep returns how long a thread slept between two times.
func (s *Schedule) Asleep(thread model.Thread, from, to int64) int64 {
	return s.timeIn(State.Asleep, thread, from, to)
}

// Wakeups counts a thread's sleeps that end between two times.
func (s *Schedule) Wakeups(thread model.Thread, from, to int64) (count int) {
	for stretch := range s.stretchesOf(thread, from, to) {
		if stretch.State == Sleeping && stretch.Stop < to {
			count++
		}
	}
	return count
}

func (s *Schedule) timeIn(isWanted func(State) bool, thread model.Thread, from, to int64) (total int64) {
	for stretch := range s.stretchesOf(thread, from, to) {
		if isWanted(stretch.State) {
			total += stretch.Within(from, to).Duration()
		}
	}
	return total
}

// MayHaveYielded reports whether a thread may have begun a wait for a CPU itself, with sched_yield.
func (s *Schedule) MayHaveYielded(wait Stretch) bool {
	return !s.Syscalls.Recorded() || s.Syscalls.SleptIn(wait).Name == yieldCall
}

// UsualNap returns the longest of the sleeps before one, if the thread mostly wakes itself with timers. Otherwise it returns 0.
func (s *Schedule) UsualNap(sleep Stretch) (longest int64) {
	const sleeps, leastNaps = 16, 6
	naps := 0
	for range sleeps {
		var slept bool
		if sleep, slept = s.SleepBefore(sleep); !slept {
			break
		}
		longest = max(longest, sleep.Duration())
		if waker, _ := s.WakerOf(sleep); sleep.State == Sleeping && waker.mayBeTimer() {
			naps++
		}
	}
	if naps < leastNaps {
		return 0
	}
	return longest
}

// mayBeTimer is also true of a hard interrupt that the trace does not name.
func (w Waker) mayBeTimer() bool {
	return w.Timer != "" || w.Thread == model.NoThread && (IsTimerInterrupt(w.Name) || w.Name == "hardirq" || w.Name == "interrupt")
}
