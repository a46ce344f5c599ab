package query

import (
	"slices"
	"strings"

	"tracetui/internal/expr"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

// RowFilter returns the expression that selects a row's instances.
func (r *Result) RowFilter(row int) string {
	var terms []string
	cells := r.groupCells(row)
	for i, k := range r.keys {
		terms = append(terms, r.Equals(k, cells[i]))
		if k.Name != "event" && !strings.HasSuffix(k.Name, ".event") {
			continue
		}
		// The name of a class selects its subclasses too, which have rows of their own.
		for _, typ := range scan.Types(r.Trace, cells[i].Text) {
			if typ.Name() != cells[i].Text {
				terms = append(terms, k.Name+" != "+expr.Quote(typ.Name()))
			}
		}
	}
	if r.sharesKeys(row) {
		terms = append(terms, r.Equals(*r.Set.Life, cells[len(r.keys)]))
	}
	return expr.And(terms...)
}

// Equals returns the expression that selects the instances with some cell for a key.
func (s Scope) Equals(k Key, cell sheet.Cell) string {
	side := k.Name
	if k.Computed {
		side = expr.Enclose(side)
	}
	switch {
	case cell.Valid && k.Computed && k.Unit == sheet.Decimal:
		return roundsTo(side, cell.Number)
	case !cell.Valid || k.Unit == sheet.Text:
		return side + " == " + expr.Quote(cell.Text)
	case k.Unit == sheet.Timestamp:
		// A whole number could be taken for seconds.
		return side + " == " + s.Clock().Time(cell.Number)
	}
	return side + " == " + sheet.PlainNumber(k.Unit, cell.Number)
}

// sharesKeys reports whether only the life of its pid tells a row from another.
func (r *Result) sharesKeys(row int) bool {
	if len(r.groupKeys) == len(r.keys) {
		return false
	}
	own := r.KeyCells(row)
	return r.anyRow(func(other int) bool { return other != row && slices.Equal(r.KeyCells(other), own) })
}

// RowName says in a few words which row this is: "audio", "cpu 1", "26 virtio0".
func (r *Result) RowName(row int) string { return nameOfCells(r.keys, r.KeyCells(row)) }

func nameOf(keys []Key, in *Instance) string { return nameOfCells(keys, cellsOf(keys, in)) }

func nameOfCells(keys []Key, cells []sheet.Cell) (name string) {
	named := slices.ContainsFunc(keys, func(k Key) bool { return k.Name == "comm" })
	for i, k := range keys {
		cell := cells[i]
		if !cell.Valid || named && k.Name == "pid" {
			continue
		}
		word := cell.Text
		switch {
		case k.Label != nil:
			word = k.Label(cell.Number)
		case k.Unit != sheet.Text:
			word = k.Name + " " + sheet.PlainNumber(k.Unit, cell.Number)
		}
		if name != word && !strings.HasSuffix(name, " "+word) {
			name = strings.TrimPrefix(name+" "+word, " ")
		}
	}
	return name
}
