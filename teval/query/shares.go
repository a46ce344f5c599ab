package query

import (
	"slices"
	"strings"

	"tracetui/teval/sheet"
)

// measureOn reads a measure that is a sum, on one side. A row that the side lacks has 0.
func (c *Comparison) measureOn(side int, name string) sheet.Vector {
	r := [2]*Result{c.New, c.Base}[side]
	i := slices.IndexFunc(r.measures, func(m Measure) bool { return m.Name == name })
	return sheet.Numbers(name, r.measures[i].Unit, func(id int) int64 {
		if row := c.Rows[id][side]; row >= 0 && !r.IsEmpty(row) {
			return r.measureCell(row, i).Number
		}
		return 0
	})
}

func named(name string, v sheet.Vector) sheet.Vector { return sheet.Cells(name, v.Unit, v.Cell) }

func difference(name string, x, y sheet.Vector) sheet.Vector {
	return sheet.Numbers(name, x.Unit, func(id int) int64 { return x.Cell(id).Number - y.Cell(id).Number })
}

func perInstance(v sheet.Vector, count int) sheet.Vector {
	return sheet.Numbers(v.Name, v.Unit, func(id int) int64 { return v.Cell(id).Number / int64(max(count, 1)) })
}

const pointsSuffix = "_change_points"

// withChangesInShare gives each measure that is a share, such as self_percent, a column such as self_change_points.
// If the table's main measure has one, it sorts the rows: against its own size, the change of a small row is noise.
func (c *Comparison) withChangesInShare(out sheet.Sheet) sheet.Sheet {
	for _, m := range c.New.measures {
		inBase := slices.ContainsFunc(c.Base.measures, func(base Measure) bool { return base.Name == m.Name })
		of, isShare := strings.CutSuffix(m.Name, "_percent")
		if !isShare || m.ShareOf == 0 || !inBase {
			continue
		}
		out = out.With(difference(of+pointsSuffix, c.measureOn(0, m.Name), c.measureOn(1, m.Name)))
		if of == c.New.Set.Main && c.New.Set.Repeated {
			out.Order = []string{"-" + of + pointsSuffix}
		}
	}
	return out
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
	slow := func(name string) sheet.Vector { return c.measureOn(0, name) }
	typical := func(name string) sheet.Vector { return named("typical_"+name, c.measureOn(1, name)) }
	extra := func(name string) sheet.Vector {
		return difference("extra_"+name, perInstance(slow(name), slowCount), perInstance(typical(name), typicalCount))
	}
	return out.With(
		extra("self"), named("slow_self", perInstance(slow("self"), slowCount)), perInstance(typical("self"), typicalCount), extra("inclusive"),
		slow("samples"), typical("samples"), slow("self_percent"), typical("self_percent"), slow("inclusive_percent"), typical("inclusive_percent"),
	)
}
