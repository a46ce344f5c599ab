package query

import (
	"tracetui/internal/expr"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

// A Key is something that instances can be grouped and filtered by.
type Key struct {
	Name string
	Unit sheet.Unit
	Cell func(*Instance) sheet.Cell
	// IDs, if set, gives each instance of a batch a number that costs less than Cell. Those with the same one have the same cell.
	IDs func(batch []Instance, ids []int64)
	// Operand, if set, replaces the one that is made from Cell.
	Operand *expr.Operand[*Instance]
	// Needs lists the indexes that it reads, so that a scan can build them first.
	Needs []scan.Need
	// Notes, if set, says what a query that uses the key must know.
	Notes func() []string
	// IfEmpty is a note for a result in which a row has no value for it.
	IfEmpty string
	// Unlisted keys work, but are not offered.
	Unlisted bool
	// Computed is set if Name is an expression. Step is the width of its buckets, if it makes any.
	Computed bool
	Step     int64
	// Label, if set, words one of its numbers for the name of a row.
	Label func(int64) string
	// exact is set for a value that has fractions, and gives it before it is rounded to a cell.
	exact func(*Instance) (float64, bool)
}

// TextKey makes a key whose cell is empty for "".
func TextKey(name string, text func(*Instance) string) Key {
	return Key{Name: name, Unit: sheet.Text, Cell: func(in *Instance) sheet.Cell { return sheet.TextCell(text(in)) }}
}

// EachID makes a key's IDs of a function of one instance.
func EachID(id func(*Instance) int64) func([]Instance, []int64) {
	return func(batch []Instance, ids []int64) {
		for i := range batch {
			ids[i] = id(&batch[i])
		}
	}
}

// FilterOperand is what the key means in an expression.
func (k Key) FilterOperand() expr.Operand[*Instance] {
	if k.Operand != nil {
		return *k.Operand
	}
	return operandOf(k.Name, k.Unit, k.Cell)
}

func cellsOf(keys []Key, in *Instance) []sheet.Cell {
	cells := make([]sheet.Cell, len(keys))
	for i := range keys {
		cells[i] = keys[i].Cell(in)
	}
	return cells
}

func keyColumns(keys []Key) (columns []sheet.Column) {
	for _, k := range keys {
		columns = append(columns, sheet.Column{Name: k.Name, Unit: k.Unit, Key: true})
	}
	return columns
}
