package view

import (
	"cmp"
	"container/heap"
	"context"
)

// A climb is a stack that is being read from its innermost function out.
type climb struct {
	stack *StackNode
	next  int // a node, or -1 at the end
}

// A shoot is a function of an inverted tree whose callers are not yet added.
type shoot struct {
	node   *CallNode
	climbs []climb
	weight int64
}

// shoots is a heap, with the heaviest and then the shallowest on top.
type shoots []*shoot

func (s shoots) Len() int      { return len(s) }
func (s shoots) Swap(i, j int) { s[i], s[j] = s[j], s[i] }
func (s *shoots) Push(x any)   { *s = append(*s, x.(*shoot)) }

func (s shoots) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(s[j].weight, s[i].weight), cmp.Compare(s[i].node.Depth, s[j].node.Depth)) < 0
}

func (s *shoots) Pop() any {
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
	starts, first := make([]int, len(stacks.Nodes)), &shoot{node: n}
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
			first.climbs = append(first.climbs, climb{&stacks.Nodes[i], starts[i]})
		}
	}
	for waiting, size := (shoots{first}), 0; len(waiting) > 0 && ctx.Err() == nil; {
		s := heap.Pop(&waiting).(*shoot)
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

// grow takes each of a shoot's stacks one function further out.
func (s *shoot) grow(stacks *Stacks) (callers []*shoot) {
	byName := map[string]*shoot{}
	for _, c := range s.climbs {
		if c.next < 0 {
			s.node.addOwn(c.stack)
			continue
		}
		node := &stacks.Nodes[c.next]
		caller := byName[node.Name]
		if caller == nil {
			caller = &shoot{node: s.node.addChild(node.Name, node.IsHeading)}
			byName[node.Name], callers = caller, append(callers, caller)
		}
		caller.climbs = append(caller.climbs, climb{c.stack, node.Caller})
		if node == c.stack {
			caller.node.Self += max(node.Weight, 0)
		}
		caller.weight += c.stack.Weight
	}
	return callers
}

func (s *shoot) cutShort() {
	more := s.node.addChild(moreCallers, true)
	for _, c := range s.climbs {
		if c.next < 0 {
			s.node.addOwn(c.stack)
		} else {
			more.addOwn(c.stack)
		}
	}
}
