package tui

import (
	"cmp"
	"slices"

	"tracetui/teval/analysis"
)

// A callNode is a function under its callers, with the weight of all the stacks that pass through it.
type callNode struct {
	name        string
	total, self int64
	offset      int64 // the weight to its left in a flame graph
	depth       int
	parent      *callNode
	children    []*callNode
	unfolded    bool
}

// buildCallTree merges stacks. With a focus they are cut to start at that function;
// inverted, they run from the callee out to its callers.
func buildCallTree(stacks []analysis.Stack, focus string, inverted bool) *callNode {
	type edge struct {
		parent *callNode
		name   string
	}
	root, known := &callNode{name: "all", unfolded: true}, map[edge]*callNode{}
	for _, stack := range stacks {
		frames := stack.Frames
		if inverted {
			frames = slices.Clone(frames)
			slices.Reverse(frames)
		}
		if i := slices.Index(frames, focus); focus != "" && i < 0 || stack.Weight <= 0 {
			continue
		} else if focus != "" {
			frames = frames[i:]
		}
		n := root
		for _, name := range frames {
			n.total += stack.Weight
			child := known[edge{n, name}]
			if child == nil {
				child = &callNode{name: name, parent: n, depth: n.depth + 1}
				known[edge{n, name}], n.children = child, append(n.children, child)
			}
			n = child
		}
		n.total, n.self = n.total+stack.Weight, n.self+stack.Weight
	}
	root.walk(func(n *callNode) bool {
		slices.SortStableFunc(n.children, func(x, y *callNode) int { return cmp.Compare(y.total, x.total) })
		offset := n.offset
		for _, child := range n.children {
			child.offset, offset = offset, offset+child.total
			// The tree opens along what matters.
			child.unfolded = child.total*10 >= root.total
		}
		return true
	})
	return root
}

// walk visits a node and, where visit says so, what is under it.
func (n *callNode) walk(visit func(*callNode) bool) {
	if visit(n) {
		for _, child := range n.children {
			child.walk(visit)
		}
	}
}

func (n *callNode) isUnder(ancestor *callNode) bool {
	for ; n != nil; n = n.parent {
		if n == ancestor {
			return true
		}
	}
	return false
}

// beside returns the next node at the same depth, to the left (-1) or the right (1), or nil.
func (n *callNode) beside(direction int) *callNode {
	if n.parent == nil {
		return nil
	}
	if i := slices.Index(n.parent.children, n) + direction; i >= 0 && i < len(n.parent.children) {
		return n.parent.children[i]
	}
	for uncle := n.parent.beside(direction); uncle != nil; uncle = uncle.beside(direction) {
		if last := len(uncle.children) - 1; last >= 0 {
			return uncle.children[max(-direction, 0)*last]
		}
	}
	return nil
}
