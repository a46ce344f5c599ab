package teval

import (
	"hash/maphash"
	"iter"
	"slices"
)

// A Table maps keys to rows, and remembers the order they were created in. Use a
// struct as K for several keys. V may be [Stats], a struct with a Stats for each
// thing measured, or hold another Table.
//
// The zero value is an empty table. A Table must not be copied once used.
type Table[K comparable, V any] struct {
	index rowIndex
	count int
	// rows is in insertion order, and includes removed rows until they outnumber
	// the others. Its elements are never overwritten, as iterators share them.
	rows []*Row[K, V]
}

// A Row is the entry of one key. Its address does not change while it is in the table.
type Row[K comparable, V any] struct {
	hits    int64
	Value   V
	key     K
	removed bool
}

// Key returns the row's key.
func (r *Row[K, V]) Key() K { return r.key }

// Hits returns the number of [Table.Insert] and [Table.Hit] calls for the row.
func (r *Row[K, V]) Hits() int64 { return r.hits }

// NewTable returns an empty table.
func NewTable[K comparable, V any]() *Table[K, V] { return new(Table[K, V]) }

// Row returns the row of key, creating it with a zero Value if need be. It does
// not count a hit.
func (t *Table[K, V]) Row(key K) *Row[K, V] {
	row, hash := t.find(key)
	if row != nil {
		return row
	}
	if t.index.isFull(len(t.rows)) {
		t.reindex()
		_, hash = t.find(key)
	}
	row = &Row[K, V]{key: key}
	t.index.add(hash, len(t.rows))
	t.rows, t.count = append(t.rows, row), t.count+1
	return row
}

// find returns a key's row, or nil, and its hash.
func (t *Table[K, V]) find(key K) (*Row[K, V], uint64) {
	if t.index.slots == nil {
		return nil, 0
	}
	hash := maphash.Comparable(t.index.seed, key)
	for position := range t.index.candidates(hash) {
		if row := t.rows[position]; row.key == key && !row.removed {
			return row, hash
		}
	}
	return nil, hash
}

// reindex drops the removed rows, and makes room for more.
func (t *Table[K, V]) reindex() {
	if t.count < len(t.rows) {
		t.rows = t.snapshot()
	}
	t.index = newRowIndex(t.count)
	for position, row := range t.rows {
		t.index.add(maphash.Comparable(t.index.seed, row.key), position)
	}
}

// Hit is [Table.Row], but counts a hit. It suits values that are updated in place:
//
//	table.Hit(pid).Value.Add(delta.Duration(), delta.Stop)
func (t *Table[K, V]) Hit(key K) *Row[K, V] {
	row := t.Row(key)
	row.hits++
	return row
}

// Insert is [Table.Hit], but also overwrites the row's Value.
func (t *Table[K, V]) Insert(key K, value V) *Row[K, V] {
	row := t.Hit(key)
	row.Value = value
	return row
}

// Query returns the row of key, if there is one.
func (t *Table[K, V]) Query(key K) (*Row[K, V], bool) {
	row, _ := t.find(key)
	return row, row != nil
}

// Remove deletes the row of key and reports whether there was one.
func (t *Table[K, V]) Remove(key K) bool {
	row, _ := t.find(key)
	if row == nil {
		return false
	}
	row.removed = true
	if t.count--; len(t.rows) > 2*t.count {
		t.reindex()
	}
	return true
}

// Len returns the number of rows.
func (t *Table[K, V]) Len() int { return t.count }

// All lists the rows in insertion order. The loop may change the table: rows
// removed or created since it began are left out.
func (t *Table[K, V]) All() iter.Seq[*Row[K, V]] {
	return func(yield func(*Row[K, V]) bool) { yieldPresent(t.rows, yield) }
}

// Sorted is [Table.All] in another order. Each of the levels breaks the ties of
// the one before, and insertion order breaks the rest. The rows are sorted afresh
// each time a loop begins.
func (t *Table[K, V]) Sorted(levels ...Order[K, V]) iter.Seq[*Row[K, V]] {
	return func(yield func(*Row[K, V]) bool) {
		yieldPresent(sortRows(t.snapshot(), levels), yield)
	}
}

func (t *Table[K, V]) snapshot() []*Row[K, V] {
	return slices.AppendSeq(make([]*Row[K, V], 0, t.Len()), t.All())
}

func yieldPresent[K comparable, V any](rows []*Row[K, V], yield func(*Row[K, V]) bool) {
	for _, row := range rows {
		if !row.removed && !yield(row) {
			return
		}
	}
}
