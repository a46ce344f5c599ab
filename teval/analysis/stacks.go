package analysis

import (
	"slices"
	"strings"
	"sync"

	"tracetui/model"
)

func (s scope) hasStacks() bool {
	return s.set.stack != nil || s.set.starts != nil && s.trace.HasStacks()
}

func (s scope) stackOf(in *instance) int32 {
	if s.set.stack != nil {
		return s.set.stack(in)
	}
	if s.set.starts == nil {
		return int32(model.NoStack)
	}
	stack := s.firstEvent(in).Stack()
	if stack == model.NoStack {
		stack = s.trace.Event(lastRow(in)).Stack()
	}
	return int32(stack)
}

func (s scope) framesOf(stack int32) []string {
	if s.set.frames != nil {
		return s.set.frames(stack)
	}
	return s.symbols(model.Stack(stack))
}

// symbols lists a stack from its outermost frame in.
func (a *Analyzer) symbols(stack model.Stack) (names []string) {
	for _, frame := range slices.Backward(a.trace.Frames(stack)) {
		names = append(names, frame.Symbol)
	}
	return names
}

func (s scope) stackKey() key {
	var folded sync.Map
	return textKey("stack", func(in *instance) string {
		stack := s.stackOf(in)
		text, known := folded.Load(stack)
		if !known {
			text, _ = folded.LoadOrStore(stack, strings.Join(s.framesOf(stack), ";"))
		}
		return text.(string)
	})
}

// A Stack is a call stack and the instances that have it.
type Stack struct {
	Frames []string // outermost first
	Weight int64    // their own time, or for a profile their periods
	Count  int
}

// HasStacks reports whether the instances can have call stacks.
func (r *Result) HasStacks() bool { return r.hasStacks() }

// Stacks sums the instances by call stack, for flame graphs. Those with no stack are under "[no stack]".
func (r *Result) Stacks() []Stack {
	var stacks []Stack
	at := map[int32]int{}
	r.list.each(0, r.list.count, func(index int, in *instance) {
		if r.groupOf[index] == leftOut || r.set.repeated && r.nested(index, false) {
			return
		}
		id := r.stackOf(in)
		i, known := at[id]
		if !known {
			i, at[id] = len(stacks), len(stacks)
			stacks = append(stacks, Stack{Frames: r.framesOf(id)})
			if stacks[i].Frames == nil {
				stacks[i].Frames = []string{"[no stack]"}
			}
		}
		weight := r.set.valueOf
		if r.set.weight != nil {
			weight = r.set.weight
		}
		stacks[i].Weight += weight(in)
		stacks[i].Count++
	})
	slices.SortFunc(stacks, func(x, y Stack) int { return slices.Compare(x.Frames, y.Frames) })
	// Stacks that differ only in their objects have the same symbols.
	merged := stacks[:0]
	for _, s := range stacks {
		if n := len(merged); n > 0 && slices.Equal(merged[n-1].Frames, s.Frames) {
			merged[n-1].Weight += s.Weight
			merged[n-1].Count += s.Count
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
