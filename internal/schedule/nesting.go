package schedule

import (
	"context"
	"slices"

	"tracetui/model"
)

// An activation is a handler that has been entered and has not left.
type activation struct {
	slice // start is when it last became the innermost
	id    Identity
}

// maxNesting is beyond what hardware does; entries whose exits were filtered out would pile up without it.
const maxNesting = 8

// nest flattens the handlers of some kinds into slices.
func (in *Interrupts) nest(kinds ...HandlerKind) [][]slice {
	trace := in.source.trace
	type role struct {
		kind   HandlerKind
		enters bool
	}
	roles := map[*model.Type]role{}
	var types []*model.Type
	for _, kind := range kinds {
		if h := in.Handlers[kind]; in.Recorded(kind) {
			for _, typ := range slices.Concat(h.Entries, h.Exits) {
				roles[typ], types = role{kind, slices.Contains(h.Entries, typ)}, append(types, typ)
			}
		}
	}
	cpus := make([]nesting, trace.Info().CPUs)
	if types != nil && in.source.HasStates {
		types = append(types, in.source.Switches...)
	}
	switches := SetOf(in.source.Switches)
	// On PREEMPT_RT a softirq can be preempted, and goes on when its thread does.
	suspended := map[model.Thread]activation{}
	Scan(context.Background(), trace, types, func(e model.Event) {
		if e.CPU() < 0 {
			return
		}
		n := &cpus[e.CPU()]
		if switches.Has(e) {
			if len(n.open) > 0 || len(suspended) > 0 {
				n.handOver(e, in.source, suspended)
			}
			return
		}
		r := roles[e.Type()]
		a := activation{slice{entry: int32(e.Row()), kind: r.kind}, in.Handlers[r.kind].Identify(e)}
		n.leave(a, e.Time(), r.enters)
		if r.enters {
			n.enter(a, e.Time())
		}
	}, func(gap model.Gap) {
		clear(suspended)
		for cpu := range cpus {
			if gap.CPU < 0 || cpu == gap.CPU {
				cpus[cpu].open = nil
			}
		}
	})
	out := make([][]slice, len(cpus))
	for cpu := range cpus {
		out[cpu] = cpus[cpu].done
	}
	return out
}

// nesting follows the handlers of one CPU.
type nesting struct {
	open []activation
	done []slice
}

// pause ends the innermost handler's slice.
func (n *nesting) pause(now int64) {
	top := n.open[len(n.open)-1].slice
	if len(n.done) > 0 {
		top.start = max(top.start, n.done[len(n.done)-1].stop)
	}
	if top.stop = now; top.stop > top.start {
		n.done = append(n.done, top)
	}
}

func (n *nesting) enter(a activation, now int64) {
	if len(n.open) == maxNesting {
		n.open = nil
	} else if len(n.open) > 0 {
		n.pause(now)
	}
	a.start = now
	n.open = append(n.open, a)
}

// leave closes a handler. If it is being entered again, its exit was missed, and its time is not counted.
func (n *nesting) leave(a activation, now int64, missed bool) {
	i := slices.IndexFunc(n.open, func(open activation) bool { return open.kind == a.kind && open.id == a.id })
	if i < 0 {
		return
	}
	if !missed && i == len(n.open)-1 {
		n.pause(now)
	}
	if n.open = n.open[:i]; i > 0 {
		n.open[i-1].start = now
	}
}

func (n *nesting) handOver(e model.Event, source *Source, suspended map[model.Thread]activation) {
	if len(n.open) == 1 && n.open[0].kind >= Soft {
		n.pause(e.Time())
		suspended[source.thread(source.prevPID.Of(e), e)] = n.open[0]
	}
	n.open = n.open[:0]
	next := source.thread(source.pid.Of(e), e)
	if a, found := suspended[next]; found {
		delete(suspended, next)
		n.enter(a, e.Time())
	}
}
