package sheet

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"

	"tracetui/internal/memory"
	"tracetui/internal/parallel"
	"tracetui/internal/radix"
)

// rowsPerJob keeps short sheets on one core.
const rowsPerJob = 1 << 14

// rowsPerRound is the least that First sorts at once, beside the rows that lead so far.
const rowsPerRound = 1 << 17

// firstIDs returns the ids of the first n rows, or nil with nothing to sort by. Where they are few of many, it sorts a part at a time and keeps the leaders.
func (s Sheet) firstIDs(ctx context.Context, n int, levels ...string) ([]int32, error) {
	order, err := s.parseLevels(levels)
	if err != nil || order == nil {
		return nil, err
	}
	room := int(min(int64(s.Rows), 4*int64(min(n, s.Rows))+rowsPerRound))
	entries, spare := memory.Make[sortEntry](room)[:0], memory.Make[sortEntry](room)
	for id := 0; id < s.Rows && ctx.Err() == nil; {
		for ; id < s.Rows && len(entries) < room; id++ {
			entries = append(entries, sortEntry{Value: sortedRow{id: int32(id)}})
		}
		s.sort(ctx, entries, spare, order, n)
		entries = entries[:min(n, len(entries))]
	}
	ids := memory.Make[int32](len(entries))
	for row, e := range entries {
		ids[row] = e.Value.id
	}
	return ids, context.Cause(ctx)
}

func (s Sheet) parseLevels(levels []string) (order []sortLevel, err error) {
	if len(levels) == 0 {
		levels = s.Order
	}
	if len(levels) == 0 {
		return nil, nil
	}
	for _, level := range levels {
		name, descending := strings.CutPrefix(level, "-")
		column, err := s.Index(strings.TrimPrefix(name, "+"))
		if err != nil {
			return nil, err
		}
		order = append(order, sortLevel{column, descending})
	}
	for i, c := range s.Columns {
		if c.Key {
			order = append(order, sortLevel{column: i})
		}
	}
	if column := slices.IndexFunc(s.Columns, func(c Column) bool { return c.Name == s.LastTie }); s.LastTie != "" && column >= 0 {
		order = append(order, sortLevel{column: column})
	}
	return order, nil
}

type sortLevel struct {
	column     int
	descending bool
}

// A sortEntry holds a row's cell as a number that sorts as the cell does, so that each cell is made once.
type sortEntry = radix.Entry[sortedRow]

type sortedRow struct {
	id    int32
	empty bool
}

// sort orders entries by the first level, then each run of ties by the rest, as far as it takes to settle the first few.
func (s Sheet) sort(ctx context.Context, entries, spare []sortEntry, order []sortLevel, first int) {
	if len(order) == 0 || len(entries) < 2 {
		return
	}
	if s.Columns[order[0].column].Unit == Text {
		s.rankTexts(ctx, entries, order[0].column)
	} else {
		s.rankNumbers(ctx, entries, order[0].column)
	}
	if order[0].descending {
		for i := range entries {
			entries[i].Key = ^entries[i].Key
		}
	}
	radix.Sort(setEmptyAside(entries, spare), spare)
	if 0 < first && first < len(entries) {
		entries = entries[:endOfTies(entries, first-1, len(entries))]
	}
	inPieces(ctx, tieBounds(entries), func(from, to int) {
		for from < to {
			end := endOfTies(entries, from, to)
			s.sort(ctx, entries[from:end], spare[from:end], order[1:], first-from)
			from = end
		}
	})
}

func endOfTies(entries []sortEntry, from, limit int) int {
	end := from + 1
	for end < limit && entries[end].Key == entries[from].Key && entries[end].Value.empty == entries[from].Value.empty {
		end++
	}
	return end
}

// tieBounds cuts entries into pieces, but never inside a run of ties.
func tieBounds(entries []sortEntry) []int {
	bounds := []int{0}
	for end := 0; end < len(entries); {
		end = endOfTies(entries, end+min(rowsPerJob, len(entries)-end)-1, len(entries))
		bounds = append(bounds, end)
	}
	return bounds
}

func evenBounds(count int) []int {
	bounds := []int{0}
	for end := 0; end < count; {
		end += min(rowsPerJob, count-end)
		bounds = append(bounds, end)
	}
	return bounds
}

// inPieces runs a job between each two bounds. If it is cancelled, firstIDs finds that from ctx.
func inPieces(ctx context.Context, bounds []int, job func(from, to int)) {
	if len(bounds) == 2 {
		job(bounds[0], bounds[1])
		return
	}
	_ = parallel.For(ctx, len(bounds)-1, func(_, i int) error {
		job(bounds[i], bounds[i+1])
		return nil
	})
}

func (s Sheet) rankNumbers(ctx context.Context, entries []sortEntry, column int) {
	signBit := uint64(1 << 63)
	if unit := s.Columns[column].Unit; unit == Unsigned || unit == Address {
		signBit = 0
	}
	inPieces(ctx, evenBounds(len(entries)), func(from, to int) {
		for i := from; i < to; i++ {
			e := &entries[i]
			cell := s.Cell(int(e.Value.id), column)
			e.Key, e.Value.empty = uint64(cell.Number)^signBit, !cell.Valid
		}
	})
}

// rankTexts sorts the distinct texts, which are mostly few, and ranks each entry by the place of its own.
func (s Sheet) rankTexts(ctx context.Context, entries []sortEntry, column int) {
	var texts []string
	// recent holds indexes of texts + 1. A text that it forgets is listed again.
	// A map would take up to 9% longer, and grow with the number of texts.
	recent := make([]uint32, 64)
	if len(entries) > rowsPerJob {
		recent = make([]uint32, 1<<13)
	}
	for i := range entries {
		if i%rowsPerJob == rowsPerJob-1 && ctx.Err() != nil {
			return
		}
		e := &entries[i]
		cell := s.Cell(int(e.Value.id), column)
		known := &recent[maphash.String(seed, cell.Text)&uint64(len(recent)-1)]
		if *known == 0 || texts[*known-1] != cell.Text {
			if len(texts) == rowsPerJob {
				// They are not few. Growing by steps would hold two copies at once.
				texts = append(memory.Make[string](len(texts) + len(entries) - i)[:0], texts...)
			}
			texts = append(texts, cell.Text)
			*known = uint32(len(texts))
		}
		e.Key, e.Value.empty = uint64(*known-1), !cell.Valid
	}
	places := placesOf(texts)
	for i := range entries {
		entries[i].Key = uint64(places[entries[i].Key])
	}
}

var seed = maphash.MakeSeed()

// placesOf returns where each text comes in sorted order. Equal ones share a place.
func placesOf(texts []string) []int32 {
	order := make([]int32, len(texts))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(x, y int32) int { return strings.Compare(texts[x], texts[y]) })
	places := make([]int32, len(texts))
	for place := 1; place < len(order); place++ {
		places[order[place]] = int32(place)
		if texts[order[place]] == texts[order[place-1]] {
			places[order[place]] = places[order[place-1]]
		}
	}
	return places
}

// setEmptyAside moves the empty entries to the end, and returns the others.
func setEmptyAside(entries, spare []sortEntry) []sortEntry {
	filled, empty := entries[:0], spare[:0]
	for _, e := range entries {
		if e.Value.empty {
			empty = append(empty, e)
		} else {
			filled = append(filled, e)
		}
	}
	copy(entries[len(filled):], empty)
	return filled
}
