package query

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tracetui/model"
	"tracetui/teval/analysis/internal/sheet"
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
	out := sheet.Sheet{Rows: len(c.Rows), Order: []string{sheets[0].Order[0] + changeSuffix}}
	if c.New.HasStatistics() {
		out.Order = []string{"-p99" + changeSuffix}
	}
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
	c.addChangesInShare(&out)
	return out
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

// Breaches names the rows, found in both traces, in which a statistic grew by more than a limit such as "p99=20%".
// A row that has no keys is called by the name of its table.
func (c *Comparison) Breaches(limit, table string) ([]string, error) {
	name, number, _ := strings.Cut(limit, "=")
	number, isPercent := strings.CutSuffix(strings.TrimSpace(number), "%")
	percent, err := strconv.ParseFloat(number, 64)
	if err != nil || !isPercent || math.IsNaN(percent) {
		return nil, fmt.Errorf("limit %q is not a statistic and a percentage, such as p99=20%%", limit)
	}
	stats := c.New.Stats()
	column, err := stats.Index(strings.TrimSpace(name))
	if err != nil {
		return nil, err
	}
	statistic := stats.Columns[column]
	if statistic.Key || statistic.Unit == sheet.Timestamp {
		return nil, fmt.Errorf("%s is not a statistic that can grow", statistic.Name)
	}
	out := c.Sheet()
	order, err := out.Sort(unstoppable, "-"+statistic.Name+changeSuffix)
	if err != nil {
		return nil, err
	}
	column, _ = out.Index(statistic.Name)
	var breaches []string
	for _, id := range order {
		rows, now, base := c.Rows[id], out.Cell(int(id), column), out.Cell(int(id), column+1)
		growth := float64(now.Number) - float64(base.Number)
		if rows[0] < 0 || rows[1] < 0 || !now.Valid || !base.Valid || growth*100 <= percent*float64(max(base.Number, -base.Number)) {
			continue
		}
		text := func(n int64) string { return sheet.PlainNumber(statistic.Unit, n) }
		if statistic.Unit == sheet.Duration {
			text = c.New.Clock().Duration
		}
		by := ""
		if grew := out.Cell(int(id), column+2); grew.Valid {
			by = fmt.Sprintf(" (%+.1f%%)", float64(grew.Number)/sheet.Million)
		}
		breaches = append(breaches, fmt.Sprintf("%s: %s went from %s to %s%s, above the limit of %s%%",
			cmp.Or(c.New.RowName(rows[0]), table), statistic.Name, text(base.Number), text(now.Number), by, number))
	}
	return breaches, nil
}
