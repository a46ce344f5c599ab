package kernel

// The threads of a process share one table of descriptors, but ftrace seldom says which process a thread is in.
// So threads are also joined by the calls that cloned them, and by private futexes, which never reach another process.

import (
	"cmp"
	"slices"

	"tracetui/model"
	"tracetui/teval/scan"
)

// threadSets is a union-find. The lowest thread stands for its set.
type threadSets []model.Thread

func (s threadSets) find(thread model.Thread) model.Thread {
	for s[thread] != thread {
		s[thread] = s[s[thread]]
		thread = s[thread]
	}
	return thread
}

func (s threadSets) join(a, b model.Thread) {
	if a != model.NoThread && b != model.NoThread {
		a, b = s.find(a), s.find(b)
		s[max(a, b)] = min(a, b)
	}
}

func (u *Uses) shareTables() {
	trace := u.syscalls.trace
	sets := make(threadSets, len(u.threads))
	for thread := range sets {
		sets[thread] = model.Thread(thread)
	}
	forks := u.forks()
	u.joinByProcess(sets, forks)
	for _, fork := range forks {
		_, hasProcess := trace.TGID(fork.Child)
		if isThread, _ := u.madeThread(fork); isThread && !hasProcess {
			sets.join(fork.Parent, fork.Child)
		}
	}
	u.joinByFutexes(sets)
	for i := range u.threads {
		thread := model.Thread(i)
		first := &u.threads[sets.find(thread)]
		if first.table == nil {
			first.table = &descriptorTable{uses: u}
		}
		u.threads[thread].table = first.table
		if len(u.threads[thread].verbs) > 0 {
			first.table.threads = append(first.table.threads, thread)
			first.table.all.add(u.threads[thread].habits)
		}
	}
	for _, fork := range forks {
		parent, child := u.threads[fork.Parent].table, u.threads[fork.Child].table
		// A table is older than those copied from it, whatever a damaged file says.
		if parent != child && child.parent == nil && !child.wasCopied {
			child.parent, child.copiedAt, parent.wasCopied = parent, int32(fork.Row), true
		}
	}
}

// forks are the trace's own, or else those that the results of system calls tell.
func (u *Uses) forks() []model.Fork {
	trace := u.syscalls.trace
	forks := trace.Forks()
	if forks != nil {
		return forks
	}
	for i := range u.threads {
		for v, call := range u.callsOf(model.Thread(i)) {
			if v != forking && v != cloning && v != cloning3 || call.Enter < 0 {
				continue
			}
			if pid, _ := u.syscalls.result(call); pid > 0 {
				child := trace.ThreadAt(int(pid), trace.Event(int(call.Exit)))
				forks = append(forks, model.Fork{Row: int(call.Enter), Parent: model.Thread(i), Child: child})
			}
		}
	}
	slices.SortFunc(forks, func(a, b model.Fork) int { return a.Row - b.Row })
	return slices.DeleteFunc(forks, func(f model.Fork) bool { return f.Child == model.NoThread })
}

func (u *Uses) joinByProcess(sets threadSets, forks []model.Fork) {
	trace := u.syscalls.trace
	if trace.Len() == 0 {
		return
	}
	born := make([]int, len(sets))
	for _, fork := range forks {
		born[fork.Child] = fork.Row
	}
	// Where the main thread has no events, the first of the others stands in.
	standIns := map[int]model.Thread{}
	for i := range sets {
		thread := model.Thread(i)
		if tgid, _ := trace.TGID(thread); tgid > 0 && tgid != trace.PID(thread) {
			standIns[tgid] = cmp.Or(standIns[tgid], thread)
			sets.join(thread, cmp.Or(trace.ThreadAt(tgid, trace.Event(born[thread])), standIns[tgid]))
		}
	}
}

// madeThread goes by the system call of a fork, to tell a thread from a process.
func (u *Uses) madeThread(fork model.Fork) (isThread, known bool) {
	const cloneThread = 0x10000
	switch v, call := u.callAt(fork.Parent, fork.Row); v {
	case forking:
		return false, true
	case cloning:
		flagsAt := 0
		if u.syscalls.trace.Info().Arch == "s390x" {
			flagsAt = 1
		}
		return u.syscalls.intArgument(call.Enter, flagsAt)&cloneThread != 0, true
	case cloning3:
		// Its flags are not recorded. The C library uses it for threads, and to spawn a program.
		return !u.threads[fork.Child].has(executing), true
	}
	return false, false
}

// privateFutex returns the address of a call to a futex that only one process can use.
func (u *Uses) privateFutex(v verb, call Syscall) (address int64, ok bool) {
	const private = 128
	if v != futexing || call.Enter < 0 || u.syscalls.intArgument(call.Enter, 1)&private == 0 {
		return 0, false
	}
	return u.syscalls.Argument(u.syscalls.trace.Event(int(call.Enter)), 0)
}

func (u *Uses) joinByFutexes(sets threadSets) {
	trace := u.syscalls.trace
	var users []model.Thread
	isNeeded := false
	for i := range u.threads {
		if u.threads[i].has(futexing) {
			_, known := trace.TGID(model.Thread(i))
			users, isNeeded = append(users, model.Thread(i)), isNeeded || !known
		}
	}
	wakes := scan.Types(trace, "sched_waking")
	if wakes == nil {
		wakes = scan.Types(trace, "sched_wakeup")
	}
	switch {
	case !isNeeded:
	case wakes == nil:
		u.joinByAddresses(sets, users)
	default:
		u.joinByWakeups(sets, wakes)
	}
}

// joinByWakeups joins a thread to one that it woke through a private futex.
func (u *Uses) joinByWakeups(sets threadSets, wakes []*model.Type) {
	trace := u.syscalls.trace
	pid := scan.FieldOf(wakes, "pid")
	for e := range trace.EventsOf(wakes, 0, trace.Len()) {
		waker := e.Thread()
		if !u.threads[waker].has(futexing) {
			continue
		}
		wokenPID, _ := pid.Int(e)
		woken := trace.ThreadAt(int(wokenPID), e)
		if !u.threads[woken].has(futexing) || sets.find(waker) == sets.find(woken) {
			continue
		}
		address, wakes := u.privateFutex(u.callAt(waker, e.Row()))
		awaited, waits := u.privateFutex(u.callAt(woken, e.Row()))
		if wakes && (waits && address == awaited || u.beganInFutex(woken, e.Row())) {
			sets.join(waker, woken)
		}
	}
}

// beganInFutex reports whether a thread was still, at a row, in a futex call that it entered before the trace.
func (u *Uses) beganInFutex(thread model.Thread, row int) bool {
	first := u.syscalls.Of(thread).At(0)
	return first.Enter < 0 && int(first.Exit) > row && u.threads[thread].verbs[0] == futexing
}

// joinByAddresses joins the threads that used one private futex. It cannot tell apart the forks of a process.
func (u *Uses) joinByAddresses(sets threadSets, threads []model.Thread) {
	users := map[int64]model.Thread{}
	for _, thread := range threads {
		for v, call := range u.callsOf(thread) {
			if address, ok := u.privateFutex(v, call); ok {
				sets.join(thread, users[address])
				users[address] = thread
			}
		}
	}
}
