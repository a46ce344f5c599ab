package view

import (
	"fmt"
	"strings"
	"testing"

	"tracetui/teval/analysis"
)

func TestSelfStaysWithTheCalleeAmongItsCallers(t *testing.T) {
	stacks := []analysis.Stack{{Frames: []string{"main", "f"}, Weight: 1}, {Frames: []string{"main", "f", "g"}, Weight: 10}}
	for focus, want := range map[string]string{"": "all 11 0, g 10 10, f 10 0, main 10 0, f 1 1, main 1 0", "f": "all 11 0, f 11 1, main 11 0"} {
		var nodes []string
		NewCallTree(stacks, focus, true).Walk(func(n *CallNode) bool {
			nodes = append(nodes, fmt.Sprint(n.Name, " ", n.Total, " ", n.Self))
			return true
		})
		if got := strings.Join(nodes, ", "); got != want {
			t.Errorf("with the focus %q: %s, want %s", focus, got, want)
		}
	}
}
