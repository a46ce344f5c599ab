package view

import (
	"cmp"
	"container/heap"
	"context"
)

// A stackCursor is a stack that is being read from its innermost function out.
type stackCursor struct {
	stack *StackNode
	next  int // a node, or -1 at the end
}

// A branch is a function of an inverted tree whose callers are not yet added.
type branch struct {
	node   *CallNode
	stacks []stackCursor
	weight int64
}

// branchHeap is a heap, with the heaviest and then the shallowest on top.
type branchHeap []*branch

func (s branchHeap) Len() int      { return len(s) }
func (s branchHeap) Swap(i, j int) { s[i], s[j] = s[j], s[i] }
func (s *branchHeap) Push(x any)   { *s = append(*s, x.(*branch)) }

func (s branchHeap) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(s[j].weight, s[i].weight), cmp.Compare(s[i].node.Depth, s[j].node.Depth)) < 0
}

func (s *branchHeap) Pop() any {
	last := (*s)[len(*s)-1]
	(*s)[len(*s)-1], *s = nil, (*s)[:len(*s)-1]
	return last
}

const (
	// mostInverted bounds an inverted tree, whose stacks share nothing and so cost their number times their depth.
	mostInverted = 250_000
	// moreCallers stands for the callers that the lightest functions of a very large inverted tree go without.
	moreCallers = "[more callers]"
)

// addCallers grows the heaviest function first, so that a bound on the size costs only the lightest their callers.
func (n *CallNode) addCallers(ctx context.Context, stacks *Stacks, focus string) {
	// starts has, for each node, the innermost one of its stack that is the focus.
	starts, first := make([]int, len(stacks.Nodes)), &branch{node: n}
	for i, node := range stacks.Nodes {
		switch {
		case focus == "" || node.Name == focus:
			starts[i] = i
		case node.Caller < 0:
			starts[i] = -1
		default:
			starts[i] = starts[node.Caller]
		}
		if starts[i] >= 0 && (node.Weight > 0 || node.BaseWeight > 0) {
			first.stacks = append(first.stacks, stackCursor{&stacks.Nodes[i], starts[i]})
		}
	}
	for waiting, size := (branchHeap{first}), 0; len(waiting) > 0 && ctx.Err() == nil; {
		s := heap.Pop(&waiting).(*branch)
		if size > mostInverted {
			s.cutShort()
			continue
		}
		for _, caller := range s.grow(stacks) {
			heap.Push(&waiting, caller)
			size++
		}
	}
}

// grow takes each of a branch's stacks one function further out.
func (s *branch) grow(stacks *Stacks) (callers []*branch) {
	byName := map[string]*branch{}
	for _, c := range s.stacks {
		if c.next < 0 {
			s.node.addOwn(c.stack)
			continue
		}
		node := &stacks.Nodes[c.next]
		caller := byName[node.Name]
		if caller == nil {
			caller = &branch{node: s.node.addChild(node.Name, node.IsHeading)}
			byName[node.Name], callers = caller, append(callers, caller)
		}
		caller.stacks = append(caller.stacks, stackCursor{c.stack, node.Caller})
		if node == c.stack {
			caller.node.Self += max(node.Weight, 0)
		}
		caller.weight += c.stack.Weight
	}
	return callers
}

func (s *branch) cutShort() {
	more := s.node.addChild(moreCallers, true)
	for _, c := range s.stacks {
		if c.next < 0 {
			s.node.addOwn(c.stack)
		} else {
			more.addOwn(c.stack)
		}
	}
}
