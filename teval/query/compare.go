package query

import (
	"slices"
	"strings"

	"tracetui/model"
	"tracetui/teval/sheet"
)

// A Comparison is one query answered on two traces, with rows joined by their keys.
type Comparison struct {
	New, Base *Result
	// Rows gives, for each id of Sheet, the row in New and the row in Base, or -1 where one has none.
	Rows [][2]int
}

// ComparableKeys leaves out the keys that differ from run to run, as pids do.
func ComparableKeys(by []string) []string {
	lasting := slices.DeleteFunc(slices.Clone(by), func(name string) bool {
		return name == "pid" || name == "tgid" || strings.HasSuffix(name, "_pid")
	})
	switch {
	case len(lasting) > 0:
		return lasting
	case len(by) > 0:
		// A thread's name is what lasts from one run to the next.
		return []string{"comm"}
	}
	return []string{"none"}
}

// Shifted returns the window that lies as far into another trace as this one does into its own.
func (w *Window) Shifted(own, other *model.Trace) *Window {
	if w == nil {
		return nil
	}
	shift := func(ts int64) int64 {
		if ts == Always.From || ts == Always.To {
			return ts
		}
		return ts - own.Info().Start + other.Info().Start
	}
	return &Window{shift(w.From), shift(w.To)}
}

// Compare joins the rows of two results of one query.
func Compare(now, base *Result) *Comparison {
	c := &Comparison{New: now, Base: base}
	at := map[string]int{}
	for side, r := range []*Result{c.New, c.Base} {
		for row := range r.rows {
			name := identity(r.keys, r.KeyCells(row))
			if _, known := at[name]; !known {
				at[name], c.Rows = len(c.Rows), append(c.Rows, [2]int{-1, -1})
			}
			c.Rows[at[name]][side] = row
		}
	}
	return c
}

// Sheet gives each statistic three columns, as in max, base_max and max_change_percent. It is not yet sorted.
func (c *Comparison) Sheet() sheet.Sheet {
	newStats, baseStats := c.New.Stats(), c.Base.Stats()
	var vectors []sheet.Vector
	for i, column := range newStats.Columns {
		now, base := c.side(0, newStats, i, column), c.side(1, baseStats, slices.Index(baseStats.Names(), column.Name), column)
		switch {
		case column.Key:
			base.Unit = baseStats.Columns[i].Unit
			vectors = append(vectors, c.eitherKey(now, base))
		case column.Unit == sheet.Timestamp:
			vectors = append(vectors, now)
		default:
			growth := sheet.Cells(column.Name+changeSuffix, sheet.Percent, func(id int) sheet.Cell { return change(now.Cell(id), base.Cell(id)) })
			vectors = append(vectors, now, named("base_"+column.Name, base), growth)
		}
	}
	return c.withChangesInShare(c.withFactor(sheet.New(len(c.Rows), vectors...)))
}

// side reads a column of one side's statistics, whose index is -1 if they lack it.
func (c *Comparison) side(side int, stats sheet.Sheet, index int, column sheet.Column) sheet.Vector {
	return sheet.Vector{Column: column, Cell: func(id int) sheet.Cell {
		if row := c.Rows[id][side]; row >= 0 && index >= 0 {
			return stats.Cell(row, index)
		}
		return sheet.Maybe(0, column.Name == "count")
	}}
}

// eitherKey takes a key from the side that has the row. Two formats may give one field different types, and it is then a text.
func (c *Comparison) eitherKey(now, base sheet.Vector) sheet.Vector {
	column := now.Column
	if now.Unit != base.Unit {
		column.Unit = sheet.Text
	}
	return sheet.Vector{Column: column, Cell: func(id int) sheet.Cell {
		key := now
		if c.Rows[id][0] < 0 {
			key = base
		}
		if now.Unit != base.Unit {
			return sheet.TextCell(plainText(key.Unit, key.Cell(id)))
		}
		return key.Cell(id)
	}}
}

// withFactor adds the column that rows are sorted by: how many times a row's figure grew or shrank.
// With statistics it is that of p99 or of max, whichever moved more, as one slow instance does not move p99.
func (c *Comparison) withFactor(rows sheet.Sheet) sheet.Sheet {
	names := []string{"p99", "max"}
	if !c.New.HasStatistics() {
		names = []string{c.New.Set.Main}
	}
	var judged []int
	for _, name := range names {
		// Each of these is in the sheet, with its baseline's after it.
		column, _ := rows.Index(name)
		judged = append(judged, column)
	}
	rows.Order = []string{"-change_factor"}
	return rows.With(sheet.Cells("change_factor", sheet.Decimal, func(id int) (most sheet.Cell) {
		for _, column := range judged {
			if f := factor(rows.Cell(id, column), rows.Cell(id, column+1)); f.Number > most.Number {
				most = f
			}
		}
		return most
	}))
}

// factor is the greater of two figures over the lesser. It is empty unless both are above zero.
func factor(now, base sheet.Cell) sheet.Cell {
	return divide(sheet.NumberCell(max(now.Number, base.Number)), sheet.NumberCell(min(now.Number, base.Number)))
}

const changeSuffix = "_change_percent"

func change(now, base sheet.Cell) sheet.Cell {
	switch {
	case !now.Valid || !base.Valid:
		return sheet.Cell{}
	case now.Number == base.Number:
		return sheet.NumberCell(0)
	}
	return sheet.PercentCell(now.Number-base.Number, max(base.Number, -base.Number))
}
