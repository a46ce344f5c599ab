package linux

import (
	"cmp"
	"fmt"
	"math/bits"
)

// States of all kernels are below this.
const stateLimit = 0x2000

// States is the values of prev_state in a trace that does not say what they mean.
type States struct {
	seen        [stateLimit]bool
	idleLeftAs1 bool // the idle thread, which never sleeps, was switched out in state 1
	freezable   bool // a bit was set that only a task's own word has
}

// See notes the state in which a thread left its CPU.
func (e *States) See(state int64, isIdle bool) {
	if uint64(state) < stateLimit {
		e.seen[state] = true
	}
	e.idleLeftAs1 = e.idleLeftAs1 || isIdle && state == 1
	e.freezable = e.freezable || state == taskFreezable|taskInterruptible
}

// Join adds what was seen elsewhere.
func (e *States) Join(other *States) {
	for state, seen := range other.seen {
		e.seen[state] = e.seen[state] || seen
	}
	e.idleLeftAs1 = e.idleLeftAs1 || other.idleLeftAs1
	e.freezable = e.freezable || other.freezable
}

// Label names the numbers that were seen. The kernel's release may be empty.
func (e *States) Label(release string) func(int64) string {
	var major int
	_, _ = fmt.Sscanf(release, "%d.", &major) // 0 is as good as unknown
	if e.freezable || major >= 5 && e.seen[taskNoLoad|taskUninterruptible] {
		return taskState
	}
	name, names := e.encoding(major), map[int64]string{}
	for state, seen := range e.seen {
		if seen {
			names[int64(state)] = name(int64(state))
		}
	}
	return func(state int64) string { return names[state] }
}

// Bits of the word in which a task keeps its state, since Linux 4.14.
const (
	taskInterruptible   = 0x1
	taskUninterruptible = 0x2
	taskDead            = 0x80
	taskNoLoad          = 0x400
	taskRTLockWait      = 0x1000
	taskFreezable       = 0x2000
	taskFrozen          = 0x8000
)

// taskState gives that word the letter that the tracepoint would have. Tracers that are written in BPF record the word itself.
func taskState(state int64) string {
	const letters = "RSDTtXZP"
	switch {
	case state&taskNoLoad != 0:
		return "I"
	case state&taskDead != 0:
		return "X"
	case state&(taskRTLockWait|taskFrozen) != 0:
		return "D"
	}
	index := bits.Len8(uint8(state))
	return letters[index : index+1]
}

// encoding picks, among those that kernels have had, the one that the numbers fit. Before Linux 5 the release
// does not tell, as vendors backported both faults and fixes.
func (e *States) encoding(major int) func(int64) string {
	const letters = "RSDTtXZPI"
	var all int64
	combined := false
	for state, seen := range e.seen {
		if seen {
			all |= int64(state)
			combined = combined || state&(state-1) != 0
		}
	}
	switch {
	case major >= 5:
		return currentStates
	case e.idleLeftAs1 && !e.seen[0]: // 4.15 to 4.19: each letter is one bit too high
		return func(state int64) string { return BitNames(state, "R", "S", "D", "T", "t", "X", "Z", "P", "I") }
	case all&^0x100f == 0 && (combined || e.seen[8] && all&0x1000 != 0): // 4.14: an index
		return withPreemption(0x1000, func(state int64) string { return letters[min(state, 9):min(state+1, 9)] })
	case all < 0x200 && !combined && all&0x1f0 != 0x40:
		return currentStates
	}
	preempted := int64(0x1000)
	if all&0x1800 == 0x800 {
		preempted = 0x800
	} else if all&0x1800 == 0 && (e.seen[0x400] || e.seen[0x401]) {
		preempted = 0x400
	}
	return withPreemption(preempted, func(state int64) string {
		return BitNames(state, "S", "D", "T", "t", "Z", "X", "x", "K", "W", "P", "N")
	})
}

var currentStates = withPreemption(0x100, func(state int64) string { return BitNames(state, "S", "D", "T", "t", "X", "Z", "P", "I") })

func withPreemption(bit int64, name func(int64) string) func(int64) string {
	return func(state int64) string {
		switch {
		case state == 0:
			return "R"
		case state&bit != 0:
			return cmp.Or(name(state&^bit), "R") + "+"
		}
		return name(state)
	}
}
