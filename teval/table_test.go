package teval_test

import (
	"iter"
	"runtime"
	"slices"
	"testing"
	"weak"

	"pgregory.net/rapid"

	"tracetui/teval"
)

type intRow = teval.Row[int, int]

func keysOf[K comparable, V any](rows iter.Seq[*teval.Row[K, V]]) (keys []K) {
	for row := range rows {
		keys = append(keys, row.Key())
	}
	return keys
}

// tableOf has the keys 0, 1, 2...
func tableOf(values ...int) *teval.Table[int, int] {
	table := teval.NewTable[int, int]()
	for key, value := range values {
		table.Insert(key, value)
	}
	return table
}

func TestHits(t *testing.T) {
	var table teval.Table[string, int]
	row := table.Row("a")
	want(t, "hits after Row", row.Hits(), 0)
	table.Insert("a", 5)
	table.Hit("a").Value++
	table.Query("a")
	want(t, "hits", row.Hits(), 2)
	want(t, "value", row.Value, 6)
	table.Remove("a")
	want(t, "hits after removal", table.Row("a").Hits(), 0)
}

func TestSortedOnSeveralLevels(t *testing.T) {
	table := tableOf(5, 8, 5, 2, 8)
	byValue := teval.By(func(row *intRow) int { return row.Value })
	oddFirst := func(a, b *intRow) int { return b.Value%2 - a.Value%2 }
	wantSlice(t, "no levels", keysOf(table.Sorted()), []int{0, 1, 2, 3, 4})
	wantSlice(t, "ties", keysOf(table.Sorted(byValue.Reversed())), []int{1, 4, 0, 2, 3})
	sorted := table.Sorted(oddFirst, byValue, teval.By((*intRow).Key).Reversed())
	wantSlice(t, "three levels", keysOf(sorted), []int{2, 0, 3, 4, 1})
	table.Remove(2)
	table.Insert(9, 1)
	wantSlice(t, "second loop", keysOf(sorted), []int{9, 0, 3, 4, 1})
	wantSlice(t, "insertion order", keysOf(table.All()), []int{0, 1, 3, 4, 9})
}

func TestChangesDuringIteration(t *testing.T) {
	for _, sorted := range []bool{false, true} {
		table := tableOf(make([]int, 10)...)
		rows := table.All()
		if sorted {
			rows = table.Sorted(teval.By((*intRow).Key))
		}
		var seen []int
		for row := range rows {
			seen = append(seen, row.Key())
			if row.Key() == 8 {
				break
			}
			table.Remove(row.Key())
			table.Remove(row.Key() + 1)
			table.Insert(100, 0)
		}
		wantSlice(t, "visited", seen, []int{0, 2, 4, 6, 8})
		wantSlice(t, "left", keysOf(table.All()), []int{8, 9, 100})
	}
}

func TestRemovedRowsAreFreed(t *testing.T) {
	table := tableOf(0, 0)
	watch := weak.Make(table.Row(2))
	for key := 2; key < 10; key++ {
		table.Row(key)
		table.Remove(key)
	}
	runtime.GC()
	want(t, "removed row", watch.Value(), nil)
	want(t, "Len", table.Len(), 2)
}

func TestTableAgreesWithAList(t *testing.T) {
	check(t, func(t *rapid.T) {
		table := teval.NewTable[int, int]()
		var keys []int
		rows := map[int]*intRow{}
		for step := range 100 {
			key := rapid.IntRange(0, 12).Draw(t, "key")
			row, found := table.Query(key)
			want(t, "found", found, rows[key] != nil)
			want(t, "row", row, rows[key])
			if rapid.Bool().Draw(t, "remove") {
				want(t, "Remove", table.Remove(key), found)
				keys = slices.DeleteFunc(keys, func(k int) bool { return k == key })
				delete(rows, key)
			} else if row = table.Insert(key, step); !found {
				keys, rows[key] = append(keys, key), row
			}
			wantSlice(t, "keys", keysOf(table.All()), keys)
			want(t, "Len", table.Len(), len(keys))
		}
	})
}
