package kernel

import (
	"context"
	"slices"

	"tracetui/model"
	"tracetui/teval/scan"
)

// An activation is a handler that has been entered and has not left.
type activation struct {
	slice // start is when it last became the innermost
	id    Identity
}

// maxNesting is beyond what hardware does; entries whose exits were filtered out would pile up without it.
const maxNesting = 8

// A flattener turns the entries and exits of handlers into slices.
type flattener struct {
	*Interrupts
	parts []handlerPart // by type
	cpus  []nesting
	// On PREEMPT_RT a softirq can be preempted, and goes on when its thread does.
	suspended map[model.Thread]activation
	slices    slicesByCPU
}

// A handlerPart is what a type of event is to a flattener. Its zero value is a switch.
type handlerPart struct {
	handler *Handler
	kind    HandlerKind
	enters  bool
}

// nest flattens the handlers of some kinds.
func (in *Interrupts) nest(kinds ...HandlerKind) (*slicesByCPU, scan.Consumer) {
	f := &flattener{Interrupts: in, cpus: make([]nesting, in.source.cpus), suspended: map[model.Thread]activation{}}
	var types []*model.Type
	for _, kind := range kinds {
		if in.Recorded(kind) {
			types = slices.Concat(types, in.Handlers[kind].Entries, in.Handlers[kind].Exits)
		}
	}
	if types != nil && in.source.form == tracepoints {
		types = append(types, in.source.Switches...)
	}
	f.parts = make([]handlerPart, len(scan.SetOf(types)))
	for _, kind := range kinds {
		h := in.Handlers[kind]
		for _, typ := range slices.Concat(h.Entries, h.Exits) {
			if in.Recorded(kind) {
				f.parts[typ.ID()] = handlerPart{h, kind, slices.Contains(h.Entries, typ)}
			}
		}
	}
	return &f.slices, scan.Consumer{Types: types, Step: f.step, Gap: f.lose, Finish: f.finish}
}

func (f *flattener) step(e model.Event) {
	cpu := e.CPU()
	if cpu < 0 {
		return
	}
	n, part := &f.cpus[cpu], &f.parts[e.Type().ID()]
	if part.handler == nil {
		if len(n.open) > 0 || len(f.suspended) > 0 {
			n.handOver(e, f.source, f.suspended)
		}
		return
	}
	a := activation{slice{entry: int32(e.Row()), kind: part.kind}, part.handler.Identify(e)}
	n.leave(a, e.Time(), part.enters)
	if part.enters {
		n.enter(a, e.Time())
	}
}

func (f *flattener) lose(gap model.Gap) {
	clear(f.suspended)
	for cpu := range f.cpus {
		if gap.CPU < 0 || cpu == gap.CPU {
			f.cpus[cpu].open = nil
		}
	}
}

func (f *flattener) finish(context.Context) error {
	for _, n := range f.cpus {
		f.slices = append(f.slices, n.done)
	}
	return nil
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
	top.stop = now
	if top.stop > top.start {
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
	n.open = n.open[:i]
	if i > 0 {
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
