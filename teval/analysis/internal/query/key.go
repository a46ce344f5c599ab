package query

import (
	"math"

	"tracetui/internal/expr"
	"tracetui/internal/scan"
	"tracetui/internal/store"
	"tracetui/teval/analysis/internal/sheet"
)

// A Key is something that instances can be grouped and filtered by.
type Key struct {
	Name string
	Unit sheet.Unit
	Cell func(*Instance) sheet.Cell
	// ID, if set, is a number that costs less than Cell. Instances with the same one have the same cell.
	ID func(*Instance) int64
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
}

// TextKey makes a key whose cell is empty for "".
func TextKey(name string, text func(*Instance) string) Key {
	return Key{Name: name, Unit: sheet.Text, Cell: func(in *Instance) sheet.Cell { return sheet.TextCell(text(in)) }}
}

// FilterOperand gives a missing text as "", so that the row of instances without one can be selected.
func (k Key) FilterOperand() expr.Operand[*Instance] {
	if k.Operand != nil {
		return *k.Operand
	}
	if k.Unit == sheet.Text {
		return expr.Operand[*Instance]{Text: func(in *Instance) (string, bool) { return k.Cell(in).Text, true }}
	}
	kind := store.Int
	if k.Unit == sheet.Unsigned || k.Unit == sheet.Address {
		kind = store.Uint
	}
	return expr.Operand[*Instance]{
		Unit: map[sheet.Unit]expr.Unit{sheet.Duration: expr.Duration, sheet.Timestamp: expr.Timestamp}[k.Unit],
		Number: func(in *Instance) (expr.Number, bool) {
			cell := k.Cell(in)
			if k.Unit == sheet.Decimal {
				return expr.Number{Bits: int64(math.Float64bits(float64(cell.Number) / sheet.Million)), Kind: store.Float}, cell.Valid
			}
			return expr.Number{Bits: cell.Number, Kind: kind}, cell.Valid
		},
	}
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
