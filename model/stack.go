package model

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"tracetui/internal/chunked"
	"tracetui/internal/intern"
	"tracetui/internal/store"
)

// A Frame is one level of a call stack: a Symbol, and the Object that it is in.
type Frame = store.Frame

// A Stack names a call stack: within a trace, equal stacks have equal numbers.
type Stack int32

// NoStack is the stack of an event that has none.
const NoStack Stack = 0

// stackTable interns stacks as chains from the outermost frame in.
type stackTable struct {
	mu       sync.Mutex
	links    chunked.List[stackLink] // by Stack - 1
	index    intern.Index            // of the links that do not follow their callers
	frames   intern.Table[Frame]
	resolved map[stackOrigin]Stack
	scratch  []store.Frame
}

type stackLink struct {
	caller Stack
	frame  int32 // indexes stackTable.frames
	depth  int32
}

type stackOrigin struct {
	inlined bool
	outer   Stack
	typ     store.TypeID
	key     uint64
}

// HasStacks reports whether any event has a stack.
func (t *Trace) HasStacks() bool {
	return slices.ContainsFunc(t.types, func(typ *Type) bool { return typ.count > 0 && typ.described.Stack != nil })
}

// Stack returns the event's call stack: its own, that of the stack records which follow it, or for
// a context switch that of the sample which perf took of it. The first call may have to read symbols.
func (e Event) Stack() Stack { return e.stack(false) }

// InlinedStack is Stack with a frame too for each function that the compiler
// inlined, where a binary's debug information tells of them.
func (e Event) InlinedStack() Stack { return e.stack(true) }

func (e Event) stack(inlined bool) Stack {
	t := e.trace
	if e.Type().described.Stack != nil {
		return t.stacks.extend(NoStack, e, inlined)
	}
	trailers := t.trailers
	from, _ := slices.BinarySearchFunc(trailers, int32(e.row), func(tr trailer, row int32) int { return int(tr.event - row) })
	to := from
	for to < len(trailers) && int(trailers[to].event) == e.row {
		to++
	}
	// The kernel's stack is recorded first, and lies inside the user's.
	stack := NoStack
	for _, tr := range slices.Backward(trailers[from:to]) {
		stack = t.stacks.extend(stack, t.Event(int(tr.record)), inlined)
	}
	return stack
}

// A Location is a Frame with its File and Line. It is Inlined if its code lies inside that of the next location.
type Location = store.Location

// Locations yields the frames of InlinedStack, innermost first, each with the line that it is at.
// It reads debug information as it goes, and remembers nothing: cache its results by Fingerprint.
func (e Event) Locations() iter.Seq[Location] {
	return func(yield func(Location) bool) {
		if locations := e.Type().described.Locations; locations != nil {
			locations(e.payload())(yield)
			return
		}
		for _, frame := range e.trace.Frames(e.Stack()) {
			if !yield(Location{Frame: frame}) {
				return
			}
		}
	}
}

// stackKey is equal for events of one type whose own frames are.
func (e Event) stackKey() uint64 {
	if key := e.Type().described.StackKey; key != nil {
		return key(e.payload())
	}
	return uint64(e.record())
}

// Frames lists a stack, innermost frame first.
func (t *Trace) Frames(stack Stack) []Frame {
	t.stacks.mu.Lock()
	defer t.stacks.mu.Unlock()
	var frames []Frame
	for stack != NoStack {
		frame, caller := t.stacks.innermost(stack)
		frames, stack = append(frames, frame), caller
	}
	return frames
}

// Folded writes a stack in one line, as "main;run;read".
func (t *Trace) Folded(stack Stack) string {
	var symbols []string
	for _, frame := range slices.Backward(t.Frames(stack)) {
		symbols = append(symbols, frame.Symbol)
	}
	return strings.Join(symbols, ";")
}

// Innermost splits a stack, which must not be NoStack, into its innermost frame and the
// stack of that frame's caller. Stacks form a tree, in which a caller has the lower number.
func (t *Trace) Innermost(stack Stack) (frame Frame, caller Stack) {
	t.stacks.mu.Lock()
	defer t.stacks.mu.Unlock()
	return t.stacks.innermost(stack)
}

func (s *stackTable) innermost(stack Stack) (frame Frame, caller Stack) {
	link := s.links.At(int(stack - 1))
	return *s.frames.Values.At(int(link.frame)), link.caller
}

// Callee returns the stack that has a frame inside caller, which is NoStack for an outermost frame.
// It lets stacks that are worked out from events, such as nested calls, share the tree with recorded ones.
func (t *Trace) Callee(caller Stack, frame Frame) Stack {
	t.stacks.mu.Lock()
	defer t.stacks.mu.Unlock()
	return t.stacks.callee(caller, frame)
}

func newStackTable() *stackTable {
	return &stackTable{resolved: map[stackOrigin]Stack{}}
}

func (s *stackTable) callee(caller Stack, frame Frame) Stack {
	link := stackLink{caller, s.frames.Number(frame), 1}
	if caller != NoStack {
		link.depth += s.links.At(int(caller - 1)).depth
	}
	// A new stack's links are added one after another, and those need no index.
	at, next := int32(caller), int32(s.links.Len())
	if isLink := func(at int32) bool { return *s.links.At(int(at)) == link }; at < next && !isLink(at) {
		at = s.index.Find(intern.Hash(link), isLink, next)
	}
	if at == next {
		s.links.Append(link)
	}
	return Stack(at + 1)
}

// A StackTree has the stacks that a trace had numbered when it was made. It is read without a lock.
type StackTree struct {
	links  chunked.List[stackLink]
	frames chunked.List[Frame]
}

// StackTree returns the stacks so far. That copies none of them, as they never change.
func (t *Trace) StackTree() *StackTree {
	t.stacks.mu.Lock()
	defer t.stacks.mu.Unlock()
	return &StackTree{t.stacks.links, t.stacks.frames.Values}
}

// Caller returns a stack, which must not be NoStack, without its innermost frame.
func (t *StackTree) Caller(stack Stack) Stack { return t.links.At(int(stack - 1)).caller }

// Depth is the number of frames of a stack, which must not be NoStack.
func (t *StackTree) Depth(stack Stack) int { return int(t.links.At(int(stack - 1)).depth) }

// FrameNumber is equal for stacks whose innermost frames are. It is -1 for NoStack.
func (t *StackTree) FrameNumber(stack Stack) int {
	if stack == NoStack {
		return -1
	}
	return int(t.links.At(int(stack - 1)).frame)
}

// Frame returns a stack's innermost frame, which is empty for NoStack.
func (t *StackTree) Frame(stack Stack) Frame {
	if stack == NoStack {
		return Frame{}
	}
	return *t.frames.At(t.FrameNumber(stack))
}

// extend returns outer with the frames of e inside it.
func (s *stackTable) extend(outer Stack, e Event, inlined bool) Stack {
	typ := e.Type()
	inlined = inlined && typ.described.Locations != nil
	origin := stackOrigin{inlined, outer, typ.id, e.stackKey()}
	s.mu.Lock()
	defer s.mu.Unlock()
	if stack, known := s.resolved[origin]; known {
		return stack
	}
	stack := outer
	s.scratch = s.scratch[:0]
	if inlined {
		for location := range typ.described.Locations(e.payload()) {
			s.scratch = append(s.scratch, location.Frame)
		}
	} else {
		s.scratch = typ.described.Stack(s.scratch, e.payload())
	}
	for _, frame := range s.scratch {
		s.frames.Expect(Frame(frame))
	}
	for _, frame := range slices.Backward(s.scratch) {
		stack = s.callee(stack, frame)
	}
	s.resolved[origin] = stack
	return stack
}
