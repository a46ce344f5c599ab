package view

import (
	"testing"

	"tracetui/teval/query"
	"tracetui/teval/sheet"

	"github.com/google/go-cmp/cmp"
)

func TestNeighboursCountARecursiveStackOnce(t *testing.T) {
	// main 1, main;walk 2, main;walk;visit 4, main;walk;visit;walk 8, main;walk;visit;walk;leaf 16, and walk 32.
	var nodes []query.StackNode
	for i, name := range []string{"main", "walk", "visit", "walk", "leaf"} {
		nodes = append(nodes, query.StackNode{Name: name, Caller: i - 1, Weight: 1 << i, Count: 1})
	}
	nodes = append(nodes, query.StackNode{Name: "walk", Caller: -1, Weight: 32, Count: 1})
	want := &Neighbours{Inclusive: 62, Total: 63, Rows: []Neighbour{
		{Caller, NoCaller, 32}, {Caller, "main", 30}, {Itself, "walk", 42}, {Callee, "leaf", 16}, {Callee, "visit", 4},
	}}
	if diff := cmp.Diff(want, neighboursOf(nodes, "walk")); diff != "" {
		t.Error(diff)
	}
}

func TestAColumnIsSortedByItsTitle(t *testing.T) {
	rows := sheet.Sheet{Columns: []sheet.Column{{Name: "self"}, {Name: "self_percent"}, {Name: "p99_change_percent"}}}
	got := sortLevels(rows, []string{"-self%", "self", "p99_change", "nothing"})
	if diff := cmp.Diff([]string{"-self_percent", "self", "p99_change_percent", "nothing"}, got); diff != "" {
		t.Error(diff)
	}
}
