package view

import (
	"fmt"
	"strings"
	"testing"

	"tracetui/teval/query"
)

// chain makes stacks in which each function calls the next, and has the weight that follows its name.
func chain(names []string, weight func(depth int) int64) *Stacks {
	stacks := &Stacks{}
	for depth, name := range names {
		stacks.Nodes = append(stacks.Nodes, StackNode{StackNode: query.StackNode{Name: name, Caller: depth - 1, Weight: weight(depth)}})
	}
	return stacks
}

func outline(root *CallNode) string {
	var nodes []string
	root.Walk(func(n *CallNode) bool {
		nodes = append(nodes, fmt.Sprint(n.Name, " ", n.Total, " ", n.Self))
		return true
	})
	return strings.Join(nodes, ", ")
}

func TestSelfStaysWithTheCalleeAmongItsCallers(t *testing.T) {
	stacks := chain([]string{"main", "f", "g"}, func(depth int) int64 { return []int64{0, 1, 10}[depth] })
	for focus, want := range map[string]string{"": "all 11 0, g 10 10, f 10 0, main 10 0, f 1 1, main 1 0", "f": "all 11 0, f 11 1, main 11 0"} {
		if got := outline(NewCallTree(t.Context(), stacks, focus, true)); got != want {
			t.Errorf("with the focus %q: %s, want %s", focus, got, want)
		}
	}
}

func TestAFocusOnARecursiveFunctionCountsEachStackOnce(t *testing.T) {
	stacks := chain([]string{"main", "f", "g", "f"}, func(depth int) int64 { return 1 << depth })
	for inverted, want := range map[bool]string{false: "all 14 0, f 14 2, g 12 4, f 8 8", true: "all 14 0, f 14 10, g 8 0, f 8 0, main 8 0, main 6 0"} {
		if got := outline(NewCallTree(t.Context(), stacks, "f", inverted)); got != want {
			t.Errorf("inverted %t: %s, want %s", inverted, got, want)
		}
	}
}

func TestADeepInvertedTreeIsBoundedAndKeepsItsWeight(t *testing.T) {
	const depth = 1000 // half a million nodes, were none cut
	var names []string
	for i := range depth {
		names = append(names, fmt.Sprint("f", i))
	}
	root := NewCallTree(t.Context(), chain(names, func(i int) int64 { return int64(i + 1) }), "", true)
	nodes, deepest := 0, 0
	root.Walk(func(n *CallNode) bool {
		nodes, deepest = nodes+1, max(deepest, n.Depth)
		return true
	})
	if nodes > mostInverted+2*depth || deepest != depth || root.Total != depth*(depth+1)/2 {
		t.Errorf("%d nodes, %d deep, weigh %d", nodes, deepest, root.Total)
	}
}
