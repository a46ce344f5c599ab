package findings

import (
	"cmp"
	"slices"

	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
	"tracetui/teval/tables"
)

// An activityKey goes by names, so that it is the same in a typical instance, be that another thread's or another trace's.
type activityKey struct {
	// family is that of the thread that spent the time. It is empty for the victim itself.
	family string
	kind   account.Kind
}

// rests stands for all the sleeps that no thread ended.
var rests = activityKey{kind: account.Kind(255)}

// An activity is the time of an account that one thread, or one pool, spent for one kind of cause.
type activity struct {
	activityKey
	share
	// causes splits it by whoever held the CPU, by the interrupt, and so on.
	causes map[string]*share
	// lockedTime is the part during which the victim, or a thread that it waited for, was kept from a lock.
	lockedTime int64
	isRest     bool
}

// A share is some stretches of an account.
type share struct {
	longest     account.Stretch
	time        int64
	pieces      int
	first, last int64
	// isCrowd is set if several threads were the cause.
	isCrowd bool
}

func (h *share) add(stretch account.Stretch) {
	if h.pieces == 0 {
		h.first = stretch.Start
	}
	h.isCrowd = h.isCrowd || h.pieces > 0 && stretch.By != h.longest.By
	if h.pieces == 0 || stretch.Duration() > h.longest.Duration() {
		h.longest = stretch
	}
	h.time, h.pieces, h.last = h.time+stretch.Duration(), h.pieces+1, stretch.Stop
}

// topCause returns the cause that took most of an activity.
func (a *activity) topCause() (top *share) {
	for _, cause := range a.causes {
		if top == nil || cmp.Or(cmp.Compare(cause.time, top.time), cmp.Compare(top.first, cause.first)) > 0 {
			top = cause
		}
	}
	return top
}

// A spending is what a candidate's time went to, less any wait for work.
type spending struct {
	*account.Account
	activities []*activity
}

// A level is what a wait in an account means for the victim, and how many waits lead to it, itself included.
type level struct {
	need  need
	depth int
	// isPolled is set if one of those is a poller's, which hears from anybody.
	isPolled bool
}

// spendingOf overwrites an account.
func (s *search) spendingOf(c *candidate, a *account.Account) spending {
	isWhole := s.WalkInto(s.ctx, a, c.Subject, mostSteps)
	// One long account must not take the turns of all the others.
	c.from.steps += min(len(a.Stretches)+len(a.Waits), stepsPerTable/farBeyond)
	spent := spending{Account: a}
	if !isWhole {
		c.isTooLongToWalk = true
		c.from.unexamined++
		return spent
	}
	levels := make([]level, len(a.Waits))
	levelAt := func(wait int) level {
		switch {
		case wait != account.NoWait:
			return levels[wait]
		case c.from.Nature == tables.LockWait:
			return level{need: locked}
		}
		return level{need: unsure}
	}
	for i, wait := range a.Waits {
		outer := levelAt(wait.Sleep.Wait)
		levels[i] = level{s.regardOf(c, wait.Sleep, wait.For, outer.need), outer.depth + 1, outer.isPolled}
		if levels[i].need == unsure && !outer.isPolled && !c.isNoLongPoll && (outer.depth > 0 || !c.from.asks(c.in) && c.deadline == 0) {
			levels[i].isPolled = s.needOf(s.Whole(wait.Sleep)) == forWork
		}
	}
	known := map[activityKey]*activity{}
	thread, family := c.Thread, ""
	for _, stretch := range a.Stretches {
		regard, counts := s.counts(c, stretch, levelAt(stretch.Wait))
		if !counts {
			continue
		}
		if stretch.Thread != thread {
			thread, family = stretch.Thread, ""
			if stretch.Wait != account.NoWait {
				family = kernel.Family(s.NameAt(thread, stretch.Stop))
			}
		}
		key := activityKey{family, stretch.Kind}
		if known[key] == nil {
			known[key] = &activity{activityKey: key, causes: map[string]*share{}, isRest: isRest(stretch)}
			spent.activities = append(spent.activities, known[key])
		}
		known[key].add(stretch, regard)
	}
	slices.SortStableFunc(spent.activities, func(x, y *activity) int { return cmp.Compare(y.time, x.time) })
	return spent
}

func (a *activity) add(stretch account.Stretch, regard need) {
	a.share.add(stretch)
	if a.causes[stretch.Cause] == nil {
		a.causes[stretch.Cause] = &share{}
	}
	a.causes[stretch.Cause].add(stretch)
	if regard == locked {
		a.lockedTime += stretch.Duration()
	}
}

// isRest reports whether a stretch is a sleep that no thread ended, and that may have been for nothing in particular.
func isRest(stretch account.Stretch) bool {
	return slices.Contains([]account.Kind{account.OwnTimer, account.ForInterrupt, account.ForThread, account.NotWoken, account.Polling}, stretch.Kind)
}

// counts reports whether a stretch of an account can be a loss, and what it means for the victim.
func (s *search) counts(c *candidate, stretch account.Stretch, in level) (need, bool) {
	outer := in.need
	switch {
	case outer == forWork:
		return outer, false
	case stretch.Kind == account.TimerSlack:
		// A thread allowed that, but cannot have meant to lose its beat.
		return outer, c.beat.IsSteady && stretch.Duration() >= max(noticeable, c.beat.Period)
	case stretch.Kind == account.Unrecorded:
		// Where a trace tells nothing of a thread, the instance must speak for itself. Where it merely has a hole, nothing can be said.
		return outer, stretch.Wait == account.NoWait && stretch.State == kernel.Unknown && (!s.HasSchedule() || len(s.Trace.Gaps()) == 0)
	case !isRest(stretch):
		return outer, true
	case s.holdsAnswerUp(c, stretch, in.depth):
		return outer, true
	}
	regard := s.regardOf(c, stretch, model.NoThread, outer)
	if stretch.Kind == account.OwnTimer && regard == heldUp && outer == unsure {
		// A driver that sleeps in state D until a timer wakes it chose to.
		regard = unsure
	}
	if regard != unsure || in.isPolled {
		return regard, regard >= heldUp
	}
	// The account of a typical instance keeps all its rests, as they show whether its like mostly sleep.
	isTypical := c.from.Nature == tables.Work && !c.habit.isKnown()
	return regard, isTypical || s.restCounts(c, stretch, in.depth)
}
