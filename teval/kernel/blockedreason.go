package kernel

import (
	"slices"
	"strings"

	"tracetui/model"
	"tracetui/teval/scan"
)

// A BlockedReason is what Android's sched_blocked_reason says of an uninterruptible sleep.
type BlockedReason struct {
	// Function is the one in which the thread slept.
	Function string
	IOWait   bool
}

// String gives "folio_wait_bit (I/O)", or "" for no reason.
func (r BlockedReason) String() string {
	switch isNamed := r.Function != "" && r.Function != "[unknown]"; {
	case isNamed && r.IOWait:
		return r.Function + " (I/O)"
	case isNamed:
		return r.Function
	case r.IOWait:
		return "a wait for I/O"
	}
	return ""
}

// blockedReasons leads from the switch that began a sleep to its reason. Kernels write that
// with the switch or with the wakeup, so it is of the thread's latest switch-out either way.
type blockedReasons map[int]threadReason

type threadReason struct {
	thread model.Thread
	BlockedReason
}

// HasBlockedReasons reports whether any sleep can have a BlockedReason.
func (s *Source) HasBlockedReasons() bool {
	return s.tracedSwitches() != nil && scan.Types(s.trace, "sched_blocked_reason") != nil
}

func (s *Source) startBlockedReasons() (*blockedReasons, scan.Consumer) {
	index := blockedReasons{}
	if !s.HasBlockedReasons() {
		return &index, scan.Consumer{}
	}
	reasons := scan.Types(s.trace, "sched_blocked_reason")
	pid, caller, ioWait := scan.FieldOf(reasons, "pid"), scan.FieldOf(reasons, "caller"), scan.FieldOf(reasons, "io_wait", "iowait")
	switchedOut := map[model.Thread]int{}
	step := func(e model.Event) {
		if s.kindOf(e) == switchStep {
			switchedOut[s.thread(s.prevPID.Of(e), e)] = e.Row()
			delete(switchedOut, s.thread(s.pid.Of(e), e))
			return
		}
		thread := s.thread(pid.Of(e), e)
		if row, found := switchedOut[thread]; found {
			function, _, _ := strings.Cut(caller.Text(e), "+")
			waits, _ := ioWait.Int(e)
			index[row] = threadReason{thread, BlockedReason{function, waits != 0}}
		}
	}
	return &index, scan.Consumer{Types: slices.Concat(reasons, s.Switches), Step: step, Gap: func(model.Gap) { clear(switchedOut) }}
}

// BlockedReasonOf returns that of a sleep, of which it reads only Thread and StartRow.
func (s *Schedule) BlockedReasonOf(sleep Stretch) (BlockedReason, bool) {
	if reason, found := (*s.BlockedReasons.Get())[sleep.StartRow]; found && reason.thread == sleep.Thread {
		return reason.BlockedReason, true
	}
	return BlockedReason{}, false
}
