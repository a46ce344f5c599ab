package findings

import (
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
	// feeder gave the victim work all through a run, which probably piled up.
	feeder feeder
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
	case c.from.apart(c.in):
		return c.judgeUntold()
	case c.isStated:
		return s.judgeStated(c)
	case c.isOpen && c.from.Nature == tables.Work:
		return s.judgeEndless(c)
	case !c.habit.isKnown() && c.deadline == 0 && (c.from.Nature == tables.Work || c.from.Nature == tables.Call):
		// There is nothing to compare it with. Any wait inside it is a candidate by itself.
		return nil
	case c.from.Nature == tables.Sleep && s.needOf(s.sleepOf(c.in)) == unsure:
		return s.judgeUnsure(c)
	}
	c.isNoLongPoll = c.from.asks(c.in) && c.isRarelySoLong()
	v := s.largestExcess(c)
	switch {
	case c.isTooLongToWalk && c.from.Nature == tables.Work:
		return c.judgeUntold()
	case v == nil || v.loss < s.leastFault(v):
		return nil
	}
	return s.name(v)
}

// judgeUntold takes work of which there is no account, so that its length must speak for itself.
func (c *candidate) judgeUntold() *verdict {
	if !c.isLate() && (!c.isOutlier() || c.duration() < patience*c.bears) {
		return nil
	}
	return &verdict{candidate: c, loss: c.duration() - min(c.habit.typical, c.duration()/2), kind: Slow, isUnexplained: !c.isLate()}
}

// judgeStated takes work that is past the deadline which the user gave it. That is a fault, whatever its cause.
func (s *search) judgeStated(c *candidate) *verdict {
	if v := s.largestExcess(c); v != nil && s.name(v) != nil {
		return v
	}
	return c.judgeUntold()
}

// judgeEndless takes work that its thread was still running in when the trace ended, as in an endless loop.
func (s *search) judgeEndless(c *candidate) *verdict {
	asleep := s.Schedule.Asleep(c.thread, c.Start, c.Stop)
	if !c.habit.isKnown() || c.duration() < max(leastHang, farBeyond*c.habit.longest) || !isNearlyAll(c.duration()-asleep, c.duration()) {
		return nil
	}
	v := s.largestExcess(c)
	if v == nil {
		return c.judgeUntold()
	}
	return s.name(v)
}

// judgeTransfer takes a request that a device was slow over.
func (s *search) judgeTransfer(c *candidate) *verdict {
	least := max(c.bears, noticeable/2)
	if !c.habit.isKnown() {
		// No disk should ever take so long.
		least = patience * c.bearsPatiently()
	}
	if !c.isOutlier() || c.duration() < least {
		return nil
	}
	v := &verdict{candidate: c, loss: c.duration() - c.habit.typical, kind: SlowIO, culprit: Party{Name: c.from.alike[0].Cell(c.in).Text}}
	if c.isOpen {
		// Requests carry no id, so one that seems open while its submitter has gone on was more likely paired wrongly.
		final, sleeps := s.Schedule.FinalSleep(c.Thread)
		if !sleeps || final.State != kernel.Blocked || !isNearlyAll(final.Within(c.Start, c.Stop).Duration(), c.duration()) {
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
