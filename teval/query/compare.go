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
	c.join()
	return c
}

func (c *Comparison) join() {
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
}

// Sheet gives each statistic three columns, as in max, base_max and max_change_percent. It is not yet sorted.
func (c *Comparison) Sheet() sheet.Sheet {
	sheets := [2]sheet.Sheet{c.New.Stats(), c.Base.Stats()}
	out := sheet.Sheet{Rows: len(c.Rows)}
	var cells []func(rows [2]int) sheet.Cell
	for i, column := range sheets[0].Columns {
		at := [2]int{i, slices.IndexFunc(sheets[1].Columns, func(base sheet.Column) bool { return base.Name == column.Name })}
		side := func(side int) func([2]int) sheet.Cell {
			return func(rows [2]int) sheet.Cell {
				if rows[side] >= 0 && at[side] >= 0 {
					return sheets[side].Cell(rows[side], at[side])
				}
				return sheet.Maybe(0, column.Name == "count")
			}
		}
		now, base := side(0), side(1)
		out.Columns = append(out.Columns, column)
		switch {
		case column.Key:
			// Two formats may give one field different types.
			if unit := sheets[1].Columns[i].Unit; unit != column.Unit {
				out.Columns[len(out.Columns)-1].Unit = sheet.Text
				now, base = asText(column.Unit, now), asText(unit, base)
			}
			cells = append(cells, func(rows [2]int) sheet.Cell {
				if rows[0] < 0 {
					return base(rows)
				}
				return now(rows)
			})
			continue
		case column.Unit == sheet.Timestamp:
			cells = append(cells, now)
			continue
		}
		out.Columns = append(out.Columns, sheet.Column{Name: "base_" + column.Name, Unit: column.Unit}, sheet.Column{Name: column.Name + changeSuffix, Unit: sheet.Percent})
		cells = append(cells, now, base, func(rows [2]int) sheet.Cell { return change(now(rows), base(rows)) })
	}
	out.Cell = func(id, column int) sheet.Cell { return cells[column](c.Rows[id]) }
	c.addFactor(&out)
	c.addChangesInShare(&out)
	return out
}

func asText(unit sheet.Unit, cell func([2]int) sheet.Cell) func([2]int) sheet.Cell {
	return func(rows [2]int) sheet.Cell { return sheet.TextCell(plainText(unit, cell(rows))) }
}

// addFactor adds the column that rows are sorted by: how many times a row's figure grew or shrank.
// With statistics it is that of p99 or of max, whichever moved more, as one slow instance does not move p99.
func (c *Comparison) addFactor(out *sheet.Sheet) {
	names := []string{"p99", "max"}
	if !c.New.HasStatistics() {
		names = []string{c.New.Set.Main}
	}
	var judged []int
	for _, name := range names {
		// Each of these is in the sheet, with its baseline's after it.
		column, _ := out.Index(name)
		judged = append(judged, column)
	}
	own, width := out.Cell, len(out.Columns)
	out.Columns = append(out.Columns, sheet.Column{Name: "change_factor", Unit: sheet.Decimal})
	out.Order = []string{"-change_factor"}
	out.Cell = func(id, column int) (most sheet.Cell) {
		if column < width {
			return own(id, column)
		}
		for _, column := range judged {
			if f := factor(own(id, column), own(id, column+1)); f.Number > most.Number {
				most = f
			}
		}
		return most
	}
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
