package sheet

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestManyTiesAreBrokenByTheNextNumber(t *testing.T) {
	const rows = 2 * rowsPerJob
	s := Sheet{Columns: []Column{{Name: "odd", Unit: Count}, {Name: "id", Unit: Count}}, Rows: rows}
	s.Cell = func(id, column int) Cell { return NumberCell([...]int{id % 2, id}[column]) }
	order, err := s.firstIDs(t.Context(), s.Rows, "odd", "-id")
	if err != nil || order[0] != rows-2 || order[rows/2-1] != 0 || order[rows/2] != rows-1 || order[rows-1] != 1 {
		t.Errorf("the order begins with %v: %v", order[:3], err)
	}
}

func TestSortAgreesWithAStableSortOfTheCells(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	rows := make([][2]Cell, 2*rowsPerJob+7)
	for id := range rows {
		rows[id] = [2]Cell{Maybe(random.Int64N(40)<<40-1<<44, id%9 != 0), TextCell(fmt.Sprint(random.IntN(20_000)))}
	}
	s := Sheet{
		Columns: []Column{{Name: "n", Unit: Count}, {Name: "name", Key: true}}, Rows: len(rows),
		Cell: func(id, column int) Cell { return rows[id][column] },
	}
	got, err := s.firstIDs(t.Context(), s.Rows, "-n")
	want := slices.Sorted(slices.Values(got))
	slices.SortStableFunc(want, func(x, y int32) int {
		a, b := rows[x], rows[y]
		return cmp.Or(cmp.Compare(CountIf(b[0].Valid).Number, CountIf(a[0].Valid).Number), cmp.Compare(b[0].Number, a[0].Number), cmp.Compare(a[1].Text, b[1].Text))
	})
	if err != nil || len(got) != len(rows) || !slices.Equal(got, want) {
		t.Errorf("the orders differ: %v", err)
	}
}
