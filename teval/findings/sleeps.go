package findings

// A wait for work is no fault, however long. This file tells it from a wait that holds a thread up.

import (
	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/tables"
)

// A need is what a sleep is for, as far as the sleep itself shows.
type need uint8

const (
	forWork  need = iota
	byChoice      // a time, or a child
	unsure        // work, or an answer
	heldUp
	locked
)

func (s *search) sleepOf(in *query.Instance) kernel.Stretch {
	return s.Schedule.Stretch(in.Thread, int(in.Item))
}

func (s *search) needOf(sleep kernel.Stretch) need {
	call := s.Schedule.Syscalls.SleptIn(sleep)
	switch {
	case s.Schedule.IsStopped(sleep):
		return heldUp
	case call.Purpose == kernel.ForLock, s.Schedule.Syscalls.PollsLock(call):
		return locked
	case call.Purpose == kernel.ForTime, call.Purpose == kernel.ForChild && (sleep.State == kernel.Sleeping || call.AwaitsExec()):
		return byChoice
	case sleep.State == kernel.Blocked:
		if s.Schedule.RestsUninterruptibly(sleep) {
			return forWork
		}
		return heldUp
	case call.Purpose == kernel.ForRoom, call.Name == "" && s.Schedule.Syscalls.IsInFault(sleep):
		return heldUp
	case call.Purpose == kernel.ForEvents:
		return forWork
	}
	return unsure
}

// regardOf is what a sleep in a candidate's account means for the victim, given the meaning of the wait that it lies in.
// It is never byChoice: inside work, a sleep that was chosen holds that work up as any other does.
func (s *search) regardOf(c *candidate, sleep account.Stretch, awaited model.Thread, outer need) need {
	if outer == forWork {
		return forWork
	}
	whole := s.Whole(sleep)
	need, isOwn := s.needOf(whole), sleep.Wait == account.NoWait
	switch {
	case isOwn && c.from.AreCycles && s.IsSleepForBeat(c.beat, whole) && need < heldUp:
		return s.regardInCycle(c, whole, awaited)
	case need >= heldUp || outer >= heldUp:
		return max(need, outer)
	case sleep.Kind == account.OwnTimer && awaited != model.NoThread && c.from.Nature == tables.Work && s.isRetried(whole):
		return locked
	case isOwn && c.from.Nature == tables.Call:
		return forWork
	case c.isNoLongPoll, isOwn && (c.deadline > 0 || c.from.asks(c.in)):
		return unsure
	case need == forWork && !s.Schedule.IsAtWork(awaited, whole.Start):
		// A poller is held up only by a thread that has something in hand already, as it does if it was just asked.
		return forWork
	}
	return unsure
}

func (s *search) isRetried(sleep kernel.Stretch) bool {
	_, retried := s.Schedule.EndOfRetries(sleep)
	return retried
}

// regardInCycle takes a sleep that nothing tells from one for the beat. A thread that ticks only while it has work sleeps so too, until
// it is given more. So the sleep holds the thread up only if its beat is steady, and there is a sign that it had to do with the waker.
func (s *search) regardInCycle(c *candidate, sleep kernel.Stretch, awaited model.Thread) need {
	since := max(sleep.Start, c.Start)
	switch {
	case sleep.Stop < c.Start+c.beat.Period && !c.Overdue && s.Schedule.IsAtWork(awaited, since):
		return unsure
	case !c.beat.IsSteady:
		return forWork
	case awaited == model.NoThread:
		if waker, _ := s.Schedule.WakerOf(sleep); c.beat.ByInterrupt && waker.IsNetwork() && sleep.Duration() >= noticeable {
			return unsure
		}
	case s.Schedule.IsAtWork(awaited, since):
		return unsure
	case c.beat.ByInterrupt:
		// The holder of a lock took it since the last cycle. The reader of a pipe is one that the thread used to wake.
		if _, woke := s.Schedule.LastWoke(c.thread, awaited, since); woke || s.Schedule.RanBetween(awaited, since-c.beat.Period, since) {
			return unsure
		}
	case s.isStalledStage(s.Whole(account.Stretch{Stretch: kernel.Stretch{Thread: awaited, Start: since}})):
		return unsure
	}
	return forWork
}

// isStalledStage reports whether a sleep is that of a thread which passes a beat on, and stopped doing so for a timer or a device.
// Whoever gives a beat may pause it, but one who only passes it on may not.
func (s *search) isStalledStage(sleep kernel.Stretch) bool {
	beat := s.victims[sleep.Thread].beat
	waker, woken := s.Schedule.WakerOf(sleep)
	isForBeat := s.Schedule.Syscalls.Recorded() && s.IsSleepForBeat(beat, sleep)
	return beat.IsSteady && !beat.ByInterrupt && woken && (waker.Thread == model.NoThread || s.needOf(sleep) >= heldUp || !isForBeat && s.Schedule.Syscalls.Recorded())
}

// restCounts reports whether a sleep that no thread ended is a loss, where nothing says that the victim was held up.
func (s *search) restCounts(c *candidate, sleep account.Stretch, depth int) bool {
	switch {
	case c.from.Nature != tables.Work || c.role != kernel.Program:
		return false
	case c.from.AreCycles && sleep.Wait != account.NoWait:
		if sleep.Start < c.in.Start || !c.beat.ByInterrupt && !s.Schedule.Syscalls.Recorded() {
			return s.isStalledStage(s.Whole(sleep))
		}
		// The thread that was waited for may sleep with what the victim needs. Further along a chain, somebody is always asleep.
		return depth == 1 && !kernel.IsInterruptThread(s.lastName(sleep.Thread))
	case c.deadline > 0 || c.from.asks(c.in):
		return true
	case c.setsPace(sleep):
		return false
	}
	// Work that mostly sleeps is a wait for something to happen.
	return c.habit.spent(rests) < c.habit.typical/2
}

// setsPace reports whether a thread's own nap is one that it often takes, in work that nobody is known to wait for.
func (c *candidate) setsPace(sleep account.Stretch) bool {
	isAwaited := c.from.Marked || c.from.AreCycles || c.from.Asks != ""
	return sleep.Wait == account.NoWait && !isAwaited && c.slower == nil && c.duration() < clearlyBeyond*c.habit.high
}

// widenToPoll makes a candidate of the whole poll that a nap is a part of.
func (s *search) widenToPoll(c *candidate) {
	calls := s.Schedule.Syscalls
	if poll, polls := calls.PollAround(calls.SleptIn(s.sleepOf(c.in))); polls {
		c.from.steps += poll.Tries
		c.Start, c.Stop, c.StartRow, c.StopRow, c.habit = poll.Start, poll.Stop, query.NoRow, query.NoRow, &habit{}
	}
}
