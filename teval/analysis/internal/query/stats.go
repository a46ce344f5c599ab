package query

import (
	"math"
	"slices"

	"tracetui/teval/analysis/internal/sheet"
)

// A statistic is one of the columns that all tables of intervals share.
type statistic struct {
	name string
	// unit is Text for those that have the unit of the values.
	unit sheet.Unit
	of   func(r *Result, row int) int64
}

var statistics = []statistic{
	{"count", sheet.Count, func(r *Result, row int) int64 { return int64(len(r.Values(row))) }},
	{name: "total", of: func(r *Result, row int) int64 { return r.stats(row).Total() }},
	{name: "min", of: func(r *Result, row int) int64 { return r.stats(row).Min() }},
	{name: "max", of: func(r *Result, row int) int64 { return r.stats(row).Max() }},
	{name: "avg", of: func(r *Result, row int) int64 { return r.stats(row).Mean() }},
	{name: "stddev", of: func(r *Result, row int) int64 { return int64(min(math.Round(r.stats(row).StdDev()), 1<<63-1024)) }},
	{name: "p50", of: func(r *Result, row int) int64 { return r.percentile(row, 0) }},
	{name: "p90", of: func(r *Result, row int) int64 { return r.percentile(row, 1) }},
	{name: "p99", of: func(r *Result, row int) int64 { return r.percentile(row, 2) }},
	{name: "p999", of: func(r *Result, row int) int64 { return r.percentile(row, 3) }},
	{"min_ts", sheet.Timestamp, func(r *Result, row int) int64 { return r.list.At(int(r.rows[row].best)).Stop }},
	{"max_ts", sheet.Timestamp, func(r *Result, row int) int64 { return r.list.At(int(r.rows[row].worst)).Stop }},
}

// Stats returns a row for each tuple of keys, not yet sorted.
func (r *Result) Stats() sheet.Sheet {
	out := sheet.Sheet{Columns: keyColumns(r.keys), Rows: len(r.rows), Order: []string{"-total"}}
	shown := statistics
	if !r.HasStatistics() {
		shown, out.Order = nil, []string{"-" + r.Set.Main}
	}
	for _, s := range shown {
		column := sheet.Column{Name: s.name, Unit: s.unit}
		if s.unit == sheet.Text {
			column.Unit = r.Set.ValueColumn().Unit
		}
		out.Columns = append(out.Columns, column)
	}
	for _, m := range r.measures {
		out.Columns = append(out.Columns, sheet.Column{Name: m.Name, Unit: m.Unit})
	}
	// A key may be a field called count or max; the statistic keeps the name.
	for i, k := range r.keys {
		if slices.ContainsFunc(out.Columns[len(r.keys):], func(c sheet.Column) bool { return c.Name == k.Name }) {
			out.Columns[i].Name = "key_" + k.Name
		}
	}
	firstStatistic, firstMeasure := len(r.keys), len(r.keys)+len(shown)
	out.Cell = func(row, column int) sheet.Cell {
		switch {
		case column < firstStatistic:
			return r.list.cell(int(r.rows[row].worst), &r.keys[column])
		case column < firstMeasure:
			return sheet.NumberCell(shown[column-firstStatistic].of(r, row))
		}
		return r.measureCell(row, column-firstMeasure)
	}
	return out
}

func (r *Result) measureCell(row, measure int) sheet.Cell {
	cell := r.totals[row*len(r.measures)+measure].Cell()
	if whole := r.measures[measure].ShareOf; whole != 0 {
		return sheet.PercentCell(cell.Number, whole)
	}
	return cell
}
