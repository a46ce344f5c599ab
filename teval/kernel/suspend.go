package kernel

// The event suspend_resume marks both ends of each phase of a suspend.

import (
	"slices"
	"sort"

	"tracetui/model"
	"tracetui/teval/scan"
)

// A phase is one end of a step of suspending or resuming.
type phase struct {
	action string
	begins bool
}

func phaseOf(e model.Event) phase {
	action, _ := e.Type().Field("action").Text(e)
	begins, _ := e.Type().Field("start").Int(e)
	return phase{action, begins != 0}
}

// restartsClocks reports whether a machine is back from a deep suspend, or from one to idle.
func (p phase) restartsClocks() bool {
	return !p.begins && (p.action == "machine_suspend" || p.action == "timekeeping_freeze")
}

// thaws has the rows at which the kernel begins and ends letting the frozen threads go.
type thaws []int

func (s *Source) startThaws() (*thaws, scan.Consumer) {
	rows := new(thaws)
	step := func(e model.Event) {
		if phaseOf(e).action == "thaw_processes" {
			*rows = append(*rows, e.Row())
		}
	}
	return rows, scan.Consumer{Types: scan.Types(s.trace, "suspend_resume"), Step: step}
}

// freezers are the functions in which a frozen thread sleeps.
var freezers = []string{"__refrigerator", "refrigerator", "do_freezer_trap"}

// IsFrozen reports whether a sleep is one that a suspend or a cgroup's freezer imposed. Its state is often D, though it waits for nothing.
func (s *Schedule) IsFrozen(sleep Stretch) bool {
	if reason, _ := s.BlockedReasonOf(sleep); slices.Contains(freezers, reason.Function) {
		return true
	}
	if sleep.State == Sleeping && s.Syscalls.wasCutShort(sleep) {
		// The freezer of cgroup v2 wakes a thread as a signal does, and puts it to sleep on its way out of the kernel.
		return true
	}
	rows := *s.Thaws.Get()
	latest := sort.SearchInts(rows, sleep.StopRow) - 1
	if latest < 0 || rows[latest] < sleep.StartRow {
		return false
	}
	thaw := s.trace.Event(rows[latest])
	waker, _ := s.WakerOf(sleep)
	return phaseOf(thaw).begins && waker.Thread == thaw.Thread()
}
