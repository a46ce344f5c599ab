package ftracetext

import (
	"bytes"

	"tracetui/internal/linux"
)

// stateEvidence is what the values of prev_state tell of the kernel and the tool that printed them.
type stateEvidence struct {
	linux.States
	fixedLetters bool
}

// taskState gives the kernel's letters for a plugin's, and notes numbers.
//
// Up to libtraceevent 1.7 the sched_switch plugin has the letters of Linux 3
// built in. A lone W gives that away: it is the I of Linux 4.14 and later.
func taskState(rec *Record, value []byte) []byte {
	e := &rec.bodies.states
	if n, ok := parseInt(value, false); ok {
		e.See(n, n == 1 && bytes.Contains(rec.body, []byte(" prev_pid=0 ")))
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
