package findings

import (
	"slices"
	"sort"

	"tracetui/teval/account"
	"tracetui/teval/kernel"
	"tracetui/teval/tables"
)

// largestExcess compares a candidate's account with the typical one. It returns nil if no cause accounts for much of the difference.
func (s *search) largestExcess(c *candidate) *verdict {
	spent := s.spendingOf(c, &c.from.account)
	v := &verdict{candidate: c}
	var most int64
	for _, a := range spent.activities {
		excess := s.excess(c, a)
		v.loss += excess
		if excess > most {
			v.activity, most = a, excess
		}
	}
	difference := c.duration()
	if c.isOutlier() || c.isLate() {
		difference -= c.habit.typical
	}
	if v.activity == nil || !isMuch(v.loss, difference) {
		return nil
	}
	v.cause = v.activity.topCause()
	v.chain = spent.Chain(v.cause.longest)
	// Naming it takes a look at each CPU.
	c.from.steps += len(v.chain) + min(s.Trace.Info().CPUs, looks/2)
	v.mayBeStandstill = v.activity.kind == account.OwnWork && c.deadline > 0 && c.isRealTime() && s.hasStandstill(spent)
	own := v.cause.longest
	if len(v.chain) > 0 {
		own = v.chain[0].Sleep
	}
	if !own.State.Asleep() {
		return v
	}
	v.sleep = s.Whole(own)
	if c.from.AreCycles && !c.isStated && s.needOf(v.sleep) == unsure && (!isMost(v.loss, difference) || most < difference/2) {
		// A thread that is held up waits for one thing. While it waits for work, the others do this and that.
		return nil
	}
	return v
}

// excess is how much of an activity is a loss.
func (s *search) excess(c *candidate, a *activity) int64 {
	isAlwaysLate := c.deadline > 0 && c.habit.typical > c.deadline && (c.isStated || a.kind == account.OwnWork || a.kind == account.Unrecorded)
	switch {
	case s.isNeedless(c, a), isDelay(a.kind) && !c.isLate(), isAlwaysLate, s.isQueued(c), s.isSlowDisk(c, a):
		// That the typical instance suffers it too makes it no better.
		return a.time
	case c.isLate(), c.deadline == 0 && c.isOutlier(), c.slower != nil:
		return max(a.time-c.habit.spent(a.activityKey), 0)
	}
	return 0
}

// isNeedless reports whether an activity is a loss that a healthy system does not have.
func (s *search) isNeedless(c *candidate, a *activity) bool {
	switch a.kind {
	case account.InStall, account.BeforeIssue, account.ForTCPTimer, account.Stopped, account.Spinning, account.Paused, account.ClockSet:
		return true
	case account.Throttled:
		// A deadline thread that ends each cycle with a yield looks the same, unless its system calls say otherwise.
		mayYield := a.longest.Limit == kernel.DeadlineRuntime && c.beat.Period == 0 && s.Schedule.MayHaveYielded(s.Whole(a.longest))
		return !mayYield
	case account.ForDisk:
		return s.Schedule.Syscalls.IsInFault(s.Whole(a.longest))
	case account.BehindThread:
		// An idle CPU makes a wait needless, unless somebody chose the victim's real-time priority.
		if !c.isRealTime() && a.time >= realTimeBears && s.hasIdleCPUBeside(a.longest.CPU, a.first, a.last) {
			return true
		}
	}
	return a.lockedTime > a.time/2 || c.from.Nature == tables.MemoryStall
}

// isDelay reports whether a thread could have gone on, but for what else had its CPU.
func isDelay(kind account.Kind) bool {
	return slices.Contains([]account.Kind{
		account.BehindThread, account.ByInterrupt, account.IdleCPU, account.InFaults,
		account.LateInterrupt, account.LateSoftirq, account.TimerHandler,
	}, kind)
}

// isSlowDisk reports whether a program waited longer for a disk than it should have to get used to.
func (s *search) isSlowDisk(c *candidate, a *activity) bool {
	return a.kind == account.ForDisk && a.time >= patience*noticeable && c.role == kernel.Program && s.Schedule.Syscalls.Recorded()
}

// isQueued reports whether a request was long because it stood in line: several other long ones were answered in the middle of it.
func (s *search) isQueued(c *candidate) bool {
	ends := c.from.longEnds
	if !c.from.asks(c.in) || c.duration() < patience*noticeable {
		return false
	}
	endedBy := func(ts int64) int { return sort.Search(len(ends), func(i int) bool { return ends[i] > ts }) }
	// Those that one stall held up all end with it.
	margin := c.duration() / looks
	return endedBy(c.Stop-margin)-endedBy(c.Start+margin) >= leastAlike
}

// leastFault is the least loss that is a fault, which depends on its cause.
func (s *search) leastFault(v *verdict) int64 {
	switch {
	case v.isStated:
		return 0
	case v.isLate() && v.isVague() && v.activity.isRest:
		// A driver's thread may always sleep so.
		return max(v.bears, 2*v.deadline)
	case v.isLate(), s.isNeedless(v.candidate, v.activity):
		return v.bears
	case isDelay(v.activity.kind):
		return v.leastDelay()
	case s.isQueued(v.candidate) && !v.isOutlier():
		return v.bearsPatiently()
	}
	return v.leastSlowness()
}

func (c *candidate) bearsPatiently() int64 { return patience * max(c.bears, noticeable) }

// leastDelay is for giving way, which is the ordinary working of a scheduler. The more usual it is, the more of it a fault takes.
func (v *verdict) leastDelay() int64 {
	isUsual := v.slower == nil && v.activity.time < farBeyond*v.habit.spent(v.activity.activityKey)
	switch {
	case v.from.Probes && isUsual && !v.from.Patient:
		return max(v.bears, farBeyond*v.habit.typical)
	case v.from.Probes:
		return v.bears
	case isUsual && v.isRealTime() && v.beat.Period > 0:
		return max(v.bears, min(v.beat.Period/2, noticeable))
	case isUsual && v.isRealTime():
		return max(v.bears, noticeable)
	case isUsual, v.from.Patient && v.beat.Period == 0:
		return v.bearsPatiently()
	}
	return v.bears
}

// leastSlowness is for an outlier that ran or slept as its like do, only longer.
func (v *verdict) leastSlowness() int64 {
	isInTail := v.duration() < max(farBeyond*v.habit.median, clearlyBeyond*v.habit.high)
	switch {
	case v.from.Patient || v.role != kernel.Program, v.from.Nature == tables.Sleep && v.sleep.State == kernel.Sleeping && isInTail:
		return v.bearsPatiently()
	case v.from.Nature != tables.Work:
		// A device or the kernel may take some milliseconds, whoever asks.
		return max(v.bears, min(max(v.beat.Period, patience*v.bears), noticeable))
	case v.slower == nil && (isInTail || v.activity.kind == account.Unrecorded):
		return max(v.bears, noticeable)
	}
	return v.bears
}
