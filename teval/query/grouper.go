package query

// A grouper stores no cells. A group is known by its first instance, whose cells
// can be made again, so a row costs some twenty bytes however long its keys are.
// Making them again is slow, so each key is first turned into a number, and a
// small table remembers the groups of recent tuples of those numbers.
// Grouping takes 1.5 to 4 times as long without that.

import (
	"hash/maphash"
	"math"
	"math/bits"

	"tracetui/internal/chunked"
	"tracetui/internal/memory"
	"tracetui/teval/sheet"
)

const (
	spread = 0x9e3779b97f4a7c15
	// mostRecentBits keeps the recent tuples in the processor's cache.
	mostRecentBits = 14
	// mostGrownBits is for a table whose tuples keep coming back after they were forgotten.
	mostGrownBits = 18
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

	// recent leads from the numbers of the last two keys to a group + 1. Where there are
	// more keys, each of prefixes makes one number of two, from the first key on.
	recent   recentPairs
	prefixes []recentPairs
	texts    []textNumbers // by key
	counts   []int32       // by group
	searches int           // since recent last grew

	left, right [batchSize]int64
	cells       []sheet.Cell
	other       []Instance
}

// recentPairs remembers a number for some pairs of numbers.
type recentPairs struct {
	entries []recentPair
	shift   uint
	given   int32
}

type recentPair struct {
	left, right int64
	number      int32 // 0 in an unused entry
}

func newRecentPairs(size uint) recentPairs {
	return recentPairs{entries: make([]recentPair, 1<<size), shift: 64 - size}
}

// entry returns the place of a pair, whose number is 0 unless the pair was there.
func (p *recentPairs) entry(left, right int64) *recentPair {
	e := &p.entries[(uint64(left)*spread^uint64(right))*spread>>(p.shift&63)]
	if e.left != left || e.right != right {
		*e = recentPair{left: left, right: right}
	}
	return e
}

// merge replaces each left number with one for its pair. Different pairs never share one, but a pair that it has forgotten gets a new one.
func (p *recentPairs) merge(left, right []int64) {
	for i := range left {
		e := p.entry(left[i], right[i])
		if e.number == 0 {
			p.given++
			e.number = p.given
		}
		left[i] = int64(e.number)
	}
}

type group struct {
	first int32 // an instance
	hash  uint32
}

// newGrouper takes the number of instances to come, so that a small table costs little.
func newGrouper(list List, keys []Key, count int) *grouper {
	size := uint(min(bits.Len(uint(count)), mostRecentBits))
	g := &grouper{
		list: list, keys: keys, slots: make([]int32, 16), recent: newRecentPairs(size),
		texts: make([]textNumbers, len(keys)), cells: make([]sheet.Cell, len(keys)), other: make([]Instance, 1),
	}
	for i, k := range keys {
		if k.Unit == sheet.Text && k.IDs == nil {
			g.texts[i].known = make([]numberedText, 1<<min(size, 12))
		}
		if i >= 2 {
			g.prefixes = append(g.prefixes, newRecentPairs(size))
		}
	}
	return g
}

// addBatch counts some instances, which have the given indexes, and writes their groups into groupOf.
func (g *grouper) addBatch(batch []Instance, indexes, groupOf []int32) {
	left, right := g.left[:len(batch)], g.right[:len(batch)]
	exact := true
	for key := range g.keys {
		if key >= 2 {
			g.prefixes[key-2].merge(left, right)
		}
		ids := right
		if key == 0 {
			ids = left
		}
		exact = g.number(key, batch, ids) && exact
	}
	for i, index := range indexes {
		var group int32
		if exact {
			e := g.recent.entry(left[i], right[i])
			if e.number == 0 {
				e.number = g.search(index, &batch[i]) + 1
				g.searches++
			}
			group = e.number - 1
		} else {
			group = g.search(index, &batch[i])
		}
		groupOf[index] = group
		g.counts[group]++
	}
	if size := 64 - g.recent.shift; size < mostGrownBits && g.searches > g.groups.Len()+len(g.recent.entries) {
		g.recent, g.searches = newRecentPairs(min(size+4, mostGrownBits)), 0
	}
}

// number fills in one key's numbers for a batch. One key at a time lets the processor fetch
// many events at once. It reports false if a number could be taken for an empty cell's.
func (g *grouper) number(key int, batch []Instance, ids []int64) (exact bool) {
	k := &g.keys[key]
	exact = true
	switch {
	case k.IDs != nil:
		k.IDs(batch, ids)
	case k.Unit == sheet.Text:
		for i := range batch {
			ids[i] = g.texts[key].number(k.Cell(&batch[i]))
		}
	default:
		for i := range batch {
			cell := k.Cell(&batch[i])
			ids[i] = cell.Number
			exact = exact && cell.Number != emptyID
			if !cell.Valid {
				ids[i] = emptyID
			}
		}
	}
	return exact
}

// search finds an instance's group by its cells.
func (g *grouper) search(index int32, in *Instance) int32 {
	var hash uint64
	for i := range g.keys {
		cell := g.keys[i].Cell(in)
		g.cells[i] = cell
		hash = (hash ^ hash>>32 ^ uint64(cell.Number)) * spread
		if cell.Text != "" {
			hash ^= maphash.String(seed, cell.Text)
		}
	}
	return g.place(group{first: index, hash: uint32(hash >> 32)}, true)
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
	g.counts = append(g.counts, 0)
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
	g.slots = memory.Make[int32](2 * len(g.slots))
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
// Grouping by a text that has no IDs takes 1.5 to 2 times as long without it.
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
