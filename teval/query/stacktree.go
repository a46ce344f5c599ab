package query

import (
	"context"
	"slices"

	"tracetui/internal/memory"
	"tracetui/model"
)

// A StackNode is a function under its callers, and the instances whose stacks end there.
type StackNode struct {
	Name string
	// Caller is the index of an earlier node, or -1 for an outermost function.
	Caller int
	// IsHeading is set for a node that stands for no function, but for a thread, a CPU or the lack of a stack.
	IsHeading bool
	Weight    int64
	Count     int
	// Threads splits Weight and Count.
	Threads []ThreadWeight
}

// A ThreadWeight is one thread's part of a StackNode.
type ThreadWeight struct {
	Thread model.Thread
	Weight int64
	Count  int
}

// StackTree sums the instances by call stack, for flame graphs. Those with no stack are under "[no stack]".
// Unless by is the table's default, its keys that name a thread, a process or a CPU become the outermost nodes.
func (r *Result) StackTree(ctx context.Context, by []string) ([]StackNode, error) {
	weights, err := r.stackWeights(ctx, r.headingKeys(by))
	if err != nil {
		return nil, err
	}
	tree := stackTree{trace: r.Trace, ofStack: map[placedStack]int{}, ofName: map[placedName]int{}}
	for i, w := range weights {
		memory.CheckEvery(i)
		heading := tree.find(placedStack{-1, w.Heading, true})
		index := tree.find(placedStack{heading, w.Stack, false})
		if w.Stack == model.NoStack {
			index = tree.callee(placedName{heading, "[no stack]", true})
		}
		node := &tree.nodes[index]
		node.Weight += w.Weight
		node.Count += w.Count
		node.Threads = append(node.Threads, ThreadWeight{w.Thread, w.Weight, w.Count})
	}
	return tree.nodes, nil
}

// A stackTree merges the trace's stacks that differ only in their objects.
type stackTree struct {
	trace   *model.Trace
	nodes   []StackNode
	ofStack map[placedStack]int
	ofName  map[placedName]int
}

type placedStack struct {
	under     int
	stack     model.Stack
	isHeading bool
}

type placedName struct {
	under     int
	name      string
	isHeading bool
}

// find returns the node of a stack's innermost frame. It reads only the frames that it has not met before.
func (t *stackTree) find(place placedStack) int {
	var unseen []placedStack
	index := place.under
	for place.stack != model.NoStack {
		if seen, known := t.ofStack[place]; known {
			index = seen
			break
		}
		unseen = append(unseen, place)
		_, place.stack = t.trace.Innermost(place.stack)
	}
	for _, place := range slices.Backward(unseen) {
		frame, _ := t.trace.Innermost(place.stack)
		index = t.callee(placedName{index, frame.Symbol, place.isHeading})
		t.ofStack[place] = index
	}
	return index
}

func (t *stackTree) callee(place placedName) int {
	index, known := t.ofName[place]
	if !known {
		index = len(t.nodes)
		t.nodes = memory.Append(t.nodes, StackNode{Name: place.name, Caller: place.under, IsHeading: place.isHeading})
		t.ofName[place] = index
	}
	return index
}
