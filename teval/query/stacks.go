package query

import (
	"cmp"
	"context"
	"slices"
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

func (s Scope) stackKey() Key {
	k := TextKey("stack", func(in *Instance) string { return s.Trace.Folded(s.StackOf(in)) })
	k.IDs = EachID(func(in *Instance) int64 { return int64(s.StackOf(in)) })
	operand := k.FilterOperand()
	operand.Specialize = func(match func(string) bool) func(*Instance) bool {
		var verdicts sync.Map
		return func(in *Instance) bool {
			stack := s.StackOf(in)
			verdict, known := verdicts.Load(stack)
			if !known {
				verdict, _ = verdicts.LoadOrStore(stack, match(s.Trace.Folded(stack)))
			}
			return verdict.(bool)
		}
	}
	k.Operand = &operand
	return k
}

// A stackWeight is a node of the trace's tree of stacks, and the instances that end there.
type stackWeight struct {
	Stack model.Stack
	// Heading has a frame for each of the keys that were asked for.
	Heading model.Stack
	Thread  model.Thread
	Weight  int64
	Count   int
}

// headingKeys picks, of the keys that the user asked for, those that say who ran or where. A table's default keys are not asked for.
func (r *Result) headingKeys(by []string) (keys []Key) {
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

// stackWeights sums the instances by call stack, thread and some keys. Its cost does not depend on how deep the stacks are.
func (r *Result) stackWeights(ctx context.Context, headings []Key) ([]stackWeight, error) {
	var weights []stackWeight
	at := map[stackWeight]int{} // by one with no weight
	r.eachWithCallees(ctx, func(_ int, in *Instance) {
		place := stackWeight{Stack: r.StackOf(in), Heading: r.headingOf(headings, in), Thread: in.Thread}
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

// eachWithCallees is EachListed with, where instances nest and weigh only their own part,
// all that is inside the selected ones. A callee ends, and so is listed, before its caller.
func (r *Result) eachWithCallees(ctx context.Context, visit func(index int, in *Instance)) {
	if r.Set.Parent == nil || r.Set.Weight == nil || r.Query.Unpaired {
		r.EachListed(ctx, visit)
		return
	}
	counts := make([]bool, r.list.Count)
	for index := range slices.Backward(counts) {
		parent := r.Set.Parent(index)
		counts[index] = r.isListed(index) || parent >= 0 && counts[parent]
	}
	r.list.Each(ctx, 0, r.list.Count, func(index int, in *Instance) {
		if counts[index] {
			visit(index, in)
		}
	})
}
