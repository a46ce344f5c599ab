package view

import (
	"cmp"
	"context"
	"slices"

	"tracetui/internal/memory"
)

// A CallNode is a function under its callers, with the weight of all the stacks that pass through it.
type CallNode struct {
	Name string
	// IsHeading is set for a node that stands for no function.
	IsHeading bool
	// Self is the part of Total that was spent in the function itself. In an inverted tree only the first level has any.
	Total, Self int64
	// Base is the baseline's Total. Change is by how many percentage points the function's share of all is greater than it was there.
	Base   int64
	Change float64

	Offset   int64 // the weight to its left in a flame graph
	Depth    int
	Parent   *CallNode
	Children []*CallNode // heaviest first
	// Unfolded says whether a tree that folds shows its children.
	Unfolded bool
}

// NewCallTree sums stacks up. With a focus they are cut to start at that function;
// inverted, they run from the callee out to its callers. If ctx is cancelled, it returns a part of the tree.
func NewCallTree(ctx context.Context, stacks *Stacks, focus string, inverted bool) *CallNode {
	root := &CallNode{Name: "all", IsHeading: true, Unfolded: true}
	if inverted {
		root.addCallers(ctx, stacks, focus)
	} else {
		root.addCallees(ctx, stacks, focus)
	}
	root.sum()
	root.Walk(func(n *CallNode) bool {
		n.arrange(root)
		return ctx.Err() == nil
	})
	return root
}

func (n *CallNode) addChild(name string, isHeading bool) *CallNode {
	child := &CallNode{Name: name, IsHeading: isHeading, Parent: n, Depth: n.Depth + 1}
	n.Children = append(n.Children, child)
	return child
}

// addOwn adds the weights of a stack that ends at this function. Total and Base have only those until sum is called.
func (n *CallNode) addOwn(stack *StackNode) {
	n.Total += max(stack.Weight, 0)
	n.Base += max(stack.BaseWeight, 0)
}

func (n *CallNode) addCallees(ctx context.Context, stacks *Stacks, focus string) {
	type edge struct {
		parent *CallNode
		name   string
	}
	known := map[edge]*CallNode{}
	placed := make([]*CallNode, len(stacks.Nodes))
	for i := 0; i < len(stacks.Nodes) && ctx.Err() == nil; i++ {
		memory.CheckEvery(i)
		node := &stacks.Nodes[i]
		e := edge{n, node.Name}
		if node.Caller >= 0 && placed[node.Caller] != nil {
			e.parent = placed[node.Caller]
		} else if focus != "" && node.Name != focus {
			continue
		}
		if known[e] == nil {
			known[e] = e.parent.addChild(e.name, node.IsHeading)
		}
		placed[i] = known[e]
		placed[i].addOwn(node)
		placed[i].Self += max(node.Weight, 0)
	}
}

// sum fills in the totals, and drops the functions that have no weight in this trace.
func (n *CallNode) sum() {
	for _, child := range n.Children {
		child.sum()
		n.Total += child.Total
		n.Base += child.Base
	}
	n.Children = slices.DeleteFunc(n.Children, func(child *CallNode) bool { return child.Total == 0 })
}

func (n *CallNode) arrange(root *CallNode) {
	if root.Total > 0 && root.Base > 0 {
		n.Change = 100 * (float64(n.Total)/float64(root.Total) - float64(n.Base)/float64(root.Base))
	}
	slices.SortFunc(n.Children, func(x, y *CallNode) int { return cmp.Or(cmp.Compare(y.Total, x.Total), cmp.Compare(x.Name, y.Name)) })
	offset := n.Offset
	for _, child := range n.Children {
		child.Offset = offset
		offset += child.Total
		// The tree opens along what matters.
		child.Unfolded = child.Total*10 >= root.Total
	}
}

// Trend grades Change from -3 to 3, for colours. It is 0 below half a point.
func (n *CallNode) Trend() (trend int) {
	for _, points := range []float64{0.5, 3, 10} {
		if n.Change >= points {
			trend++
		} else if n.Change <= -points {
			trend--
		}
	}
	return trend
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
