package kernel

import (
	"strconv"
	"strings"
)

// State is what a thread or a CPU is doing.
type State uint8

// The states. Several share a name, and differ in what else is known.
const (
	Unknown     State = iota // the recording does not tell
	Running                  // on a CPU
	Interrupted              // on a CPU that is handling an interrupt
	Runnable                 // woken, and waiting for a CPU
	Preempted                // taken off a CPU, and waiting for one
	Sleeping                 // waiting for a wakeup
	Blocked                  // the same, uninterruptibly
	Away                     // off the CPU, for a reason that was not recorded
	Idle                     // a CPU with nothing to run
	Dead                     // exited
	stateCount
)

// States is the number of states.
const States = int(stateCount)

func (s State) String() string {
	return [...]string{"unknown", "running", "interrupted", "runnable", "runnable", "sleeping", "blocked", "unknown", "idle", "dead"}[s]
}

// WaitsForCPU reports whether the state is one of the two that are called runnable.
func (s State) WaitsForCPU() bool { return s == Runnable || s == Preempted }

// Asleep reports whether only a wakeup ends the state.
func (s State) Asleep() bool { return s == Sleeping || s == Blocked }

// stateOf reads the letters of prev_state, which the file's own print fmt gave.
func stateOf(letters string) State {
	switch {
	case letters == "S":
		return Sleeping
	case letters == "":
		return Away
	// A thread preempted on its way to sleep ("S+") is still on the run queue.
	case letters[0] == 'R' || letters[len(letters)-1] == '+' || letters == "0":
		return Preempted
	case strings.ContainsAny(letters, "XZx"):
		return Dead
	case letters[0] == 'D' && !strings.Contains(letters, "N"):
		return Blocked
	}
	return Sleeping
}

// UsualPolicy is that of a thread which was given none.
const UsualPolicy = "nice 0"

// IsRealTimePolicy reports whether Policy wrote a real-time priority.
func IsRealTimePolicy(policy string) bool { return strings.HasPrefix(policy, "RT") }

// Policy writes a kernel priority as chrt and nice count it: "RT 50", "nice 0" or "deadline".
func Policy(priority int64) string {
	const (
		firstNormal = 100
		niceZero    = 120
	)
	switch {
	case priority < 0:
		return "deadline"
	case priority < firstNormal:
		return "RT " + strconv.FormatInt(firstNormal-1-priority, 10)
	}
	return "nice " + strconv.FormatInt(priority-niceZero, 10)
}
