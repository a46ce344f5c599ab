package query

import (
	"slices"
	"strconv"

	"tracetui/teval/sheet"
)

// detailUnits fixes the units of the details that come from a trace's own fields, or that some traces lack. Any other that is lacking is a text.
var detailUnits = map[string]sheet.Unit{
	"on_cpu": sheet.Duration, "queue": sheet.Duration, "late": sheet.Duration, "bytes": sheet.Bytes,
	"start.sector": sheet.Unsigned, "stop.error": sheet.ID, "stop.ret": sheet.ID, "flags": sheet.Text, "stop.prev_state": sheet.Text,
}

// UniformInstances is the sheet of Instances, with the same columns and units whatever the trace. A detail that it lacks is empty.
func (r *Result) UniformInstances() sheet.Sheet {
	own, _ := r.Instances()
	names := own.Names()
	// The details come after the keys, the times and the value.
	first := slices.Index(names, r.ValueColumn().Name) + 1
	order := slices.Clone(names[:first])
	for _, name := range slices.Concat(r.Set.Details, names[first:]) {
		if !slices.Contains(order, name) {
			order = append(order, name)
		}
	}
	var vectors []sheet.Vector
	for _, name := range order {
		vectors = append(vectors, uniformColumn(own, name, slices.Index(names, name)))
	}
	return sheet.Sheet{Rows: own.Rows, Order: own.Order}.With(vectors...)
}

// uniformColumn reads the column at an index, which is -1 if the sheet lacks it.
func uniformColumn(own sheet.Sheet, name string, index int) sheet.Vector {
	unit, fixed := detailUnits[name]
	if index < 0 {
		return sheet.Cells(name, unit, func(int) sheet.Cell { return sheet.Cell{} })
	}
	column := own.Columns[index]
	wasText := column.Unit == sheet.Text
	if fixed {
		column.Unit = unit
	}
	isText := column.Unit == sheet.Text
	return sheet.Vector{Column: column, Cell: func(id int) sheet.Cell {
		cell := own.Cell(id, index)
		switch {
		case !cell.Valid || wasText == isText:
			return cell
		case isText:
			return sheet.TextCell(strconv.FormatInt(cell.Number, 10))
		}
		n, err := strconv.ParseInt(cell.Text, 0, 64)
		return sheet.Cell{Number: n, Valid: err == nil}
	}}
}
