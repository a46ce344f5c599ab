package kernel

import (
	"slices"

	"tracetui/teval/scan"
)

// Kernel priorities, of which the lower is the more urgent. The deadline class is below 0.
const (
	FirstNormalPriority = 100
	DefaultPriority     = 120
)

// A Limit is a cap on a thread's share of the CPUs.
type Limit uint8

// The limits.
const (
	CgroupQuota     Limit = iota + 1 // cpu.max
	RealTimeShare                    // sched_rt_runtime_us
	FairServer                       // what Linux 6.12 and later reserve for normal threads
	DeadlineRuntime                  // a deadline thread's own
)

// A Throttling is a wait for a CPU that the scheduler would not have let happen, but for a limit.
type Throttling struct {
	Limit Limit
	// Confirmed is set if the limit's timer was seen. Otherwise only the thread's policy tells which it is.
	Confirmed bool
}

// Throttled reports whether a whole wait for a CPU was for a limit.
func (d *Delays) Throttled(wait Stretch) (Throttling, bool) {
	const shortest = 1_000_000 // a limit's period is a millisecond at least
	s := d.Timers.schedule
	if wait.Duration() < shortest || wait.CPU < 0 {
		return Throttling{}, false
	}
	priority := s.PriorityOr(wait.Thread, wait.Start, DefaultPriority)
	likely, timers := CgroupQuota, []string{"sched_cfs_period_timer", "sched_cfs_slack_timer"}
	switch {
	case priority < 0:
		likely, timers = DeadlineRuntime, []string{"dl_task_timer"}
	case priority < FirstNormalPriority:
		likely, timers = RealTimeShare, []string{"sched_rt_period_timer"}
	}
	gaveWay := s.gaveWay(wait, priority)
	switch {
	case !gaveWay && !s.holds(wait, Idle):
		return Throttling{}, false
	case d.firedBefore(wait.Stop, timers):
		return Throttling{likely, true}, true
	case gaveWay && likely == RealTimeShare && d.firedBefore(wait.Start, []string{"dl_task_timer"}):
		return Throttling{FairServer, true}, true
	}
	return Throttling{Limit: likely}, gaveWay
}

// heldAt returns who had the CPU of a wait, after some eighths of it.
func (s *Schedule) heldAt(wait Stretch, eighths int64) Stretch {
	return s.CPUStretch(wait.CPU, s.CPUStretchIndex(wait.CPU, wait.Start+wait.Duration()/8*eighths))
}

// holds reports whether the CPU of a wait was in a state through its later part.
func (s *Schedule) holds(wait Stretch, state State) bool {
	return s.heldAt(wait, 4).State == state && s.heldAt(wait, 7).State == state
}

// gaveWay reports whether a thread that could run left its CPU to idle or, being real-time, to normal threads.
func (s *Schedule) gaveWay(wait Stretch, priority int64) bool {
	next := s.heldAt(wait, 0)
	if wait.State != Preempted || !s.HasStates || next.StartRow != wait.StartRow {
		return false
	}
	// If it came back on another CPU, it may have been moved there unseen.
	stayed := s.CPUStretch(wait.CPU, s.CPUStretchIndex(wait.CPU, wait.Stop)).Thread == wait.Thread
	if next.State == Idle || stayed && s.holds(wait, Idle) {
		return true
	}
	isLesser := func(held Stretch) bool {
		return held.State == Idle || held.State == Running && s.PriorityOr(held.Thread, held.Start, DefaultPriority) >= FirstNormalPriority
	}
	return priority < FirstNormalPriority && isLesser(next) && isLesser(s.heldAt(wait, 4))
}

// firedBefore reports whether one of some timers fired just before a time, on any CPU.
func (d *Delays) firedBefore(ts int64, functions []string) bool {
	const toTakeEffect = 500_000
	trace := d.Timers.schedule.trace
	for e := range trace.EventsOf(scan.Types(trace, "hrtimer_expire_entry"), trace.Search(ts-toTakeEffect), trace.Search(ts+1)) {
		if slices.Contains(functions, d.Timers.Function(e)) {
			return true
		}
	}
	return false
}

// AwaitedCPU returns the CPU that a whole wait was for. That is not the one that its
// thread left if the kernel's stopper took it off that, as it does to move it.
func (s *Schedule) AwaitedCPU(wait Stretch) int {
	if wait.State != Preempted || wait.CPU < 0 || wait.StopRow == noRow {
		return wait.CPU
	}
	arrival, next := s.trace.Event(wait.StopRow), s.heldAt(wait, 0)
	if arrival.CPU() != wait.CPU && s.kindOf(arrival) == switchStep && isStopper(s.trace.Name(next.Thread, wait.StopRow)) {
		return arrival.CPU()
	}
	return wait.CPU
}
