package kernel

import (
	"maps"
	"slices"

	"tracetui/model"
	"tracetui/teval/scan"
)

// An openHandler has been entered and has not left.
type openHandler struct {
	handlerStretch // start is when it last became the innermost
	id             int64
}

// maxNesting is beyond what hardware does; entries whose exits were filtered out would pile up without it.
const maxNesting = 8

// A flattener makes stretches of the entries and exits of handlers.
type flattener struct {
	*Interrupts
	open [][]openHandler // by CPU, the innermost last
	// On PREEMPT_RT a softirq can be preempted, and goes on when its thread does.
	suspended map[model.Thread]openHandler
	done      stretchesByCPU
}

func (in *Interrupts) newFlattener() *flattener {
	cpus := in.source.cpus
	return &flattener{in, make([][]openHandler, cpus), map[model.Thread]openHandler{}, make(stretchesByCPU, cpus)}
}

func (in *Interrupts) startNesting() (*stretchesByCPU, scan.Consumer) {
	f := in.newFlattener()
	var steps dispatcher
	for _, kind := range []HandlerKind{Device, Vector, Soft} {
		if in.Recorded(kind) {
			steps.on(in.Handlers[kind].Entries, func(e model.Event) { f.enter(kind, e) })
			steps.on(in.Handlers[kind].Exits, func(e model.Event) { f.leave(kind, e) })
		}
	}
	if steps.types != nil {
		steps.on(in.source.tracedSwitches(), f.handOver)
	}
	return &f.done, steps.consumer(func(gap model.Gap) { f.lose(gap) }, nil)
}

// enter opens a handler. If it is open already, its exit was missed, and its time is not counted.
func (f *flattener) enter(kind HandlerKind, e model.Event) {
	id := f.Handlers[kind].Identify(e)
	f.closeFrom(f.find(kind, id, e), e)
	f.push(openHandler{handlerStretch{entry: int32(e.Row()), kind: kind}, id}, e)
}

func (f *flattener) leave(kind HandlerKind, e model.Event) {
	depth := f.left(kind, e)
	if depth >= 0 && depth == len(f.open[e.CPU()])-1 {
		f.pause(e)
	}
	f.closeFrom(depth, e)
}

// left returns the depth of the handler that an exit leaves, or -1. If its number may have changed, it is the innermost.
func (f *flattener) left(kind HandlerKind, e model.Event) int {
	depth := f.find(kind, f.Handlers[kind].Identify(e), e)
	if depth < 0 && f.Handlers[kind].id.Of(e).IsFleeting() {
		return len(f.open[e.CPU()]) - 1
	}
	return depth
}

// find returns the depth at which a handler is open on an event's CPU, or -1.
func (f *flattener) find(kind HandlerKind, id int64, e model.Event) int {
	return slices.IndexFunc(f.open[e.CPU()], func(h openHandler) bool { return h.kind == kind && h.id == id })
}

// closeFrom takes off the handlers from a depth inwards, if it is not -1.
func (f *flattener) closeFrom(depth int, e model.Event) {
	if depth >= 0 {
		f.open[e.CPU()] = f.open[e.CPU()][:depth]
	}
	if depth > 0 {
		f.open[e.CPU()][depth-1].start = e.Time()
	}
}

func (f *flattener) push(h openHandler, e model.Event) {
	cpu := e.CPU()
	if len(f.open[cpu]) == maxNesting {
		f.forget(cpu)
	} else if len(f.open[cpu]) > 0 {
		f.pause(e)
	}
	h.start = e.Time()
	f.open[cpu] = append(f.open[cpu], h)
}

// pause ends the innermost handler's stretch.
func (f *flattener) pause(e model.Event) {
	open, done := f.open[e.CPU()], &f.done[e.CPU()]
	top := open[len(open)-1].handlerStretch
	if last := done.Last(); last != nil {
		top.start = max(top.start, last.stop)
	}
	top.stop = e.Time()
	if top.stop > top.start {
		done.Append(top)
	}
}

func (f *flattener) forget(cpu int) { f.open[cpu] = f.open[cpu][:0] }

// handOver takes a switch.
func (f *flattener) handOver(e model.Event) {
	open, source := f.open[e.CPU()], f.source
	if len(open) == 1 && open[0].kind >= Soft {
		f.pause(e)
		thread := source.thread(source.prevPID.Of(e), e)
		if int(open[0].entry) < source.trace.CarriedRows() {
			// The switches that followed its entry may not have been carried into this window.
			thread = source.trace.Event(int(open[0].entry)).Thread()
		}
		f.suspended[thread] = open[0]
	}
	f.forget(e.CPU())
	if len(f.suspended) == 0 {
		return
	}
	next := source.thread(source.pid.Of(e), e)
	if h, found := f.suspended[next]; found {
		delete(f.suspended, next)
		f.push(h, e)
	}
}

// lose forgets the handlers that may have left in a gap, and returns them.
func (f *flattener) lose(gap model.Gap) []openHandler {
	forgotten := slices.Collect(maps.Values(f.suspended))
	clear(f.suspended)
	for cpu, open := range f.open {
		if gap.CPU < 0 || cpu == gap.CPU {
			forgotten = append(forgotten, open...)
			f.forget(cpu)
		}
	}
	return forgotten
}
