package query

import (
	"slices"
	"strings"

	"tracetui/teval/sheet"
)

// A pairColumn is a column of two results side by side.
type pairColumn struct {
	sheet.Column
	cell func(rows [2]int) sheet.Cell
}

// measureOn reads a measure that is a sum, on one side. A row that the side lacks has 0.
func (c *Comparison) measureOn(side int, name string) pairColumn {
	r := [2]*Result{c.New, c.Base}[side]
	i := slices.IndexFunc(r.measures, func(m Measure) bool { return m.Name == name })
	return pairColumn{sheet.Column{Name: name, Unit: r.measures[i].Unit}, func(rows [2]int) sheet.Cell {
		if rows[side] < 0 || r.IsEmpty(rows[side]) {
			return sheet.NumberCell(0)
		}
		return sheet.NumberCell(r.measureCell(rows[side], i).Number)
	}}
}

func (p pairColumn) named(name string) pairColumn {
	p.Name = name
	return p
}

func (p pairColumn) less(other pairColumn) pairColumn {
	return pairColumn{p.Column, func(rows [2]int) sheet.Cell { return sheet.NumberCell(p.cell(rows).Number - other.cell(rows).Number) }}
}

func (p pairColumn) per(count int) pairColumn {
	return pairColumn{p.Column, func(rows [2]int) sheet.Cell { return sheet.NumberCell(p.cell(rows).Number / int64(max(count, 1))) }}
}

func (c *Comparison) addColumns(out *sheet.Sheet, columns []pairColumn) {
	own, width := out.Cell, len(out.Columns)
	for _, column := range columns {
		out.Columns = append(out.Columns, column.Column)
	}
	out.Cell = func(id, column int) sheet.Cell {
		if column < width {
			return own(id, column)
		}
		return columns[column-width].cell(c.Rows[id])
	}
}

const pointsSuffix = "_change_points"

// addChangesInShare gives each measure that is a share, such as self_percent, a column such as self_change_points.
// If the table's main measure has one, it sorts the rows: against its own size, the change of a small row is noise.
func (c *Comparison) addChangesInShare(out *sheet.Sheet) {
	var columns []pairColumn
	for _, m := range c.New.measures {
		inBase := slices.ContainsFunc(c.Base.measures, func(base Measure) bool { return base.Name == m.Name })
		of, isShare := strings.CutSuffix(m.Name, "_percent")
		if !isShare || m.ShareOf == 0 || !inBase {
			continue
		}
		columns = append(columns, c.measureOn(0, m.Name).less(c.measureOn(1, m.Name)).named(of+pointsSuffix))
		if of == c.New.Set.Main && c.New.Set.Repeated {
			out.Order = []string{"-" + of + pointsSuffix}
		}
	}
	c.addColumns(out, columns)
}

// TailSheet sets a profile of some slow instances, which is New, beside one of some typical ones.
func (c *Comparison) TailSheet(slowCount, typicalCount int) sheet.Sheet {
	out := sheet.Sheet{Columns: keyColumns(c.New.keys), Rows: len(c.Rows), Order: []string{"-extra_self", "-extra_inclusive"}}
	out.Cell = func(id, column int) sheet.Cell {
		if rows := c.Rows[id]; rows[0] >= 0 {
			return c.New.keyCell(rows[0], column)
		}
		return c.Base.keyCell(c.Rows[id][1], column)
	}
	slow := func(name string) pairColumn { return c.measureOn(0, name) }
	typical := func(name string) pairColumn { return c.measureOn(1, name).named("typical_" + name) }
	extra := func(name string) pairColumn {
		return slow(name).per(slowCount).less(typical(name).per(typicalCount)).named("extra_" + name)
	}
	c.addColumns(&out, []pairColumn{
		extra("self"), slow("self").per(slowCount).named("slow_self"), typical("self").per(typicalCount), extra("inclusive"),
		slow("samples"), typical("samples"), slow("self_percent"), typical("self_percent"), slow("inclusive_percent"), typical("inclusive_percent"),
	})
	return out
}
