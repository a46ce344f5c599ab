package calls

import (
	"slices"
	"sync"

	"tracetui/internal/chunked"
	"tracetui/internal/memory"
	"tracetui/model"
	"tracetui/teval"
)

const (
	// MaxDepth bounds a stack whose returns never come.
	MaxDepth = 4096
	// None stands for a call or an event that is not there.
	None = -1
)

// A Call is one function call or span. Its id is its place in the Forest, and is greater than its parent's.
type Call struct {
	Start, Stop       int64
	Name              string
	StartRow, StopRow int32
	Thread            model.Thread
	Parent            int32
	// Index is its place in Forest.Whole, or None for a call that lacks an end.
	Index int32
	depth uint16
	kind  kind
	// Partial is set for a call of which the trace has only the return, and the duration that the kernel measured.
	Partial bool
	// owner is Thread or, where the trace does not say whose a call is, the idle thread of its CPU, whose lanes are that CPU's.
	owner model.Thread
	// track numbers, from 1, the async spans that were open under one key together. They nest in each other, and not in their thread.
	track int32
}

type kind uint8

const (
	nested  kind = iota
	async        // a span that may overlap the others of its thread
	instant      // a moment, which is drawn but is no instance
)

// Duration is Stop - Start.
func (c *Call) Duration() int64 { return c.Stop - c.Start }

// A Forest is the calls of all threads, as trees. Every source of nested intervals makes one.
type Forest struct {
	// Whole lists the calls that have both ends, in the order that they ended. Unpaired lists those that lack one.
	Whole, Unpaired chunked.List[int32]
	Counts          teval.Counts
	// TooDeep counts the times that a stack passed MaxDepth.
	TooDeep int
	// Partial counts the calls that are.
	Partial int
	// Warnings tells of events that could not be used.
	Warnings []string

	trace        *model.Trace
	calls        chunked.List[Call]
	lanes        func() map[model.Thread][][]int32
	stacks       func() []model.Stack
	aroundBroken func() map[int32]int32
	// Exclusive returns, by id, the time of each call less that of its callees.
	Exclusive func() []int64
}

func newForest(trace *model.Trace) *Forest {
	f := &Forest{trace: trace}
	f.lanes = sync.OnceValue(f.arrange)
	f.aroundBroken = sync.OnceValue(f.findAroundBroken)
	f.stacks = sync.OnceValue(f.internStacks)
	f.Exclusive = sync.OnceValue(func() []int64 { return f.TakeOutCallees(f.durations(), false) })
	return f
}

// Len is the number of calls, whole or not.
func (f *Forest) Len() int { return f.calls.Len() }

// Call returns the call with an id. The caller must not change it.
func (f *Forest) Call(id int32) *Call { return f.calls.At(int(id)) }

// Around returns the nearest whole call that one lies in, or None.
func (f *Forest) Around(id int32) int32 {
	parent := f.Call(id).Parent
	if parent == None || f.Call(parent).Index != None {
		return parent
	}
	return f.aroundBroken()[parent]
}

// findAroundBroken gives Around for each call that lacks an end. A stack of those may be thousands deep.
func (f *Forest) findAroundBroken() map[int32]int32 {
	around := map[int32]int32{}
	for id := range int32(f.Len()) {
		if c := f.Call(id); c.Index == None && c.kind != instant {
			around[id] = c.Parent
			if outer, isBroken := around[c.Parent]; isBroken {
				around[id] = outer
			}
		}
	}
	return around
}

// Stack returns a call and its callers, in the trace's tree of stacks.
func (f *Forest) Stack(id int32) model.Stack { return f.stacks()[id] }

func (f *Forest) internStacks() []model.Stack {
	stacks := memory.Make[model.Stack](f.Len())
	for id := range stacks {
		memory.CheckEvery(id)
		c, caller := f.calls.At(id), model.NoStack
		if c.Parent != None {
			caller = stacks[c.Parent]
		}
		stacks[id] = f.trace.Callee(caller, model.Frame{Symbol: c.Name})
	}
	return stacks
}

func (f *Forest) durations() []int64 {
	durations := memory.Make[int64](f.Len())
	for id := range durations {
		durations[id] = f.calls.At(id).Duration()
	}
	return durations
}

// TakeOutCallees turns a time of each call, by id, into its exclusive part. What returned inside
// a call that never did counts as inside that one's caller too, so that exclusive times still add up.
// If ownThread is set, the times are of one thread each, and a callee in another takes nothing from its caller.
func (f *Forest) TakeOutCallees(times []int64, ownThread bool) []int64 {
	inside := memory.Make[int64](len(times))
	for id := range slices.Backward(times) {
		c := f.calls.At(id)
		credit := times[id]
		if c.Index == None {
			credit = inside[id]
		}
		if c.Parent != None && (!ownThread || f.Call(c.Parent).Thread == c.Thread) {
			inside[c.Parent] += credit
		}
		times[id] -= inside[id]
	}
	return times
}
