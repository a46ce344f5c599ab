package findings

// A sleep that may be for work is a loss if it is for an answer that usually comes at once.
// Where no system calls were recorded, or they go through no socket, that is all that shows of requests.

import (
	"cmp"
	"slices"

	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
)

// A partnership is a thread, and another that wakes it.
type partnership struct{ sleeper, waker model.Thread }

// answers is how a thread answers another. The zero value is of two that do not take turns.
type answers struct {
	// usual is how soon it nearly always does.
	usual int64
	// areAfterSleep is set if it often sleeps first, as one does who gives work and does not take it.
	areAfterSleep bool
}

// judgeUnsure also takes a real-time thread's sleep, if an inversion accounts for it.
func (s *search) judgeUnsure(c *candidate) *verdict {
	sleep := s.sleepOf(c.in)
	var partner answers
	if c.duration() >= noticeable {
		partner = s.answersTo(c.from, sleep)
	}
	awaitsAnswer := partner.usual > 0 && c.duration() >= farBeyond*partner.usual
	if !awaitsAnswer && (!c.isRealTime() || s.WakingThread(sleep) == model.NoThread) {
		return nil
	}
	c.habit = &habit{typical: partner.usual, from: c.from}
	c.awaitsPromptAnswer = awaitsAnswer && !partner.areAfterSleep

	v := s.largestExcess(c)
	if v == nil || !isMost(v.loss, c.duration()) {
		return nil
	}
	v = s.name(v)
	if v == nil || awaitsAnswer {
		return v
	}
	if v.kind != Inversion || !isMost(v.cause.time, c.duration()) || s.priority(v.culprit.Thread, v.Start) <= c.priority {
		return nil
	}
	return v
}

// answerer is the thread behind the end of a sleep or, if that was started for the purpose, its parent.
func (s *search) answerer(sleep kernel.Stretch) model.Thread {
	waker := s.WakingThread(sleep)
	return cmp.Or(s.Schedule.StartedBy(waker, sleep.Start), waker)
}

// answersTo learns from a sample how a sleep's waker answers the sleeper.
func (s *search) answersTo(from *source, sleep kernel.Stretch) answers {
	pair := partnership{sleep.Thread, s.answerer(sleep)}
	if learnt, known := from.partners[pair]; known || pair.waker == model.NoThread {
		return learnt
	}
	var times []int64
	afterSleep := 0
	sample := spread(from.tallies[pair.sleeper].sample, sampleSize)
	for i, l := range sample {
		if i == looks && times == nil {
			break
		}
		other := s.sleepOf(from.instance(l))
		if s.answerer(other) != pair.waker || !s.Schedule.WokeLately(other, pair.waker) {
			continue
		}
		times = append(times, other.Duration())
		if s.Schedule.Asleep(s.WakingThread(other), other.Start, other.Stop) > other.Duration()/2 {
			afterSleep++
		}
	}
	from.steps += len(sample)

	from.partners[pair] = answers{}
	if len(times) >= looks {
		slices.Sort(times)
		from.partners[pair] = answers{max(times[len(times)*highPercentile/100], 1), isMuch(afterSleep, len(times))}
	}
	return from.partners[pair]
}

// isRarelySoLong reports whether nearly all of a request's like are prompt, and its thread does not spend its time in others as long.
func (c *candidate) isRarelySoLong() bool {
	if !c.habit.isKnown() || c.duration() < max(patience*noticeable, farBeyond*c.habit.high) {
		return false
	}
	t := c.from.tallies[c.in.Thread]
	others, time := 0, int64(0)
	for _, l := range t.sample {
		if l.duration < c.duration()/farBeyond {
			continue
		}
		if in := c.from.instance(l); in.Stop <= c.Start || in.Start >= c.Stop {
			others, time = others+t.count/len(t.sample), time+l.duration
		}
		if others >= leastAlike {
			return false
		}
	}
	return !isMuch(time, t.last-t.first-c.duration())
}

// holdsAnswerUp reports whether a rest, so many waits into an account, kept back an answer that usually needs none.
func (s *search) holdsAnswerUp(c *candidate, rest account.Stretch, depth int) bool {
	if !c.awaitsPromptAnswer || depth == 0 || rest.Kind != account.OwnTimer && rest.Kind != account.ForInterrupt {
		return false
	}
	sleep := s.Whole(rest)
	switch waker, _ := s.Schedule.WakerOf(sleep); {
	case waker.IsNetwork():
		return false
	case s.Schedule.StartedBy(sleep.Thread, c.Start) != model.NoThread:
		// It has nothing else to wait for.
		return true
	case depth > 1:
		return isMost(rest.Duration(), c.duration())
	case !s.Schedule.Syscalls.Recorded():
		// A server that puts a question by, as in a long poll, goes on waking for its other work.
		return isNearlyAll(rest.Duration(), c.duration())
	}
	return s.needOf(sleep) != forWork || !s.Schedule.WokeLately(s.sleepOf(c.in), sleep.Thread)
}
