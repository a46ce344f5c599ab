package kernel

import (
	"context"
	"sort"

	"tracetui/model"
	"tracetui/teval/scan"
)

// A Boost is a stretch in which a thread was more urgent than by itself, as it held a lock that another waited for.
type Boost struct {
	Start, Stop int64
	Priority    int64
	// By is the thread that began to wait, at the event Row. They are NoThread and -1 if the trace does not tell.
	By  model.Thread
	Row int
}

// A priorityChange is a sched_pi_setprio.
type priorityChange struct {
	row      int
	ts       int64
	from, to int64
	by       model.Thread
}

// inheritance holds each thread's changes and boosts in order.
type inheritance struct {
	changes map[model.Thread][]priorityChange
	boosts  map[model.Thread][]Boost
}

func (s *Source) startInheritance() (*inheritance, scan.Consumer) {
	index := &inheritance{map[model.Thread][]priorityChange{}, map[model.Thread][]Boost{}}
	types := scan.Types(s.trace, "sched_pi_setprio")
	pid, oldPriority, newPriority := scan.FieldOf(types, "pid"), scan.FieldOf(types, "oldprio"), scan.FieldOf(types, "newprio")
	step := func(e model.Event) {
		thread := s.thread(pid.Of(e), e)
		from, hasFrom := oldPriority.Int(e)
		to, hasTo := newPriority.Int(e)
		if thread != model.NoThread && hasFrom && hasTo && from != to {
			index.changes[thread] = append(index.changes[thread], priorityChange{e.Row(), e.Time(), from, to, e.Thread()})
		}
	}
	finish := func(context.Context) error {
		for thread, changes := range index.changes {
			index.boosts[thread] = boostsOf(thread, changes, s.trace.Info())
		}
		return nil
	}
	return index, scan.Consumer{Types: types, Step: step, Finish: finish}
}

func boostsOf(thread model.Thread, changes []priorityChange, info model.Info) (boosts []Boost) {
	if first := changes[0]; first.to > first.from {
		// The trace began during a boost.
		boosts = append(boosts, Boost{Start: info.Start, Stop: first.ts, Priority: first.from, Row: noRow})
	}
	own, boosted := int64(0), false
	for i, c := range changes {
		if !boosted {
			own = c.from
		}
		boosted = c.to < own
		boost := Boost{Start: c.ts, Stop: info.End, Priority: c.to, By: c.by, Row: c.row}
		if i+1 < len(changes) {
			boost.Stop = changes[i+1].ts
		}
		if c.by == thread {
			// It let go of one lock, and keeps the boost of another.
			boost.By = model.NoThread
		}
		if boosted && boost.Stop > boost.Start {
			boosts = append(boosts, boost)
		}
	}
	return boosts
}

// Boosts lists a thread's in order. The caller must not change them.
func (s *Schedule) Boosts(thread model.Thread) []Boost { return s.Inheritance.Get().boosts[thread] }

// BoostAt returns the boost that a thread had at a time.
func (s *Schedule) BoostAt(thread model.Thread, ts int64) (Boost, bool) {
	boosts := s.Boosts(thread)
	i := sort.Search(len(boosts), func(i int) bool { return boosts[i].Stop > ts })
	if i == len(boosts) || boosts[i].Start > ts {
		return Boost{}, false
	}
	return boosts[i], true
}

// EffectivePolicy is PolicyAt, with what inheritance has changed since the scheduler last told it.
func (s *Schedule) EffectivePolicy(thread model.Thread, ts int64) string {
	if boost, boosted := s.BoostAt(thread, ts); boosted {
		return Policy(boost.Priority)
	}
	changes := s.Inheritance.Get().changes[thread]
	if i := sort.Search(len(changes), func(i int) bool { return changes[i].ts > ts }) - 1; i >= 0 {
		if s.StretchCount(thread) == 0 || changes[i].ts >= s.Stretch(thread, s.StretchIndex(thread, ts)).Start {
			return Policy(changes[i].to)
		}
	}
	return s.PolicyAt(thread, ts)
}
