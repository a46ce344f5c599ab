package view

import (
	"slices"
	"strings"

	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

// A collection is copies of the rows of several sheets, after a column that names the trace of each.
type collection struct {
	// columns has the units that hold every trace's cells, and sizes the numbers that decide them.
	columns []sheet.Column
	sizes   []sheet.Range
	order   []string
	rows    []collectedRow
	// ofOneTrace leaves out the column that names the trace.
	ofOneTrace bool
}

// A collectedRow has its cells in its own trace's units. Both are by column of the collection.
type collectedRow struct {
	cells []sheet.Cell
	units []sheet.Unit
}

func (c *collection) add(trace string, rows sheet.Sheet) {
	c.order = rows.Order
	if !c.ofOneTrace {
		c.place(sheet.Column{Name: query.TraceKey, Key: true})
	}
	places := make([]int, len(rows.Columns))
	for i, column := range rows.Columns {
		places[i] = c.place(column)
	}
	units := make([]sheet.Unit, len(c.columns))
	for i, place := range places {
		units[place] = rows.Columns[i].Unit
	}
	copies := map[string]string{}
	for row := range rows.Rows {
		cells := make([]sheet.Cell, len(c.columns))
		if !c.ofOneTrace {
			cells[0] = sheet.TextCell(trace)
		}
		for i, place := range places {
			cell := rows.At(row, i)
			// A text may be part of its trace's memory.
			if _, copied := copies[cell.Text]; !copied {
				copies[cell.Text] = strings.Clone(cell.Text)
			}
			cell.Text = copies[cell.Text]
			cells[place] = cell
			c.sizes[place].Add(units[place].Float(cell.Number))
		}
		c.rows = append(c.rows, collectedRow{cells, units})
	}
	for place, unit := range units {
		if known := &c.columns[place].Unit; known.HasFraction() || unit.HasFraction() && *known != sheet.Text {
			*known = c.sizes[place].Unit(*known)
		}
	}
}

// place finds or adds a column. If two traces give it different types it becomes text.
func (c *collection) place(column sheet.Column) int {
	place := slices.IndexFunc(c.columns, func(known sheet.Column) bool { return known.Name == column.Name })
	if place < 0 {
		c.columns, c.sizes = append(c.columns, column), append(c.sizes, sheet.Range{})
		return len(c.columns) - 1
	}
	if known := &c.columns[place]; !known.Unit.Converts(column.Unit) {
		known.Unit = sheet.Text
	}
	return place
}

func (c *collection) sheet() sheet.Sheet {
	return sheet.Sheet{Columns: c.columns, Rows: len(c.rows), Order: c.order, Cell: func(id, column int) sheet.Cell {
		row := c.rows[id]
		if column >= len(row.cells) {
			return sheet.Cell{}
		}
		switch cell, own, common := row.cells[column], row.units[column], c.columns[column].Unit; {
		case own == common || !cell.Valid:
			return cell
		case common == sheet.Text:
			return sheet.TextCell(string(Exact(nil, own, cell.Number)))
		default:
			return common.Cell(own.Float(cell.Number), true)
		}
	}}
}
