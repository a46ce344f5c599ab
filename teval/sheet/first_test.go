package sheet

import (
	"cmp"
	"slices"
	"testing"
)

func TestFirstIsTheStartOfAStableSort(t *testing.T) {
	// There are rounds enough for later rows to overtake the leaders, and ties on both levels.
	value := func(id, column int) int { return (id*7919 + id/1000) % []int{90_001, 2}[column] }
	s := Sheet{
		Columns: []Column{{Name: "a", Unit: Count}, {Name: "b", Unit: Count}}, Rows: 3 * rowsPerRound,
		Cell: func(id, column int) Cell { return NumberCell(value(id, column)) },
	}
	want := make([]int32, s.Rows)
	for id := range want {
		want[id] = int32(id)
	}
	slices.SortFunc(want, func(x, y int32) int {
		return cmp.Or(value(int(y), 0)-value(int(x), 0), value(int(x), 1)-value(int(y), 1), int(x-y))
	})
	for _, n := range []int{1, 7, 1000, s.Rows + 1} {
		if got, err := s.firstIDs(t.Context(), n, "-a", "b"); err != nil || !slices.Equal(got, want[:min(n, s.Rows)]) {
			t.Errorf("the first %d differ: %v", n, err)
		}
	}
}
