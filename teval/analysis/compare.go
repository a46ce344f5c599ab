package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Comparison is one query answered on two traces, with rows joined by their keys.
type Comparison struct {
	New, Base *Result
	// Rows gives, for each id of Sheet, the row in New and the row in Base, or -1 where one has none.
	Rows [][2]int
}

// Compare runs a query here and on a baseline. Pids differ from run to run, so
// pid and tgid are left out of the keys. A window is taken to be as far into the baseline as it is into this trace.
func (a *Analyzer) Compare(ctx context.Context, baseline *Analyzer, q Query) (*Comparison, error) {
	if a.clock != baseline.clock {
		return nil, errors.New("one trace's clock counts time and the other's ticks, so they cannot be compared")
	}
	d, err := a.definition(q)
	if err != nil {
		return nil, err
	}
	s, err := a.instances(ctx, d, q, true)
	if err != nil {
		return nil, err
	}
	if len(q.By) == 0 {
		q.By = s.by
	}
	by := slices.DeleteFunc(slices.Clone(q.By), func(name string) bool {
		return name == "pid" || name == "tgid" || strings.HasSuffix(name, "_pid")
	})
	if len(by) == 0 {
		// A thread's name is what lasts from one run to the next.
		if by = []string{"none"}; len(q.By) > 0 {
			by = []string{"comm"}
		}
	}
	q.By = by
	c := new(Comparison)
	if c.New, err = a.Run(ctx, q); err != nil {
		return nil, err
	}
	if w := q.Window; w != nil {
		shift := func(ts int64) int64 {
			if ts == always.From || ts == always.To {
				return ts
			}
			return ts - a.trace.Info().Start + baseline.trace.Info().Start
		}
		q.Window = &Window{shift(w.From), shift(w.To)}
	}
	if c.Base, err = baseline.Run(ctx, q); err != nil {
		return nil, fmt.Errorf("baseline: %w", err)
	}
	c.join()
	return c, nil
}

// join compares keys as text, because two formats may give one field different types.
func (c *Comparison) join() {
	at := map[string]int{}
	for side, r := range []*Result{c.New, c.Base} {
		for row, g := range r.groups {
			var words []string
			for i, k := range r.keys {
				if cell := g.keys[i]; cell.Valid && k.unit != Text {
					words = append(words, plainNumber(k.unit, cell.Number))
				} else {
					words = append(words, cell.Text)
				}
			}
			name := strings.Join(words, "\x00")
			if _, known := at[name]; !known {
				at[name], c.Rows = len(c.Rows), append(c.Rows, [2]int{-1, -1})
			}
			c.Rows[at[name]][side] = row
		}
	}
}

// Sheet gives each statistic three columns, as in max, base_max and max_change_percent. It is not yet sorted.
func (c *Comparison) Sheet() Sheet {
	sheets := [2]Sheet{c.New.Stats(), c.Base.Stats()}
	sheet := Sheet{Rows: len(c.Rows), Order: []string{sheets[0].Order[0] + changeSuffix}}
	if c.New.HasStatistics() {
		sheet.Order = []string{"-p99" + changeSuffix}
	}
	var cells []func(rows [2]int) Cell
	for i, column := range sheets[0].Columns {
		at := [2]int{i, slices.IndexFunc(sheets[1].Columns, func(base Column) bool { return base.Name == column.Name })}
		side := func(side int) func([2]int) Cell {
			return func(rows [2]int) Cell {
				if rows[side] >= 0 && at[side] >= 0 {
					return sheets[side].Cell(rows[side], at[side])
				}
				return maybe(0, column.Name == "count")
			}
		}
		now, base := side(0), side(1)
		sheet.Columns = append(sheet.Columns, column)
		switch {
		case column.Key:
			cells = append(cells, func(rows [2]int) Cell {
				if rows[0] < 0 {
					return base(rows)
				}
				return now(rows)
			})
			continue
		case column.Unit == Timestamp:
			cells = append(cells, now)
			continue
		}
		sheet.Columns = append(sheet.Columns, Column{Name: "base_" + column.Name, Unit: column.Unit}, Column{Name: column.Name + changeSuffix, Unit: Percent})
		cells = append(cells, now, base, func(rows [2]int) Cell { return change(now(rows), base(rows)) })
	}
	sheet.Cell = func(id, column int) Cell { return cells[column](c.Rows[id]) }
	return sheet
}

const changeSuffix = "_change_percent"

func change(now, base Cell) Cell {
	switch {
	case !now.Valid || !base.Valid:
		return Cell{}
	case now.Number == base.Number:
		return NumberCell(0)
	}
	return PercentCell(now.Number-base.Number, max(base.Number, -base.Number))
}

// Breaches names the rows, found in both traces, in which a statistic grew by more than a limit such as "p99=20%".
func (c *Comparison) Breaches(limit string) ([]string, error) {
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
	if statistic.Key || statistic.Unit == Timestamp {
		return nil, fmt.Errorf("%s is not a statistic that can grow", statistic.Name)
	}
	sheet, err := c.Sheet().Sorted("-" + statistic.Name + changeSuffix)
	if err != nil {
		return nil, err
	}
	column, _ = sheet.Index(statistic.Name)
	var breaches []string
	for row := range sheet.Rows {
		rows, now, base := c.Rows[sheet.ID(row)], sheet.At(row, column), sheet.At(row, column+1)
		growth := float64(now.Number) - float64(base.Number)
		if rows[0] < 0 || rows[1] < 0 || !now.Valid || !base.Valid || growth*100 <= percent*float64(max(base.Number, -base.Number)) {
			continue
		}
		text := func(n int64) string { return plainNumber(statistic.Unit, n) }
		if statistic.Unit == Duration {
			text = c.New.clock.Duration
		}
		by := ""
		if grew := sheet.At(row, column+2); grew.Valid {
			by = fmt.Sprintf(" (%+.1f%%)", float64(grew.Number)/million)
		}
		breaches = append(breaches, fmt.Sprintf("%s: %s went from %s to %s%s, above the limit of %s%%",
			cmp.Or(c.New.RowName(rows[0]), c.New.Table.Name), statistic.Name, text(base.Number), text(now.Number), by, number))
	}
	return breaches, nil
}
