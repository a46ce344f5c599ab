package findings

import (
	"tracetui/internal/scan"
	"tracetui/internal/schedule"
	"tracetui/model"
)

// A sleepCall is the system call that a thread slept in.
type sleepCall struct {
	name string
	// isLock is set for a futex that is used as a mutex. Any other sleep may be a wait for work.
	isLock bool
}

// A callReader finds the system calls around a few sleeps. It looks at the
// events beside each, as an index of all calls would take more memory than findings may.
type callReader struct {
	trace           *model.Trace
	syscalls        *schedule.Syscalls
	isEnter, isExit scan.TypeSet
	args, op, value scan.Field
	tellsLocks      bool
}

// nearbyRows is how far from a switch its thread's system call is looked for, for each CPU that writes events in between.
const nearbyRows = 64

func newCallReader(trace *model.Trace, syscalls *schedule.Syscalls) *callReader {
	return &callReader{
		trace:      trace,
		syscalls:   syscalls,
		isEnter:    scan.SetOf(syscalls.Enters),
		isExit:     scan.SetOf(syscalls.Exits),
		args:       scan.FieldOf(syscalls.Enters, "args"),
		op:         scan.FieldOf(syscalls.Enters, "op"),
		value:      scan.FieldOf(syscalls.Enters, "val"),
		tellsLocks: scan.Types(trace, "sys_enter", "sys_enter_futex") != nil,
	}
}

// nearest returns a thread's first entry or exit from a switch on, going back or forth.
func (r *callReader) nearest(thread model.Thread, row, step int) (model.Event, bool) {
	if row < 0 || r.syscalls.Enters == nil {
		return model.Event{}, false
	}
	cpu, own := r.trace.Event(row).CPU(), 0
	for left := nearbyRows * r.trace.Info().CPUs; left > 0 && own < nearbyRows && row >= 0 && row < r.trace.Len(); left-- {
		e := r.trace.Event(row)
		row += step
		if e.CPU() != cpu {
			continue
		}
		own++
		if r.isEnter.Has(e) || r.isExit.Has(e) {
			return e, e.Thread() == thread
		}
	}
	return model.Event{}, false
}

func (r *callReader) sleptIn(sleep schedule.Stretch) sleepCall {
	e, found := r.nearest(sleep.Thread, sleep.StartRow, -1)
	if !found || !r.isEnter.Has(e) {
		return sleepCall{}
	}
	name := r.syscalls.Name(e)
	return sleepCall{name: name, isLock: (name == "futex" || name == "futex_time64") && r.locksMutex(e)}
}

// locksMutex reads a futex call. The C library waits for a contended mutex with FUTEX_WAIT and the
// value 2, or with FUTEX_LOCK_PI. Condition variables, semaphores and joins use FUTEX_WAIT_BITSET.
func (r *callReader) locksMutex(enter model.Event) bool {
	const (
		commandMask = 0x7f
		wait        = 0
		lockPI      = 6
		lockPI2     = 13
		contended   = 2
	)
	op, known := r.op.Int(enter)
	value, _ := r.value.Int(enter)
	if args, _, listed := r.args.Of(enter).Elements(enter); listed && len(args) > 2 {
		op, value, known = args[1], args[2], true
	}
	command := op & commandMask
	return known && (command == lockPI || command == lockPI2 || command == wait && int32(value) == contended)
}

// signalled reports whether the system call that ends after a switch-in was cut short by a signal.
func (r *callReader) signalled(thread model.Thread, switchRow int) (signalled, known bool) {
	const (
		interrupted  = -4   // EINTR
		firstRestart = -512 // ERESTARTSYS
		lastRestart  = -516 // ERESTART_RESTARTBLOCK
	)
	e, found := r.nearest(thread, switchRow, 1)
	if !found || !r.isExit.Has(e) {
		return false, false
	}
	result, known := r.syscalls.Result.Int(e)
	return result == interrupted || result <= firstRestart && result >= lastRestart, known
}
