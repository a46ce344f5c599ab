package kernel

import (
	"sort"
	"strings"

	"tracetui/model"
)

// A Purpose is what a system call sleeps for. It tells a thread that has nothing to do from one that is held up.
type Purpose uint8

// The purposes.
const (
	AnyPurpose Purpose = iota // the call is unknown, or does not mean to sleep
	ForEvents                 // work from anywhere: a poller, a new connection, a signal
	ForData                   // one descriptor or futex, which may bring work or an answer
	ForTime
	ForChild
	ForRoom // the other end to take what it has in hand
	ForLock
)

var purposes = purposesByName(map[Purpose]string{
	ForEvents: "epoll_wait epoll_pwait epoll_pwait2 poll ppoll select _newselect pselect6 accept accept4 " +
		"pause rt_sigsuspend sigsuspend rt_sigtimedwait io_uring_enter restart_syscall",
	ForData: "read readv recv recvfrom recvmsg recvmmsg splice msgrcv mq_timedreceive io_getevents io_pgetevents " +
		"futex futex_wait futex_waitv semop semtimedop ioctl",
	ForTime:  "nanosleep clock_nanosleep",
	ForChild: "wait4 waitid waitpid vfork clone clone3",
	ForRoom:  "write writev pwrite64 pwritev pwritev2 send sendto sendmsg sendmmsg sendfile sendfile64 msgsnd mq_timedsend connect",
	ForLock:  "flock fcntl fcntl64",
})

func purposesByName(lists map[Purpose]string) map[string]Purpose {
	byName := map[string]Purpose{}
	for purpose, names := range lists {
		for name := range strings.FieldsSeq(names) {
			byName[name] = purpose
			byName[name+"_time64"] = purpose
		}
	}
	return byName
}

// PurposeOf says what a call of some name sleeps for. Only its arguments tell a futex that is a lock.
func PurposeOf(call string) Purpose { return purposes[call] }

// A SleepCall is the system call that a thread slept in. Its Name is empty if there was none, or none was recorded.
type SleepCall struct {
	Name    string
	Purpose Purpose
	// Until is set for a sleep until a time, as against one for some time.
	Until bool
	// OfDay is set if that is a time of day, which somebody may set.
	OfDay bool

	thread model.Thread
	index  int // among the thread's calls
}

// IsFutex reports whether the call waits on a word of memory, as the locks between threads do.
func (c SleepCall) IsFutex() bool { return strings.HasPrefix(c.Name, "futex") }

// IsConnect reports whether the call opens a connection.
func (c SleepCall) IsConnect() bool { return c.Name == "connect" }

// IsSync reports whether the call waits until data is on its disk.
func (c SleepCall) IsSync() bool { return strings.Contains(c.Name, "sync") }

// AwaitsExec reports whether the call may wait in state D for its child to exec, as vfork does.
func (c SleepCall) AwaitsExec() bool { return c.Name == "vfork" || strings.HasPrefix(c.Name, "clone") }

// SleptIn returns the system call of a sleep.
func (s *Syscalls) SleptIn(sleep Stretch) SleepCall {
	index, inside := s.latest(sleep.Thread, sleep.StartRow)
	if !inside {
		return SleepCall{}
	}
	enter := s.trace.Event(int(s.Of(sleep.Thread).At(index).Enter))
	call := SleepCall{Name: s.Name(enter), thread: sleep.Thread, index: index}
	call.Purpose = PurposeOf(call.Name)
	switch {
	case s.locksMutex(sleep.Thread, index):
		call.Purpose = ForLock
	case s.pollsNothing(call.Name, enter):
		call.Purpose = ForTime
	case strings.HasPrefix(call.Name, "clock_nanosleep"):
		const timerAbstime, realTime, tai = 1, 0, 11
		clock, _ := s.Argument(enter, 0)
		flags, _ := s.Argument(enter, 1)
		call.Until = flags&timerAbstime != 0
		call.OfDay = call.Until && (clock == realTime || clock == tai)
	}
	return call
}

// pollsNothing reports whether a call of poll or select has no descriptors, which is an old way to sleep.
func (s *Syscalls) pollsNothing(name string, enter model.Event) bool {
	count, known := int64(0), false
	switch strings.TrimSuffix(name, "_time64") {
	case "poll", "ppoll":
		count, known = s.Argument(enter, 1)
	case "select", "_newselect", "pselect6":
		count, known = s.Argument(enter, 0)
	}
	return known && int32(count) == 0
}

// IsInFault reports whether a sleep is a program's, and in no system call. Unless it was stopped, only the use of memory puts a program there.
func (s *Syscalls) IsInFault(sleep Stretch) bool {
	index, inside := s.latest(sleep.Thread, sleep.StartRow)
	return sleep.State.Asleep() && index >= 0 && !inside && (sleep.State == Blocked || s.hasAllCalls()) && s.Of(sleep.Thread).At(index).Exit >= 0
}

// InUserSpace reports whether a thread is known to have made no system call from a time up to a row.
func (s *Syscalls) InUserSpace(thread model.Thread, since int64, row int) bool {
	index, inside := s.latest(thread, row)
	if index < 0 || inside {
		return false
	}
	exit := s.Of(thread).At(index).Exit
	return exit >= 0 && s.trace.Event(int(exit)).Time() < since
}

// Latest names the last call that a thread entered before a row, or returns "".
func (s *Syscalls) Latest(thread model.Thread, row int) string {
	index, _ := s.latest(thread, row)
	return s.nameAt(thread, index)
}

// nameAt returns "" for a call that is not there, or has no entry.
func (s *Syscalls) nameAt(thread model.Thread, index int) string {
	if index < 0 || index >= s.Of(thread).Len() || s.Of(thread).At(index).Enter < 0 {
		return ""
	}
	return s.Name(s.trace.Event(int(s.Of(thread).At(index).Enter)))
}

// latest returns the index of the last call that a thread began before a row, or else -1, and whether it was still in it.
func (s *Syscalls) latest(thread model.Thread, row int) (index int, inside bool) {
	if row < 0 || !s.Recorded() {
		return -1, false
	}
	calls := s.Of(thread)
	index = sort.Search(calls.Len(), func(i int) bool { return calls.At(i).firstRow() >= row }) - 1
	if index < 0 {
		return index, false
	}
	call := calls.At(index)
	return index, call.Enter >= 0 && (call.Exit == Unfinished || call.Exit == Reentered || int(call.Exit) > row)
}

// resultAt returns what one of a thread's calls returned.
func (s *Syscalls) resultAt(thread model.Thread, index int) (int64, bool) {
	exit := s.Of(thread).At(index).Exit
	if exit < 0 {
		return 0, false
	}
	return s.Result.Int(s.trace.Event(int(exit)))
}

// Busiest names the call that had most of a time of a thread's, and gives how much. It returns "" if there was none.
func (s *Syscalls) Busiest(thread model.Thread, from, to int64) (name string, took int64) {
	if !s.Recorded() {
		return "", 0
	}
	calls, totals := s.Of(thread), map[string]int64{}
	first, _ := s.latest(thread, s.trace.Search(from))
	for i := max(first, 0); i < calls.Len(); i++ {
		entered, left := s.InKernel(calls, i)
		if entered >= to {
			break
		}
		call := s.nameAt(thread, i)
		totals[call] += max(min(left, to)-max(entered, from), 0)
		if call != "" && totals[call] > took {
			name, took = call, totals[call]
		}
	}
	return name, took
}

// hasAllCalls is false for the events of single calls, of which a recording may have only some.
func (s *Syscalls) hasAllCalls() bool { return s.Enters[0].Name() == "sys_enter" }
