package teval

import (
	"fmt"
	"iter"
	"slices"
	"unsafe"
)

// A DynamicTable is a [Table] whose columns are chosen at run time. Cells of the
// wrong number or kind give an error and change nothing.
//
// Use [NewDynamicTable] to make one.
type DynamicTable struct {
	schema  Schema
	table   Table[Key, Record]
	scratch []byte // Insert's encoded key
}

// A Record holds the values of a row in a [DynamicTable]. Its methods take a
// position in [Schema.Values], and panic if that is out of range.
type Record struct{ fields []field }

type field struct {
	latest Cell
	stats  Stats
}

// Cell returns the value last inserted in a column.
func (r Record) Cell(column int) Cell { return r.fields[column].latest }

// Stats returns the statistics of a column, which are empty unless it holds samples.
func (r Record) Stats(column int) Stats { return r.fields[column].stats }

// NewDynamicTable returns an empty table with a copy of schema.
func NewDynamicTable(schema Schema) (*DynamicTable, error) {
	if err := schema.check(); err != nil {
		return nil, err
	}
	return &DynamicTable{schema: Schema{slices.Clone(schema.Keys), slices.Clone(schema.Values)}}, nil
}

// Insert finds or creates the row of keys, counts a hit, overwrites its values and
// adds the samples among them to their columns' statistics.
func (t *DynamicTable) Insert(keys, values []Cell) error {
	if err := checkCells("key", t.schema.Keys, keys); err != nil {
		return err
	}
	if err := checkCells("value", t.schema.Values, values); err != nil {
		return err
	}
	t.scratch = appendKey(t.scratch[:0], keys)
	row := t.find(t.scratch)
	if row == nil {
		row = t.table.Row(Key{string(t.scratch)})
		row.Value.fields = make([]field, len(values))
	}
	row.hits++
	for i, value := range values {
		field := &row.Value.fields[i]
		field.latest = value
		if value.kind == KindSample {
			field.stats.Add(value.number, value.ts)
		}
	}
	return nil
}

// find looks at the bytes where they lie, which is safe as the key is not kept.
func (t *DynamicTable) find(encoded []byte) *Row[Key, Record] {
	row, _ := t.table.find(Key{unsafe.String(unsafe.SliceData(encoded), len(encoded))})
	return row
}

// Query returns the row of keys, if there is one.
func (t *DynamicTable) Query(keys ...Cell) (*Row[Key, Record], bool, error) {
	if err := checkCells("key", t.schema.Keys, keys); err != nil {
		return nil, false, err
	}
	row := t.find(appendKey(make([]byte, 0, stackKeySize), keys))
	return row, row != nil, nil
}

// Remove deletes the row of keys and reports whether there was one.
func (t *DynamicTable) Remove(keys ...Cell) (bool, error) {
	row, ok, err := t.Query(keys...)
	return ok && t.table.Remove(row.key), err
}

// Len returns the number of rows.
func (t *DynamicTable) Len() int { return t.table.Len() }

// All lists the rows as [Table.All] does.
func (t *DynamicTable) All() iter.Seq[*Row[Key, Record]] { return t.table.All() }

// Sorted lists the rows as [Table.Sorted] does.
func (t *DynamicTable) Sorted(levels ...Order[Key, Record]) iter.Seq[*Row[Key, Record]] {
	return t.table.Sorted(levels...)
}

// By orders the table's rows by the named key or value, smallest first. Samples
// are ordered by their total; the function [By] serves for any other figure.
func (t *DynamicTable) By(name string) (Order[Key, Record], error) {
	if i := t.schema.KeyIndex(name); i >= 0 {
		return func(a, b *Row[Key, Record]) int { return a.key.Cell(i).compare(b.key.Cell(i)) }, nil
	}
	i := t.schema.ValueIndex(name)
	if i < 0 {
		return nil, fmt.Errorf("%w: no column is named %q", ErrSchema, name)
	}
	if t.schema.Values[i].Kind == KindSample {
		return By(func(row *Row[Key, Record]) int64 { return row.Value.Stats(i).Total() }), nil
	}
	return func(a, b *Row[Key, Record]) int { return a.Value.Cell(i).compare(b.Value.Cell(i)) }, nil
}
