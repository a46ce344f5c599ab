package lanes

import (
	"context"
	"sort"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/ui/internal/view"
)

// Priorities knows each thread's priority, and when it had inherited it.
type Priorities struct {
	session *view.Session
	// boosts are named for the priority and its donor.
	boosts  map[model.Thread][]kernel.Stretch
	changes map[model.Thread][]priorityChange
}

// A priorityChange is a sched_pi_setprio. Priorities are the kernel's, in which lower is more urgent.
type priorityChange struct {
	row      int
	ts       int64
	from, to int64
	// by is the thread that began to wait, for a boost.
	by model.Thread
}

func readPriorities(ctx context.Context, session *view.Session) *Priorities {
	trace := session.Trace
	p := &Priorities{session: session, boosts: map[model.Thread][]kernel.Stretch{}, changes: map[model.Thread][]priorityChange{}}
	for e := range trace.EventsOf(trace.Lookup("sched_pi_setprio"), 0, trace.Len()) {
		if ctx.Err() != nil {
			break
		}
		pid, hasPID := e.Type().Field("pid").Int(e)
		from, hasFrom := e.Type().Field("oldprio").Int(e)
		to, hasTo := e.Type().Field("newprio").Int(e)
		if hasPID && hasFrom && hasTo && from != to {
			thread := trace.ThreadAt(int(pid), e)
			p.changes[thread] = append(p.changes[thread], priorityChange{e.Row(), e.Time(), from, to, e.Thread()})
		}
	}
	for thread := range p.changes {
		p.boosts[thread] = p.boostsOf(thread)
	}
	return p
}

// boostsOf returns the times in which a thread was more urgent than by itself.
func (p *Priorities) boostsOf(thread model.Thread) (boosts []kernel.Stretch) {
	trace, changes := p.session.Trace, p.changes[thread]
	add := func(priority int64, by model.Thread, row int, start, stop int64) {
		name := kernel.Policy(priority)
		if by != thread && by != model.NoThread {
			name += " from " + trace.Name(by, row)
		}
		boosts = append(boosts, kernel.Stretch{Start: start, Stop: stop, State: kernel.Running, Thread: thread, CPU: -1, Name: name, StartRow: row, StopRow: -1})
	}
	if first := changes[0]; first.to > first.from {
		// The trace began during a boost.
		add(first.from, model.NoThread, -1, p.session.Info.Start, first.ts)
	}
	own, boosted := int64(0), false
	for i, c := range changes {
		if !boosted {
			own = c.from
		}
		boosted = c.to < own
		stop := p.session.Info.End
		if i+1 < len(changes) {
			stop = changes[i+1].ts
		}
		if boosted && stop > c.ts {
			add(c.to, c.by, c.row, c.ts, stop)
		}
	}
	return boosts
}

// Policy words a thread's priority at a time as chrt counts it, or returns "" if the trace does not tell.
func (p *Priorities) Policy(thread model.Thread, ts int64) string {
	changes := p.changes[thread]
	// A change since the thread's state began is newer than what the scheduler's events say.
	if i := sort.Search(len(changes), func(i int) bool { return changes[i].ts > ts }) - 1; i >= 0 {
		state, _ := (&Lane{Stretches: p.session.Schedule.ThreadLane(thread)}).At(ts)
		if changes[i].ts >= state.Start || p.IsBoosted(thread, ts) {
			return kernel.Policy(changes[i].to)
		}
	}
	return p.session.Schedule.PolicyAt(thread, ts)
}

// IsBoosted reports whether a thread had an inherited priority at a time.
func (p *Priorities) IsBoosted(thread model.Thread, ts int64) bool {
	_, boosted := (&Lane{Stretches: FromStretches(p.boosts[thread])}).At(ts)
	return boosted
}
