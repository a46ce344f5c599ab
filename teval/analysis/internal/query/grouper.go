package query

// A grouper stores no cells. A group is known by its first instance, whose cells
// can be made again, so a row costs some twenty bytes however long its keys are.
// Making them again is slow, so each key is first turned into a number, and a
// small table remembers the groups of recent tuples of those numbers.

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"

	"tracetui/internal/chunked"
	"tracetui/teval/analysis/internal/sheet"
)

const (
	spread = 0x9e3779b97f4a7c15
	// mostRecentBits keeps the recent tuples in the processor's cache.
	mostRecentBits = 14
	// emptyID is the number of an empty cell.
	emptyID = math.MinInt64
)

var seed = maphash.MakeSeed()

// A grouper numbers the distinct tuples of keys, in the order that it meets them.
type grouper struct {
	list   List
	keys   []Key
	groups chunked.List[group]
	// slots is a hash table of the groups' numbers + 1.
	slots []int32

	// recent holds tuples of numbers, each followed by its group + 1.
	recent     []int64
	recentBits uint
	texts      []textNumbers // by key

	ids   []int64 // by instance of a batch, and key
	cells []sheet.Cell
	other []Instance
}

type group struct {
	first int32 // an instance
	count int32
	hash  uint32
}

// newGrouper takes the number of instances to come, so that a small table costs little.
func newGrouper(list List, keys []Key, count int) *grouper {
	size := uint(min(bits.Len(uint(count)), mostRecentBits))
	g := &grouper{
		list: list, keys: keys, slots: make([]int32, 16),
		recent: make([]int64, (len(keys)+1)<<size), recentBits: size, texts: make([]textNumbers, len(keys)),
		ids: make([]int64, len(keys)*min(count, batchSize)), cells: make([]sheet.Cell, len(keys)), other: make([]Instance, 1),
	}
	for i, k := range keys {
		if k.Unit == sheet.Text && k.ID == nil {
			g.texts[i].known = make([]numberedText, 1<<min(size, 12))
		}
	}
	return g
}

// addBatch counts the instances of a batch whose group is not leftOut, and replaces that by their group's number.
func (g *grouper) addBatch(first int, batch []Instance, groups []int32) {
	exact := true
	for key := range g.keys {
		exact = g.number(key, batch, groups) && exact
	}
	width := len(g.keys)
	for i := range batch {
		if groups[i] == leftOut {
			continue
		}
		ids := g.ids[i*width:][:width]
		var hash uint64
		for _, id := range ids {
			hash = (hash ^ hash>>32 ^ uint64(id)) * spread
		}
		entry := g.recent[int(hash>>(64-g.recentBits))*(width+1):][:width+1]
		number := int32(entry[width]) - 1
		if number < 0 || !exact || !slices.Equal(entry[:width], ids) {
			number = g.search(first+i, &batch[i])
			if exact {
				copy(entry, ids)
				entry[width] = int64(number) + 1
			}
		}
		g.groups.At(int(number)).count++
		groups[i] = number
	}
}

// number fills in one key's numbers for a batch. One key at a time lets the processor fetch
// many events at once. It reports false if a number could be taken for an empty cell's.
func (g *grouper) number(key int, batch []Instance, groups []int32) (exact bool) {
	k, width := &g.keys[key], len(g.keys)
	exact = true
	for i := range batch {
		id := &g.ids[i*width+key]
		switch {
		case groups[i] == leftOut:
		case k.ID != nil:
			*id = k.ID(&batch[i])
		case k.Unit == sheet.Text:
			*id = g.texts[key].number(k.Cell(&batch[i]))
		default:
			cell := k.Cell(&batch[i])
			*id = cell.Number
			exact = exact && cell.Number != emptyID
			if !cell.Valid {
				*id = emptyID
			}
		}
	}
	return exact
}

// search finds an instance's group by its cells.
func (g *grouper) search(index int, in *Instance) int32 {
	var hash uint64
	for i := range g.keys {
		cell := g.keys[i].Cell(in)
		g.cells[i] = cell
		hash = (hash ^ hash>>32 ^ uint64(cell.Number)) * spread
		if cell.Text != "" {
			hash ^= maphash.String(seed, cell.Text)
		}
	}
	return g.place(group{first: int32(index), hash: uint32(hash >> 32)}, true)
}

// place returns the number of the group that is like one, which it adds if there is none.
// Unless its cells are in g.cells already, they are made when a hash agrees.
func (g *grouper) place(wanted group, hasCells bool) int32 {
	mask := uint32(len(g.slots) - 1)
	at := wanted.hash & mask
	for ; g.slots[at] != 0; at = (at + 1) & mask {
		known := g.groups.At(int(g.slots[at] - 1))
		if known.hash != wanted.hash {
			continue
		}
		if !hasCells {
			g.makeCells(wanted.first)
			hasCells = true
		}
		if g.hasCells(known.first) {
			return g.slots[at] - 1
		}
	}
	g.groups.Append(group{first: wanted.first, hash: wanted.hash})
	count := g.groups.Len()
	g.slots[at] = int32(count)
	if count > len(g.slots)/2 {
		g.grow()
	}
	return int32(count - 1)
}

func (g *grouper) makeCells(index int32) {
	g.list.Read(int(index), g.other)
	for i := range g.keys {
		g.cells[i] = g.keys[i].Cell(&g.other[0])
	}
}

func (g *grouper) hasCells(index int32) bool {
	g.list.Read(int(index), g.other)
	for i := range g.keys {
		if g.keys[i].Cell(&g.other[0]) != g.cells[i] {
			return false
		}
	}
	return true
}

func (g *grouper) grow() {
	g.slots = make([]int32, 2*len(g.slots))
	mask := uint32(len(g.slots) - 1)
	for number := range g.groups.Len() {
		at := g.groups.At(number).hash & mask
		for g.slots[at] != 0 {
			at = (at + 1) & mask
		}
		g.slots[at] = int32(number + 1)
	}
}

// textNumbers gives texts numbers. Different texts never share one, but a text that it has forgotten gets a new one.
type textNumbers struct {
	last  numberedText
	known []numberedText
	count int64
}

// A numberedText's zero value is the empty text.
type numberedText struct {
	text   string
	number int64
}

func (t *textNumbers) number(cell sheet.Cell) int64 {
	if !cell.Valid {
		return emptyID
	}
	if cell.Text == t.last.text {
		return t.last.number
	}
	known := &t.known[maphash.String(seed, cell.Text)&uint64(len(t.known)-1)]
	if known.text != cell.Text {
		t.count++
		*known = numberedText{cell.Text, t.count}
	}
	t.last = *known
	return known.number
}
