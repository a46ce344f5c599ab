package query

import (
	"math"
	"slices"

	"tracetui/teval"
	"tracetui/teval/sheet"
)

// A rowSource has the figures of a table's rows: those of one trace, or of a pool.
// Of a row whose count is 0, only the keys are asked for.
type rowSource interface {
	Rows() int
	keyCell(row, key int) sheet.Cell
	count(row int) int
	stats(row int) teval.Stats
	percentile(row, which int) int64
	minTime(row int) int64
	maxTime(row int) int64
	measureCell(row, measure int) sheet.Cell
}

// A statistic is one of the columns that all tables of intervals share.
type statistic struct {
	name string
	// unit is Text for those that have the unit of the values.
	unit sheet.Unit
	// isSum is set for those that are 0, and not empty, where there is no instance.
	isSum bool
	of    func(r rowSource, row int) int64
}

var statistics = []statistic{
	{name: "count", unit: sheet.Count, isSum: true, of: func(r rowSource, row int) int64 { return int64(r.count(row)) }},
	{name: "total", isSum: true, of: func(r rowSource, row int) int64 { return r.stats(row).Total() }},
	{name: "min", of: func(r rowSource, row int) int64 { return r.stats(row).Min() }},
	{name: "max", of: func(r rowSource, row int) int64 { return r.stats(row).Max() }},
	{name: "avg", of: func(r rowSource, row int) int64 { return r.stats(row).Mean() }},
	{name: "stddev", of: func(r rowSource, row int) int64 { return int64(min(math.Round(r.stats(row).StdDev()), 1<<63-1024)) }},
	{name: "p50", of: func(r rowSource, row int) int64 { return r.percentile(row, 0) }},
	{name: "p90", of: func(r rowSource, row int) int64 { return r.percentile(row, 1) }},
	{name: "p99", of: func(r rowSource, row int) int64 { return r.percentile(row, 2) }},
	{name: "p999", of: func(r rowSource, row int) int64 { return r.percentile(row, 3) }},
	{name: "min_ts", unit: sheet.Timestamp, of: rowSource.minTime},
	{name: "max_ts", unit: sheet.Timestamp, of: rowSource.maxTime},
}

// A layout is the columns of a table.
type layout struct {
	keys  []Key
	value sheet.Column
	// main is empty if it has statistics.
	main     string
	measures []Measure
}

func (r *Result) layout() layout {
	l := layout{keys: r.keys, value: r.ValueColumn(), measures: r.measures}
	if !r.HasStatistics() {
		l.main = r.Set.Main
	}
	return l
}

// Stats returns a row for each tuple of keys, not yet sorted.
func (r *Result) Stats() sheet.Sheet { return r.layout().sheet(r) }

func (l layout) statistics() []statistic {
	if l.main != "" {
		return nil
	}
	return statistics
}

func (l layout) columns() []sheet.Column {
	columns := keyColumns(l.keys)
	for _, s := range l.statistics() {
		column := sheet.Column{Name: s.name, Unit: s.unit}
		if s.unit == sheet.Text {
			column.Unit = l.value.Unit
		}
		columns = append(columns, column)
	}
	for _, m := range l.measures {
		columns = append(columns, sheet.Column{Name: m.Name, Unit: m.Unit})
	}
	// A key may be a field called count or max; the statistic keeps the name.
	for i, k := range l.keys {
		if slices.ContainsFunc(columns[len(l.keys):], func(c sheet.Column) bool { return c.Name == k.Name }) {
			columns[i].Name = "key_" + k.Name
		}
	}
	return columns
}

// order puts the greatest first, except that buckets are read from the first to the last, one series after another.
func (l layout) order(columns []sheet.Column) []string {
	var plain, buckets []string
	for i, k := range l.keys {
		if k.Step > 0 {
			buckets = append(buckets, columns[i].Name)
		} else if k.Name[0] != '-' {
			plain = append(plain, columns[i].Name)
		}
	}
	switch {
	case buckets != nil:
		return append(plain, buckets...)
	case l.main != "":
		return []string{"-" + l.main}
	}
	return []string{"-total"}
}

func (l layout) sheet(rows rowSource) sheet.Sheet {
	columns, shown := l.columns(), l.statistics()
	firstStatistic, firstMeasure := len(l.keys), len(l.keys)+len(shown)
	cell := func(row, column int) sheet.Cell {
		switch {
		case column < firstStatistic:
			return rows.keyCell(row, column)
		case rows.count(row) > 0 && column < firstMeasure && columns[column].Name == "total":
			stats := rows.stats(row)
			return sheet.Maybe(stats.Total(), !stats.Overflowed())
		case rows.count(row) > 0 && column < firstMeasure:
			return sheet.NumberCell(shown[column-firstStatistic].of(rows, row))
		case rows.count(row) > 0:
			return l.measureCell(rows, row, column-firstMeasure)
		case column < firstMeasure:
			return sheet.Maybe(0, shown[column-firstStatistic].isSum)
		}
		return sheet.Maybe(0, !l.measures[column-firstMeasure].Max && l.measures[column-firstMeasure].Ratio == nil)
	}
	return sheet.Sheet{Columns: columns, Rows: rows.Rows(), Order: l.order(columns), Cell: cell}
}

func (l layout) measureCell(rows rowSource, row, measure int) sheet.Cell {
	ratio := l.measures[measure].Ratio
	if ratio == nil {
		return rows.measureCell(row, measure)
	}
	total := func(name string) sheet.Cell {
		return rows.measureCell(row, slices.IndexFunc(l.measures, func(m Measure) bool { return m.Name == name }))
	}
	return divide(total(ratio[0]), total(ratio[1]))
}

func (r *Result) count(row int) int {
	if r.IsEmpty(row) {
		return 0
	}
	return int(r.rows[row].end) - r.start(row)
}

func (r *Result) minTime(row int) int64 { return r.list.At(int(r.rows[row].best)).Stop }
func (r *Result) maxTime(row int) int64 { return r.list.At(int(r.rows[row].worst)).Stop }

func (r *Result) measureCell(row, measure int) sheet.Cell {
	cell := r.totals[row*len(r.measures)+measure].Cell()
	if whole := r.measures[measure].ShareOf; whole != 0 && cell.Valid {
		return sheet.PercentCell(cell.Number, whole)
	}
	return cell
}
