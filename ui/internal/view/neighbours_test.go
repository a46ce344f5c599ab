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
	// The row with the greatest value is the one whose id is the column's index.
	columns := []sheet.Column{{Name: "self", Unit: sheet.Count}, {Name: "self_percent", Unit: sheet.Percent}, {Name: "p99_change_percent", Unit: sheet.Percent}}
	rows := sheet.Sheet{Columns: columns, Rows: len(columns), Cell: func(id, column int) sheet.Cell { return sheet.CountIf(id == column) }}
	for want, level := range []string{"-self", "-self%", "-p99_change"} {
		r := Report{Sheet: rows}
		if err := r.sortAndCut(t.Context(), []string{level}); err != nil || r.Sheet.ID(0) != want {
			t.Errorf("by %s, row %d is first (%v)", level, r.Sheet.ID(0), err)
		}
	}
}
