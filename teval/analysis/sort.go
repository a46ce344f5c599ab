package analysis

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tracetui/internal/parallel"
)

// Sorted returns the sheet sorted by columns, "-max" being descending, and then by its keys. Empty cells go last.
func (s Sheet) Sorted(levels ...string) (Sheet, error) {
	if len(levels) == 0 {
		levels = s.Order
	}
	var order []sortLevel
	for _, level := range levels {
		name, descending := strings.CutPrefix(level, "-")
		column, err := s.Index(strings.TrimPrefix(name, "+"))
		if err != nil {
			return s, err
		}
		order = append(order, sortLevel{column, descending})
	}
	if len(order) == 0 {
		return s, nil
	}
	for i, c := range s.Columns {
		if c.Key {
			order = append(order, sortLevel{column: i})
		}
	}
	entries := make([]sortEntry, s.Rows)
	for id := range entries {
		entries[id].id = int32(id)
	}
	s.sort(entries, make([]sortEntry, s.Rows), order)
	s.ids = make([]int32, s.Rows)
	for row, e := range entries {
		s.ids[row] = e.id
	}
	return s, nil
}

type sortLevel struct {
	column     int
	descending bool
}

// A sortEntry holds a row's cell as a number that sorts as the cell does, so that each cell is made once.
type sortEntry struct {
	rank  uint64
	id    int32
	empty bool
}

// sort orders entries by the first level, then each run of ties by the rest.
func (s Sheet) sort(entries, spare []sortEntry, order []sortLevel) {
	if len(order) == 0 || len(entries) < 2 {
		return
	}
	s.rank(entries, order[0])
	sortEntries(entries, spare[:len(entries)])
	for from, to := 0, 1; from < len(entries); from, to = to, to+1 {
		for to < len(entries) && entries[to].rank == entries[from].rank && entries[to].empty == entries[from].empty {
			to++
		}
		s.sort(entries[from:to], spare, order[1:])
	}
}

func (s Sheet) rank(entries []sortEntry, level sortLevel) {
	unit := s.Columns[level.column].Unit
	var texts []string
	var numbers map[string]uint64
	if unit == Text {
		numbers = map[string]uint64{}
	}
	read := func(_, from, to int) {
		for i := from; i < to; i++ {
			e := &entries[i]
			cell := s.Cell(int(e.id), level.column)
			e.rank, e.empty = uint64(cell.Number), !cell.Valid
			switch unit {
			case Unsigned, Address:
			case Text:
				number, known := numbers[cell.Text]
				if !known {
					number = uint64(len(texts))
					numbers[cell.Text], texts = number, append(texts, cell.Text)
				}
				e.rank = number
			default:
				e.rank ^= 1 << 63
			}
		}
	}
	if unit == Text || len(entries) <= minShare {
		read(0, 0, len(entries))
	} else {
		// Nothing can fail or cancel this.
		_ = parallel.Ranges(context.Background(), len(entries), minShare, read)
	}
	places := make([]uint64, len(texts))
	slices.Sort(texts)
	for place, text := range texts {
		places[numbers[text]] = uint64(place)
	}
	for i := range entries {
		if unit == Text {
			entries[i].rank = places[entries[i].rank]
		}
		if level.descending {
			entries[i].rank = ^entries[i].rank
		}
	}
}

// sortEntries is stable. Long lists get a radix sort, which skips the bytes that do not vary.
func sortEntries(entries, spare []sortEntry) {
	const longList = 256
	last := func(e sortEntry) uint64 {
		if e.empty {
			return 1
		}
		return 0
	}
	if len(entries) < longList {
		slices.SortStableFunc(entries, func(x, y sortEntry) int { return cmp.Or(cmp.Compare(last(x), last(y)), cmp.Compare(x.rank, y.rank)) })
		return
	}
	var varies, empties uint64
	for _, e := range entries {
		varies, empties = varies|(e.rank^entries[0].rank), empties|last(e)
	}
	from, to := entries, spare
	for shift := uint(0); shift <= 64; shift += 8 {
		digit := func(e sortEntry) uint8 {
			if shift == 64 {
				return uint8(last(e))
			}
			return uint8(e.rank >> shift)
		}
		if digit(sortEntry{rank: varies, empty: empties != 0}) == 0 {
			continue
		}
		var next [257]int
		for _, e := range from {
			next[int(digit(e))+1]++
		}
		for d := range 256 {
			next[d+1] += next[d]
		}
		for _, e := range from {
			to[next[digit(e)]] = e
			next[digit(e)]++
		}
		from, to = to, from
	}
	copy(entries, from)
}
