package tracefmt

// Some kernels describe their records wrongly. Vendors backport both faults and
// fixes, so each fault is recognised from the format and the records, and never
// from the kernel's version.

import (
	"math/bits"
	"sync/atomic"

	"tracetui/readers/internal/tracefmt/printfmt"
)

const (
	stateIdle = 0x80
	// The bit that marks a preempted task, up to the first releases of 4.14 and after them.
	oldPreempted = 0x1000
	newPreempted = 0x100
	// timesSlip is the padding that some 32-bit formats claim before calltime, and their records lack.
	timesSlip = 4
)

// quirks is what Inspect has found.
type quirks struct {
	// idleLeftInOne is set when the idle task, which never sleeps, was switched out in state 1.
	idleLeftInOne atomic.Bool
	shortExits    atomic.Bool
}

func (f *Format) isSwitch() bool { return f.System == "sched" && f.Name == "sched_switch" }

// Inspect looks in a record for what its format gets wrong or leaves unsaid, and reports
// whether it wants to see more records of that id. Readers call it while loading,
// from any goroutine; without it the formats are believed.
func (k *Kernel) Inspect(id int, record []byte) (again bool) {
	switch f := k.byID[id]; {
	case f == nil:
	case f.isSwitch():
		pid, state := f.Field("prev_pid"), f.Field("prev_state")
		if pid == nil || state == nil {
			return false
		}
		prev, ok := pid.Int(record)
		v, _ := state.Int(record)
		if ok && prev == 0 && v == 1 {
			k.quirks.idleLeftInOne.Store(true)
			return false
		}
		// A kernel with the fault never writes 0.
		return v != 0
	case f.isProbe() && k.isCode != nil:
		k.findCode(f, record)
		return true
	case f.Name == "funcgraph_exit" && k.LongSize == 4:
		if last := f.Field("rettime"); last != nil && len(record) == last.Offset+last.Size-timesSlip {
			k.quirks.shortExits.Store(true)
		}
	}
	return false
}

// Warnings says what could not be repaired of the faults that Inspect found.
func (k *Kernel) Warnings() []string {
	for _, f := range k.Formats {
		if f.isSwitch() && k.hasShiftedStates(f) {
			return []string{"this kernel records idle (I) and preempted (R+) threads alike; both are shown as R+"}
		}
	}
	return nil
}

// repairedEnv is env with the faults of the format put right.
func (k *Kernel) repairedEnv(f *Format) *printfmt.Env {
	env := k.env(f)
	switch {
	case f.isSwitch() && k.hasIdleState(f, oldPreempted):
		env.Repairs = map[string]func(uint64) uint64{"prev_state": stateOfIndex}
	case f.isSwitch() && k.hasShiftedStates(f):
		env.Repairs = map[string]func(uint64) uint64{"prev_state": stateOfShifted}
	case f.Name == "funcgraph_exit" && k.quirks.shortExits.Load():
		call, ret := fieldNamed(env.Fields, "calltime"), fieldNamed(env.Fields, "rettime")
		if call != nil && ret != nil && call.Offset >= timesSlip && ret.Offset == call.Offset+call.Size {
			call.Offset, ret.Offset = call.Offset-timesSlip, ret.Offset-timesSlip
		}
	}
	return env
}

// hasIdleState reports whether the print fmt has the states of 4.14 and later, and that bit for preemption.
func (k *Kernel) hasIdleState(f *Format, preempted int64) bool {
	program := printfmt.Compile(f.printFmt, k.env(f))
	if program == nil {
		return false
	}
	role, name := program.Meaning("prev_state")
	return role == printfmt.Named && name(stateIdle) == "I" && name(preempted) == "R+"
}

func (k *Kernel) hasShiftedStates(f *Format) bool {
	return k.quirks.idleLeftInOne.Load() && k.hasIdleState(f, newPreempted)
}

// stateOfIndex repairs Linux 4.14.0 to 4.14.63, which record a state's place in the list and not its bit.
func stateOfIndex(v uint64) uint64 {
	if v == 0 || v > uint64(bits.Len(stateIdle)) {
		return v
	}
	return 1 << (v - 1)
}

// stateOfShifted repairs 4.14.64 to 4.14.101 and 4.15 to 4.19.8, whose bits lie one place too high.
func stateOfShifted(v uint64) uint64 {
	if v >= newPreempted {
		return v
	}
	return v >> 1
}
