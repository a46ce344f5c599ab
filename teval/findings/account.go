package findings

import (
	"cmp"
	"slices"

	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
)

// An activity is a way to spend time.
type activity uint8

const (
	untold activity = iota
	working
	inMemory // reclaim or compaction
	inInterrupts
	waitingForCPU
	sleeping // until an interrupt, or for good
	unborn   // waited for before it was forked
	activities
)

func activityOf(p account.Stretch) activity {
	switch {
	case p.Kind == account.InStall:
		return inMemory
	case p.State == kernel.Running:
		return working
	case p.State == kernel.Interrupted:
		return inInterrupts
	case p.State.WaitsForCPU():
		return waitingForCPU
	case p.State.Asleep():
		return sleeping
	}
	return untold
}

// A share is the time that went to one cause.
type share struct {
	// Stretch is the longest of its pieces.
	account.Stretch
	time   int64
	pieces int
}

type shareKey struct {
	activity activity
	cause    string
	by       model.Thread
}

// A link is one thread's part in an account.
type link struct {
	thread model.Thread
	// waiter is the thread that this one kept waiting longest at a stretch, for that long; nil for the victim.
	waiter *link
	waited int64
	spent  [activities]int64
	shares map[shareKey]*share
}

func (l *link) total() (total int64) {
	for _, time := range l.spent {
		total += time
	}
	return total
}

// busiest returns the activity that took most of the thread's time.
func (l *link) busiest() activity {
	return activity(slices.Index(l.spent[:], slices.Max(l.spent[:])))
}

// causes lists the shares of an activity, the largest first.
func (l *link) causes(a activity) (shares []*share) {
	for key, s := range l.shares {
		if key.activity == a {
			shares = append(shares, s)
		}
	}
	slices.SortFunc(shares, func(x, y *share) int { return cmp.Or(cmp.Compare(y.time, x.time), cmp.Compare(x.Start, y.Start)) })
	return shares
}

// top returns the largest share of an activity, which must have taken some time.
func (l *link) top(a activity) *share { return l.causes(a)[0] }

func (l *link) add(a activity, p account.Stretch) {
	if p.Duration() <= 0 {
		return
	}
	key := shareKey{a, p.Cause, p.By}
	if p.By != model.NoThread && a != inMemory {
		// A thread may change its name.
		key.cause = ""
	}
	s := l.shares[key]
	if s == nil {
		s = &share{Stretch: p}
		l.shares[key] = s
	}
	if p.Duration() > s.Duration() {
		s.Stretch = p
	}
	s.time += p.Duration()
	s.pieces++
	l.spent[a] += p.Duration()
}

// An ledger splits a symptom's time among its victim and the threads that it waited for, as a path does.
type ledger struct {
	// links starts with the victim's.
	links []*link
}

const maxAccountSteps = 20_000

func (a *ledger) link(thread model.Thread) *link {
	for _, l := range a.links {
		if l.thread == thread {
			return l
		}
	}
	a.links = append(a.links, &link{thread: thread, shares: map[shareKey]*share{}})
	return a.links[len(a.links)-1]
}

func (a *ledger) own() *link { return a.links[0] }

func (a *ledger) total() (total int64) {
	for _, l := range a.links {
		total += l.total()
	}
	return total
}

// lead is the thread that most of the time went to.
func (a *ledger) lead() *link {
	return slices.MaxFunc(a.links, func(x, y *link) int { return cmp.Compare(x.total(), y.total()) })
}

// chain lists the threads from the one that the victim waited for, to a given one.
func (a *ledger) chain(last *link) (threads []model.Thread) {
	for l := last; l.waiter != nil && !slices.Contains(threads, l.thread); l = l.waiter {
		threads = append(threads, l.thread)
	}
	slices.Reverse(threads)
	return threads
}

func (s *search) accountFor(v *victim, at symptom) *ledger {
	a := &ledger{}
	own := a.link(v.thread)
	if at.form != timerlatSample && at.form != noiseSample && !at.form.isStay() && (!at.form.isMarked() || at.async) {
		return a
	}
	walked := s.Walk(s.ctx, s.subjectOf(&verdict{symptom: at, victim: v}))
	for _, wait := range walked.Waits {
		if waker := a.link(wait.For); wait.Sleep.Duration() > waker.waited && waker != own {
			waker.waiter, waker.waited = a.link(wait.Sleep.Thread), wait.Sleep.Duration()
		}
	}
	for _, p := range walked.Stretches {
		if at.form == noiseSample {
			p.Thread, p.State = v.thread, kernel.Preempted
		}
		a.link(p.Thread).add(activityOf(p), p)
	}
	s.steps += len(walked.Stretches) + 1
	return a
}
