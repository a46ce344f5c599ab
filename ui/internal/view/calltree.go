package view

import (
	"cmp"
	"slices"

	"tracetui/teval/analysis"
)

// A CallNode is a function under its callers, with the weight of all the stacks that pass through it.
type CallNode struct {
	Name        string
	Total, Self int64
	Offset      int64 // the weight to its left in a flame graph
	Depth       int
	Parent      *CallNode
	Children    []*CallNode // heaviest first
	// Unfolded says whether a tree that folds shows its children.
	Unfolded bool
}

// NewCallTree merges stacks. With a focus they are cut to start at that function;
// inverted, they run from the callee out to its callers.
func NewCallTree(stacks []analysis.Stack, focus string, inverted bool) *CallNode {
	type edge struct {
		parent *CallNode
		name   string
	}
	root, known := &CallNode{Name: "all", Unfolded: true}, map[edge]*CallNode{}
	for _, stack := range stacks {
		frames := stack.Frames
		if inverted {
			frames = slices.Clone(frames)
			slices.Reverse(frames)
		}
		// own is the frame that the weight was spent in.
		own, first := len(frames)-1, 0
		if inverted {
			own = 0
		}
		if focus != "" {
			first = slices.Index(frames, focus)
		}
		if first < 0 || stack.Weight <= 0 {
			continue
		}
		n := root
		for i, name := range frames[first:] {
			n.Total += stack.Weight
			child := known[edge{n, name}]
			if child == nil {
				child = &CallNode{Name: name, Parent: n, Depth: n.Depth + 1}
				known[edge{n, name}], n.Children = child, append(n.Children, child)
			}
			n = child
			if first+i == own {
				n.Self += stack.Weight
			}
		}
		n.Total += stack.Weight
	}
	root.Walk(func(n *CallNode) bool {
		slices.SortStableFunc(n.Children, func(x, y *CallNode) int { return cmp.Compare(y.Total, x.Total) })
		offset := n.Offset
		for _, child := range n.Children {
			child.Offset, offset = offset, offset+child.Total
			// The tree opens along what matters.
			child.Unfolded = child.Total*10 >= root.Total
		}
		return true
	})
	return root
}

// Walk visits a node and, where visit says so, what is under it.
func (n *CallNode) Walk(visit func(*CallNode) bool) {
	if visit(n) {
		for _, child := range n.Children {
			child.Walk(visit)
		}
	}
}

// IsUnder counts a node as under itself.
func (n *CallNode) IsUnder(ancestor *CallNode) bool {
	for ; n != nil; n = n.Parent {
		if n == ancestor {
			return true
		}
	}
	return false
}

// Beside returns the next node at the same depth, to the left (-1) or the right (1), or nil.
func (n *CallNode) Beside(direction int) *CallNode {
	if n.Parent == nil {
		return nil
	}
	if i := slices.Index(n.Parent.Children, n) + direction; i >= 0 && i < len(n.Parent.Children) {
		return n.Parent.Children[i]
	}
	for uncle := n.Parent.Beside(direction); uncle != nil; uncle = uncle.Beside(direction) {
		if last := len(uncle.Children) - 1; last >= 0 {
			return uncle.Children[max(-direction, 0)*last]
		}
	}
	return nil
}
