package findings

// A wait for a lock is a loss, and a wait for work is not, but both are futex calls.
// glibc waits for a contended mutex with FUTEX_WAIT and the value 2, or with FUTEX_LOCK_PI,
// and for condition variables, semaphores and joins with FUTEX_WAIT_BITSET. musl waits for a
// condition variable as glibc does for a mutex, but does not go on to wake the same address.

import "tracetui/model"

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

func isFutex(name string) bool { return name == "futex" || name == "futex_time64" }

func (r *callReader) futex(row int32) (call futexCall, ok bool) {
	const commandMask = 0x7f
	if row < 0 {
		return call, false
	}
	enter := r.trace.Event(int(row))
	if !isFutex(r.syscalls.Name(enter)) {
		return call, false
	}
	if args, _, listed := r.args.Of(enter).Elements(enter); listed && len(args) > 2 {
		return futexCall{args[0], args[1] & commandMask, int32(args[2])}, true
	}
	address, _ := r.address.Int(enter)
	value, _ := r.value.Int(enter)
	op, known := r.op.Int(enter)
	return futexCall{address, op & commandMask, int32(value)}, known
}

// locksMutex reports whether one of a thread's calls waits for a mutex.
func (r *callReader) locksMutex(thread model.Thread, index int) bool {
	const (
		contended = 2
		// The unlock must be among the thread's next calls, unless it makes too few more to tell.
		mostCallsToUnlock = 64
		tooFewCalls       = 4
	)
	calls := r.syscalls.Of(thread)
	wait, ok := r.futex(calls.At(index).Enter)
	if !ok || wait.command != futexWait || wait.value != contended {
		return ok && (wait.command == futexLockPI || wait.command == futexLockPI2)
	}
	for i := index + 1; i < min(calls.Len(), index+mostCallsToUnlock); i++ {
		if next, ok := r.futex(calls.At(i).Enter); ok && next.command == futexWake && next.address == wait.address {
			return true
		}
	}
	return calls.Len()-index <= tooFewCalls
}

// showsGlibc looks among the first system calls for those that glibc makes and musl does not.
// A wait that never ends has no unlock to be known by.
func (r *callReader) showsGlibc() bool {
	const mostRows = 1 << 17
	for e := range r.trace.EventsOf(r.syscalls.Enters, 0, min(r.trace.Len(), mostRows)) {
		if call, ok := r.futex(int32(e.Row())); ok && call.command == futexWaitBitset || r.syscalls.Name(e) == "rseq" {
			return true
		}
	}
	return false
}
