package ftracetext

import (
	"bytes"
	"cmp"
)

// States of all kernels are below this.
const stateLimit = 0x2000

// stateEvidence is what the values of prev_state tell of the kernel and the tool that printed them.
type stateEvidence struct {
	seen         [stateLimit]bool
	idleLeftAs1  bool // the idle thread, which never sleeps, was switched out in state 1
	fixedLetters bool
}

// taskState gives the kernel's letters for a plugin's, and notes numbers.
//
// Up to libtraceevent 1.7 the sched_switch plugin has the letters of Linux 3
// built in. A lone W gives that away: it is the I of Linux 4.14 and later.
func taskState(rec *Record, value []byte) []byte {
	e := &rec.bodies.states
	if n, ok := parseInt(value, false); ok {
		if uint64(n) < stateLimit {
			e.seen[n] = true
		}
		e.idleLeftAs1 = e.idleLeftAs1 || n == 1 && bytes.Contains(rec.body, []byte(" prev_pid=0 "))
		return value
	}
	if hasPrefix(rec.body, "prev_comm=") || hasPrefix(rec.body, "task ") {
		return value
	}
	e.fixedLetters = e.fixedLetters || string(value) == "W"
	if letters := kernelLetters[string(value)]; letters != nil && (e.fixedLetters || len(value) > 1) {
		return letters
	}
	return value
}

var kernelLetters = map[string][]byte{"W": []byte("I"), "X": []byte("Z"), "Z": []byte("X"), "x": []byte("P"), "D|W": []byte("D|K")}

// label names the numbers that were seen.
func (e *stateEvidence) label() func(int64) string {
	name, names := e.encoding(), map[int64]string{}
	for state, seen := range e.seen {
		if seen {
			names[int64(state)] = name(int64(state))
		}
	}
	return func(state int64) string { return names[state] }
}

// encoding picks, among those that kernels have had, the one that the numbers fit.
func (e *stateEvidence) encoding() func(int64) string {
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
	case e.idleLeftAs1 && !e.seen[0]: // 4.15 to 4.19: each letter is one bit too high
		return func(state int64) string { return bitNames(state, "R", "S", "D", "T", "t", "X", "Z", "P", "I") }
	case all&^0x100f == 0 && (combined || e.seen[8] && all&0x1000 != 0): // 4.14: an index
		return withPreemption(0x1000, func(state int64) string { return letters[min(state, 9):min(state+1, 9)] })
	case all < 0x200 && !combined && all&0x1f0 != 0x40:
		return withPreemption(0x100, func(state int64) string { return bitNames(state, "S", "D", "T", "t", "X", "Z", "P", "I") })
	}
	preempted := int64(0x1000)
	if all&0x1800 == 0x800 {
		preempted = 0x800
	} else if all&0x1800 == 0 && (e.seen[0x400] || e.seen[0x401]) {
		preempted = 0x400
	}
	return withPreemption(preempted, func(state int64) string {
		return bitNames(state, "S", "D", "T", "t", "Z", "X", "x", "K", "W", "P", "N")
	})
}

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
