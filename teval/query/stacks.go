package query

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"tracetui/internal/memory"
	"tracetui/model"
)

// HasStacks reports whether the instances can have call stacks.
func (s Scope) HasStacks() bool {
	return s.Set.Stack != nil || s.Set.Starts != nil && s.Trace.HasStacks()
}

// StackOf returns an instance's call stack.
func (s Scope) StackOf(in *Instance) model.Stack {
	switch {
	case s.Set.Stack != nil:
		return s.Set.Stack(in)
	case s.Set.Starts == nil:
		return model.NoStack
	}
	stackOf := model.Event.Stack
	if s.inline {
		stackOf = model.Event.InlinedStack
	}
	if stack := stackOf(s.Trace.Event(in.FirstRow())); stack != model.NoStack {
		return stack
	}
	return stackOf(s.Trace.Event(in.LastRow()))
}

// Symbols lists a stack from its outermost frame in.
func Symbols(trace *model.Trace, stack model.Stack) (names []string) {
	for _, frame := range slices.Backward(trace.Frames(stack)) {
		names = append(names, frame.Symbol)
	}
	return names
}

// Folded writes a stack in one line, as "main;run;read".
func Folded(trace *model.Trace, stack model.Stack) string {
	return strings.Join(Symbols(trace, stack), ";")
}

func (s Scope) stackKey() Key {
	k := TextKey("stack", func(in *Instance) string { return Folded(s.Trace, s.StackOf(in)) })
	k.IDs = EachID(func(in *Instance) int64 { return int64(s.StackOf(in)) })
	operand := k.FilterOperand()
	operand.Specialize = func(match func(string) bool) func(*Instance) bool {
		var verdicts sync.Map
		return func(in *Instance) bool {
			stack := s.StackOf(in)
			verdict, known := verdicts.Load(stack)
			if !known {
				verdict, _ = verdicts.LoadOrStore(stack, match(Folded(s.Trace, stack)))
			}
			return verdict.(bool)
		}
	}
	k.Operand = &operand
	return k
}

// A StackWeight is a node of the trace's tree of stacks, and the instances that end there.
type StackWeight struct {
	Stack model.Stack
	// Heading has a frame for each of the keys that were asked for.
	Heading model.Stack
	Thread  model.Thread
	Weight  int64
	Count   int
}

// HeadingKeys picks, of the keys that the user asked for, those that say who ran or where. A table's default keys are not asked for.
func (r *Result) HeadingKeys(by []string) (keys []Key) {
	if slices.Equal(by, r.Set.By) {
		return nil
	}
	for _, k := range r.keys {
		if slices.Contains(by, k.Name) && slices.Contains([]string{"comm", "pid", "tgid", "process", "cgroup", "cpu"}, k.Name) {
			keys = append(keys, k)
		}
	}
	return keys
}

func (s Scope) headingOf(keys []Key, in *Instance) (heading model.Stack) {
	for i := range keys {
		name := cmp.Or(nameOf(keys[i:i+1], in), "[no "+keys[i].Name+"]")
		heading = s.Trace.Callee(heading, model.Frame{Symbol: name})
	}
	return heading
}

// StackWeights sums the instances by call stack, thread and some keys. Its cost does not depend on how deep the stacks are.
func (r *Result) StackWeights(ctx context.Context, headings []Key) ([]StackWeight, error) {
	var weights []StackWeight
	at := map[StackWeight]int{} // by one with no weight
	r.eachWithCallees(ctx, func(_ int, in *Instance) {
		place := StackWeight{Stack: r.StackOf(in), Heading: r.headingOf(headings, in), Thread: in.Thread}
		i, known := at[place]
		if !known {
			i = len(weights)
			at[place] = i
			weights = memory.Append(weights, place)
		}
		weight := r.valueOf(in)
		if r.Set.Weight != nil && r.value == nil {
			weight = r.Set.Weight(in)
		}
		weights[i].Weight += weight
		weights[i].Count++
	})
	return weights, context.Cause(ctx)
}

// A Stack is analysis.Stack, which documents its fields.
type Stack struct {
	Frames []string
	Weight int64
	Count  int
}

// Stacks is StackWeights with each stack written out, in order. Those with no stack are under "[no stack]".
func (r *Result) Stacks() []Stack {
	// Nothing can cancel this.
	weights, _ := r.StackWeights(unstoppable, nil)
	var stacks []Stack
	for _, w := range weights {
		frames := Symbols(r.Trace, w.Stack)
		if frames == nil {
			frames = []string{"[no stack]"}
		}
		stacks = append(stacks, Stack{frames, w.Weight, w.Count})
	}
	slices.SortFunc(stacks, func(x, y Stack) int { return slices.Compare(x.Frames, y.Frames) })
	// Stacks that differ only in their threads or objects have the same symbols.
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
