package sheet_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tracetui/teval/sheet"
	. "tracetui/teval/tracetest"
)

func TestSortedIsAStableSortWithEmptyCellsLast(t *testing.T) {
	columns := []sheet.Column{{Name: "n", Unit: sheet.Duration}, {Name: "u", Unit: sheet.Unsigned}, {Name: "s"}}
	Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfN(rapid.Int64(), 1, 6).Draw(t, "numbers")
		rows := make([][3]sheet.Cell, rapid.SampledFrom([]int{0, 1, 40, 700}).Draw(t, "rows"))
		for id := range rows {
			pick := func(step int) int64 { return numbers[id/step%len(numbers)] }
			rows[id] = [3]sheet.Cell{sheet.NumberCell(pick(1)), sheet.NumberCell(pick(5)), sheet.TextCell(fmt.Sprint(pick(11)))}
			if id%7 < len(columns) {
				rows[id][id%7] = sheet.Cell{}
			}
		}
		levels := rapid.SliceOfN(rapid.SampledFrom([]string{"n", "-n", "u", "-u", "s", "-s"}), 1, 3).Draw(t, "levels")
		sorted, err := sheet.Sheet{Columns: columns, Rows: len(rows), Cell: func(id, column int) sheet.Cell { return rows[id][column] }}.Sorted(t.Context(), levels...)
		Must(t, err)
		compare := func(x, y int) int {
			for _, level := range levels {
				name, descending := strings.CutPrefix(level, "-")
				column := strings.Index("nus", name)
				p, q := rows[x][column], rows[y][column]
				order := [...]int{cmp.Compare(p.Number, q.Number), cmp.Compare(uint64(p.Number), uint64(q.Number)), cmp.Compare(p.Text, q.Text)}[column]
				switch {
				case p.Valid && !q.Valid:
					return -1
				case q.Valid && !p.Valid:
					return 1
				case order != 0 && descending:
					return -order
				case order != 0:
					return order
				}
			}
			return x - y
		}
		for row := 1; row < len(rows); row++ {
			if x, y := sorted.ID(row-1), sorted.ID(row); compare(x, y) >= 0 {
				t.Fatalf("%v comes before %v", rows[x], rows[y])
			}
		}
	})
}
