package teval

import (
	"iter"
	"slices"
)

// A Table maps keys to rows, and remembers the order they were created in. Use a
// struct as K for several keys. V may be [Stats], a struct with a Stats for each
// thing measured, or hold another Table.
//
// The zero value is an empty table. A Table must not be copied once used.
type Table[K comparable, V any] struct {
	byKey map[K]*Row[K, V]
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
	if row, ok := t.byKey[key]; ok {
		return row
	}
	if t.byKey == nil {
		t.byKey = make(map[K]*Row[K, V])
	}
	row := &Row[K, V]{key: key}
	t.byKey[key] = row
	t.rows = append(t.rows, row)
	return row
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
	row, ok := t.byKey[key]
	return row, ok
}

// Remove deletes the row of key and reports whether there was one.
func (t *Table[K, V]) Remove(key K) bool {
	row, ok := t.byKey[key]
	if !ok {
		return false
	}
	delete(t.byKey, key)
	row.removed = true
	if len(t.rows) > 2*t.Len() {
		t.rows = t.snapshot()
	}
	return true
}

// Len returns the number of rows.
func (t *Table[K, V]) Len() int { return len(t.byKey) }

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
