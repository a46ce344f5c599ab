package kernel

import (
	"strings"

	"tracetui/internal/linux"
	"tracetui/model"
)

// exitTime is how soon a thread that is killed is gone, in nanoseconds.
const exitTime = 10_000_000

// IsStopped reports whether a sleep is one that a signal, a debugger or the freezer imposed.
func (s *Schedule) IsStopped(sleep Stretch) bool {
	if !sleep.State.Asleep() || sleep.StartRow < 0 {
		return false
	}
	return sleep.State == Sleeping && strings.ContainsAny(s.Letters(s.trace.Event(sleep.StartRow)), "Tt") || s.IsFrozen(sleep)
}

// Death returns when a thread exited, if it did.
func (s *Schedule) Death(thread model.Thread) (ts int64, died bool) {
	count := s.StretchCount(thread)
	if count == 0 {
		return 0, false
	}
	last := s.Stretch(thread, count-1)
	return last.Start, last.State == Dead
}

// IsFinal reports whether a thread never went back to work after a sleep: the trace ended, or it was woken only to exit.
func (s *Schedule) IsFinal(sleep Stretch) bool {
	if sleep.StopRow == noRow {
		return sleep.Stop == s.end
	}
	if !s.exitsSoon(sleep.Thread, sleep.Stop) {
		return false
	}
	if index, inside := s.Syscalls.latest(sleep.Thread, sleep.StartRow); inside {
		if result, known := s.Syscalls.resultAt(sleep.Thread, index); known {
			return isSignalled(result)
		}
	}
	// With no system calls to go by, it was killed if its waker ended too, as a process's threads do together.
	waker, _ := s.WakerOf(sleep)
	return s.IsTask(waker.Thread) && s.exitsSoon(waker.Thread, sleep.Stop)
}

func isSignalled(result int64) bool {
	name, _ := linux.Errno(result)
	return name == "EINTR" || strings.HasPrefix(name, "ERESTART")
}

// wasCutShort reports whether a sleep is in no system call, and follows one that a signal ended.
func (s *Syscalls) wasCutShort(sleep Stretch) bool {
	index, inside := s.latest(sleep.Thread, sleep.StartRow)
	if index < 0 || inside {
		return false
	}
	result, _ := s.resultAt(sleep.Thread, index)
	return isSignalled(result)
}

func (s *Schedule) exitsSoon(thread model.Thread, ts int64) bool {
	death, died := s.Death(thread)
	return died && death-ts < exitTime
}

// FinalSleep returns the sleep that a thread never came back to work from.
func (s *Schedule) FinalSleep(thread model.Thread) (Stretch, bool) {
	const stretchesToExit = 16
	count := s.StretchCount(thread)
	for i := count - 1; i >= max(count-stretchesToExit, 0); i-- {
		sleep := s.Stretch(thread, i)
		if sleep.State.Asleep() && (i == count-1 || sleep.Duration() > exitTime) {
			return sleep, s.IsFinal(sleep)
		}
		if i == count-1 && sleep.State != Dead {
			break
		}
	}
	return Stretch{}, false
}
