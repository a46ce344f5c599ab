package analysis

import (
	"slices"
	"strconv"
)

// detailUnits fixes the units of the details that come from a trace's own fields, or that some traces lack. Any other that is lacking is a text.
var detailUnits = map[string]Unit{
	"on_cpu": Duration, "queue": Duration, "late": Duration, "bytes": Bytes,
	"start.sector": Unsigned, "stop.error": ID, "stop.ret": ID, "flags": Text, "stop.prev_state": Text,
}

// UniformInstances is the sheet of Instances, with the same columns and units whatever the trace. A detail that it lacks is empty.
func (r *Result) UniformInstances() Sheet {
	own, _ := r.Instances()
	var names []string
	for _, c := range own.Columns {
		names = append(names, c.Name)
	}
	// The details come after the keys, the times and the value.
	first := slices.Index(names, r.Value.Name) + 1
	order := slices.Clone(names[:first])
	for _, name := range slices.Concat(r.inner.Set.Details, names[first:]) {
		if !slices.Contains(order, name) {
			order = append(order, name)
		}
	}
	uniform := Sheet{Rows: own.Rows, Order: own.Order}
	var cells []func(id int) Cell
	for _, name := range order {
		column, cell := uniformColumn(own, name, slices.Index(names, name))
		uniform.Columns, cells = append(uniform.Columns, column), append(cells, cell)
	}
	uniform.Cell = func(id, column int) Cell { return cells[column](id) }
	return uniform
}

// uniformColumn reads the column at an index, which is -1 if the sheet lacks it.
func uniformColumn(own Sheet, name string, index int) (Column, func(id int) Cell) {
	unit, fixed := detailUnits[name]
	if index < 0 {
		return Column{Name: name, Unit: unit}, func(int) Cell { return Cell{} }
	}
	column := own.Columns[index]
	wasText := column.Unit == Text
	if fixed {
		column.Unit = unit
	}
	isText := column.Unit == Text
	return column, func(id int) Cell {
		cell := own.Cell(id, index)
		switch {
		case !cell.Valid || wasText == isText:
			return cell
		case isText:
			return TextCell(strconv.FormatInt(cell.Number, 10))
		}
		n, err := strconv.ParseInt(cell.Text, 0, 64)
		return Cell{Number: n, Valid: err == nil}
	}
}
