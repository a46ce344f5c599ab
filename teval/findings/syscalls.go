package findings

import (
	"sort"
	"sync"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/scan"
)

// A sleepCall is the system call that a thread slept in.
type sleepCall struct {
	name string
	// isLock is set for a futex that is used as a mutex. Any other sleep may be a wait for work.
	isLock bool
}

// A callReader looks into the system calls that threads slept in.
type callReader struct {
	trace                    *model.Trace
	syscalls                 *kernel.Syscalls
	args, address, op, value scan.Field
	usesGlibc                func() bool
	tellsLocks               bool
}

func newCallReader(trace *model.Trace, syscalls *kernel.Syscalls) *callReader {
	r := &callReader{
		trace:      trace,
		syscalls:   syscalls,
		args:       scan.FieldOf(syscalls.Enters, "args"),
		address:    scan.FieldOf(syscalls.Enters, "uaddr"),
		op:         scan.FieldOf(syscalls.Enters, "op"),
		value:      scan.FieldOf(syscalls.Enters, "val"),
		tellsLocks: syscalls.Recorded() && scan.Types(trace, "sys_enter", "sys_enter_futex") != nil,
	}
	r.usesGlibc = sync.OnceValue(r.showsGlibc)
	return r
}

// latest returns the last call that a thread entered before a row, its index or else -1, and whether the thread was still in it.
func (r *callReader) latest(thread model.Thread, row int) (call kernel.Syscall, index int, inside bool) {
	if row < 0 || !r.syscalls.Recorded() {
		return call, -1, false
	}
	calls := r.syscalls.Of(thread)
	isLater := func(i int) bool {
		c := calls.At(i)
		return int(c.Enter) >= row || c.Enter < 0 && int(c.Exit) >= row
	}
	// Every thread's last sleep is looked into, and that needs no search.
	begun := calls.Len()
	if begun > 0 && isLater(begun-1) {
		begun = sort.Search(begun, isLater)
	}
	if begun == 0 {
		return call, -1, false
	}
	call = *calls.At(begun - 1)
	return call, begun - 1, call.Enter >= 0 && (call.Exit == kernel.Unfinished || call.Exit == kernel.Reentered || int(call.Exit) > row)
}

func (r *callReader) sleptIn(sleep kernel.Stretch) sleepCall {
	_, index, inside := r.latest(sleep.Thread, sleep.StartRow)
	if !inside {
		return sleepCall{}
	}
	name := r.syscalls.NameOf(sleep.Thread, index)
	return sleepCall{name: name, isLock: isFutex(name) && r.locksMutex(sleep.Thread, index)}
}

// signalled reports whether the system call of a sleep was cut short by a signal.
func (r *callReader) signalled(sleep kernel.Stretch) (signalled, known bool) {
	const (
		interrupted  = -4   // EINTR
		firstRestart = -512 // ERESTARTSYS
		lastRestart  = -516 // ERESTART_RESTARTBLOCK
	)
	call, _, inside := r.latest(sleep.Thread, sleep.StartRow)
	if !inside || call.Exit < 0 {
		return false, false
	}
	result, known := r.syscalls.Result.Int(r.trace.Event(int(call.Exit)))
	return result == interrupted || result <= firstRestart && result >= lastRestart, known
}
