package findings

import (
	"slices"
	"sort"

	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
	"tracetui/teval/tables"
)

// A verdict is a candidate that shows a fault, with its cause.
type verdict struct {
	*candidate
	loss int64
	// activity is the largest part of the loss, and cause the largest of that. They are nil where no account was made.
	activity *activity
	cause    *share
	// chain lists the threads that lead from the victim to the one that spent that time, and sleep is the victim's own sleep in it.
	chain []account.Wait
	sleep kernel.Stretch

	kind    Kind
	culprit Party
	// evidence is set where no wakeup leads to the culprit.
	evidence account.Evidence
	// isUnexplained is set if nothing in the kernel accounts for the loss.
	isUnexplained bool
	// mayBeStandstill is set for running in which the CPU seems to have stopped now and then.
	mayBeStandstill bool
	// standsFor is how many occurrences it is a sample of, or 0. hasMore is set if others of its like were not examined.
	standsFor float64
	hasMore   bool
}

// judge returns nil if a candidate shows no fault.
func (s *search) judge(c *candidate) *verdict {
	switch {
	case c.duration() < c.bears, c.isStated && !c.isLate():
		return nil
	case c.from.Nature == tables.Transfer:
		return s.judgeTransfer(c)
	case c.isOpen && c.from.Nature == tables.Work:
		return s.judgeEndless(c)
	case c.from.apart(c.in):
		if !c.isLate() && (!c.isOutlier() || c.duration() < patience*c.bears) {
			return nil
		}
		return &verdict{candidate: c, loss: c.duration() - c.habit.typical, kind: Slow, isUnexplained: true}
	case !c.habit.isKnown() && c.deadline == 0 && (c.from.Nature == tables.Work || c.from.Nature == tables.Call):
		// There is nothing to compare it with. Any wait inside it is a candidate by itself.
		return nil
	case c.from.Nature == tables.Sleep && s.needOf(s.sleepOf(c.in)) == unsure:
		return s.judgeUnsure(c)
	}
	v := s.largestExcess(c)
	if v == nil || v.loss < s.leastFault(v) {
		return nil
	}
	return s.name(v)
}

// largestExcess compares a candidate's account with the typical one.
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
	whole := c.duration()
	if c.isOutlier() || c.isLate() {
		whole -= c.habit.typical
	}
	if v.activity == nil || v.loss < whole/mainShare {
		return nil
	}
	v.cause = v.activity.topCause()
	v.mayBeStandstill = v.activity.kind == account.OwnWork && c.deadline > 0 && s.hasStandstill(spent)
	v.chain = spent.Chain(v.cause.longest)
	c.from.steps += len(v.chain)
	own := v.cause.longest
	if len(v.chain) > 0 {
		own = v.chain[0].Sleep
	}
	if own.State.Asleep() {
		v.sleep = s.Whole(own)
	}
	if v.sleep.Duration() > 0 && c.deadline > 0 && !c.isStated && s.needOf(v.sleep) == unsure && v.loss < v.sleep.Within(c.Start, c.Stop).Duration()*(mainShare-1)/mainShare {
		// Much of that sleep was a wait for work, so the rest of it may have been too.
		return nil
	}
	return v
}

// excess is how much of an activity is a loss.
func (s *search) excess(c *candidate, a *activity) int64 {
	switch {
	case s.isNeedless(c, a), isDelay(a.kind) && !c.isLate():
		// That the typical instance suffers it too makes it no better.
		return a.time
	case c.deadline > 0 && c.habit.typical > c.deadline && (c.isStated || a.kind == account.OwnWork), s.isQueued(c), s.isAlwaysBlocked(c, a):
		return a.time
	case c.isLate(), c.deadline == 0 && c.isOutlier():
		return max(a.time-c.habit.spent(a.activityKey), 0)
	}
	return 0
}

// isAlwaysBlocked reports whether a program's usual wait for a disk is more than it should have to get used to.
func (s *search) isAlwaysBlocked(c *candidate, a *activity) bool {
	return a.kind == account.ForDisk && a.time >= patience*noticeable && c.role == kernel.Program && s.Schedule.Syscalls.Recorded()
}

// isNeedless reports whether an activity is a loss that a healthy system does not have.
func (s *search) isNeedless(c *candidate, a *activity) bool {
	switch a.kind {
	case account.Throttled:
		// A deadline thread that ends each cycle with a yield looks the same, unless its system calls say otherwise.
		mayYield := a.longest.Limit == kernel.DeadlineRuntime && c.beat.Period == 0 && s.Schedule.MayHaveYielded(s.Whole(a.longest))
		return !mayYield
	case account.InStall, account.BeforeIssue, account.ForTCPTimer, account.Stopped, account.Spinning, account.Paused:
		return true
	case account.ForDisk:
		return s.Schedule.Syscalls.IsInFault(s.Whole(a.longest))
	case account.BehindThread:
		// An idle CPU makes a wait needless, unless somebody chose the victim's real-time priority.
		if !c.isRealTime() && a.time >= realTimeBears && s.idleCPUBeside(a.longest.CPU, a.first, a.last) >= 0 {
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

// leastFault is the least loss that is a fault, for a cause.
func (s *search) leastFault(v *verdict) int64 {
	a := v.activity
	isUsual := v.own == nil && a.time < farBeyond*v.habit.spent(a.activityKey)
	switch {
	case v.isStated:
		return 0
	case v.isLate(), s.isNeedless(v.candidate, a):
		return v.bears
	case !isDelay(a.kind):
		if v.from.Patient || v.role != kernel.Program || s.isQueued(v.candidate) && !v.isOutlier() {
			return patience * max(v.bears, noticeable)
		}
		if v.from.Nature != tables.Work {
			// A device or the kernel may take some milliseconds, whoever asks.
			return max(v.bears, min(v.beat.Period, noticeable), min(patience*v.bears, noticeable))
		}
		if v.own == nil && a.kind == account.Unrecorded || v.own == nil && v.duration() < max(farBeyond*v.habit.median, mainShare*v.habit.high) {
			return max(v.bears, noticeable)
		}
		return v.bears
	case v.from.Probes:
		if isUsual && !v.from.Patient {
			return max(v.bears, farBeyond*v.habit.typical)
		}
		return v.bears
	case isUsual && v.beat.Period > 0 && v.isRealTime():
		return max(v.bears, min(v.beat.Period/2, noticeable))
	case isUsual && v.isRealTime():
		return max(v.bears, noticeable)
	case isUsual, v.from.Patient && v.beat.Period == 0:
		// Giving way is the ordinary working of a scheduler, until it becomes starvation.
		return patience * max(v.bears, noticeable)
	}
	return v.bears
}

// isQueued reports whether a request was long because it stood in line: other long ones were answered early in it.
func (s *search) isQueued(c *candidate) bool {
	from := c.from
	if !from.asks(c.in) || c.duration() < patience*noticeable {
		return false
	}
	endedBy := func(ts int64) int {
		return sort.Search(len(from.longEnds), func(i int) bool { return from.longEnds[i] > ts })
	}
	margin := c.duration() / farBeyond
	return endedBy(c.Stop-margin)-endedBy(c.Start+margin) >= leastAlike
}

// judgeUnsure takes a sleep that may be for work. It is a loss if it is for an answer that
// usually comes at once, or if it is a real-time thread's and an inversion accounts for it.
func (s *search) judgeUnsure(c *candidate) *verdict {
	sleep := s.sleepOf(c.in)
	usual := int64(0)
	if c.duration() >= noticeable {
		usual = s.usualAnswer(c.from, sleep)
	}
	awaitsAnswer := usual > 0 && c.duration() >= farBeyond*usual
	if !awaitsAnswer && (!c.isRealTime() || s.WakingThread(sleep) == model.NoThread) {
		return nil
	}
	c.habit = &habit{typical: usual, from: c.from}
	v := s.largestExcess(c)
	if v == nil || v.loss < c.duration()*(mainShare-1)/mainShare {
		return nil
	}
	v = s.name(v)
	if v == nil || awaitsAnswer {
		return v
	}
	if v.kind != Inversion || v.cause.time < c.duration()*(mainShare-1)/mainShare || s.priority(v.culprit.Thread, v.Start) <= c.priority {
		return nil
	}
	return v
}

// judgeEndless takes work that its thread was still running in when the trace ended, as in an endless loop.
func (s *search) judgeEndless(c *candidate) *verdict {
	if !c.habit.isKnown() || c.duration() < farBeyond*c.habit.longest || s.Schedule.OffCPU(c.thread, c.Start, c.Stop)-s.Schedule.WaitForCPU(c.thread, c.Start, c.Stop) > c.duration()/looks {
		return nil
	}
	v := s.largestExcess(c)
	if v == nil {
		return nil
	}
	return s.name(v)
}

// judgeTransfer takes a request that a device was slow over.
func (s *search) judgeTransfer(c *candidate) *verdict {
	least := max(c.bears, noticeable/2)
	if !c.habit.isKnown() {
		least = patience * patience * noticeable
	}
	if !c.isOutlier() || c.duration() < least {
		return nil
	}
	v := &verdict{candidate: c, loss: c.duration() - c.habit.typical, kind: SlowIO, culprit: Party{Name: c.from.alike[0].Cell(c.in).Text}}
	if c.isOpen {
		// Requests carry no id, so one that seems open while its submitter has gone on was more likely paired wrongly.
		final, sleeps := s.Schedule.FinalSleep(c.Thread)
		if !sleeps || final.State != kernel.Blocked || final.Start-c.Start > c.duration()/farBeyond {
			return nil
		}
		v.kind = Hung
		return v
	}
	// The time after the device's interrupt is not the device's. The thread that handles it has a verdict of its own.
	if handler := s.Schedule.ActorAt(c.StopRow); handler != model.NoThread && s.Schedule.WaitForCPU(handler, c.Start, c.Stop) > c.duration()/2 {
		return nil
	}
	return v
}
