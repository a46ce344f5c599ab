package view

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"tracetui/internal/units"
	"tracetui/teval/analysis"
	"tracetui/ui/internal/text"
)

// Exact appends a number as scripts get it: whole nanoseconds, with nothing between the digits.
func Exact(dst []byte, unit analysis.Unit, n int64) []byte {
	switch unit {
	case analysis.Unsigned:
		return strconv.AppendUint(dst, uint64(n), 10)
	case analysis.Address:
		return strconv.AppendUint(append(dst, "0x"...), uint64(n), 16)
	case analysis.Decimal:
		return strconv.AppendFloat(dst, float64(n)/1e6, 'f', -1, 64)
	case analysis.Percent:
		return strconv.AppendFloat(dst, float64(n)/1e6, 'f', 2, 64)
	}
	return strconv.AppendInt(dst, n, 10)
}

// AppendCell appends a cell as people read it, safe for a terminal, and returns its width there.
func AppendCell(dst []byte, clock units.Clock, column *analysis.Column, cell analysis.Cell) (_ []byte, width int) {
	switch {
	case !cell.Valid:
		return dst, 0
	case column.Unit == analysis.Duration, column.Unit == analysis.Period:
		duration := clock.Duration(cell.Number)
		return append(dst, duration...), utf8.RuneCountInString(duration)
	case column.Unit != analysis.Text:
		longer := appendNumber(dst, clock, column, cell.Number)
		return longer, len(longer) - len(dst)
	}
	if text.IsPlain(cell.Text) {
		return append(dst, cell.Text...), len(cell.Text)
	}
	safe := text.Safe(cell.Text)
	return append(dst, safe...), text.Width(safe)
}

func appendNumber(dst []byte, clock units.Clock, column *analysis.Column, n int64) []byte {
	switch column.Unit {
	case analysis.Count:
		return append(dst, units.Count(n)...)
	case analysis.Bytes:
		return append(dst, units.Bytes(n)...)
	case analysis.Timestamp:
		return clock.AppendTime(dst, n)
	case analysis.Percent:
		// What rounds to nothing has no sign.
		const leastShown = 0.05e6
		if n > -leastShown && n < leastShown {
			n = 0
		}
		if IsChange(*column) && n > 0 {
			dst = append(dst, '+')
		}
		return append(strconv.AppendFloat(dst, float64(n)/1e6, 'f', 1, 64), '%')
	}
	return Exact(dst, column.Unit, n)
}

// CellText is AppendCell as a string.
func CellText(clock units.Clock, column analysis.Column, cell analysis.Cell) string {
	written, _ := AppendCell(nil, clock, &column, cell)
	return string(written)
}

// Searched returns what finding looks at in a cell: a text or an id, but not a quantity.
func Searched(unit analysis.Unit, cell analysis.Cell) (words string, searched bool) {
	if unit > analysis.Address || !cell.Valid {
		return "", false
	}
	if unit == analysis.Text {
		return cell.Text, true
	}
	return string(Exact(nil, unit, cell.Number)), true
}

// IsChange reports whether a column compares a statistic with the baseline's.
func IsChange(c analysis.Column) bool {
	return strings.HasSuffix(c.Name, "_change_percent") || strings.HasSuffix(c.Name, "_change_points")
}

// Title is a column's name for people.
func Title(c analysis.Column) string {
	if IsChange(c) {
		return strings.TrimSuffix(c.Name, "_percent")
	}
	if name, cut := strings.CutSuffix(c.Name, "_percent"); cut {
		return name + "%"
	}
	if name, cut := strings.CutPrefix(c.Name, "common_"); cut && !c.Key {
		return name
	}
	return text.Safe(c.Name)
}

// Minor is the importance below which a column is left out of plain text.
const Minor = 10

// importances ranks the columns that matter more or less than most. Others have usual.
var importances = map[string]int{
	"count": 90, "max": 89, "p99": 88, "duration": 88, "info": 88, "event": 87, "ts": 86, "total": 85, "on_cpu": 60, "exclusive": 84, "start_ts": 80,
	"state": 80, "cause": 80, "self_percent": 80, "inclusive_percent": 80, "extra_self": 89, "percent": 75, "p50": 70, "errors": 65, "queue": 84, "errno": 62, "stop.ret": 55, "runnable": 58, "sleep": 57, "blocked": 56, "net": 55,
	"common_comm": 56, "comm": 61, "avg": 40, "p90": 35, "min": 30, "pid": 47, "common_pid": 30, "cpu": 48, "stop_ts": 20, "max_ts": 15,
	"stddev": 9, "p999": 8, "min_ts": 7,
}

const (
	usual = 50
	// ownFigure puts what a table alone measures above the median, but below count, total, p99 and max.
	ownFigure = 72
)

// isOwnFigure tells the columns that a table adds to its statistics, such as errors.
func isOwnFigure(sheet analysis.Sheet, c analysis.Column) bool {
	return hasStatistics(sheet) && c.Unit != analysis.Timestamp && !slices.Contains(readingOrder, statisticOf(c))
}

func hasStatistics(sheet analysis.Sheet) bool {
	return slices.ContainsFunc(sheet.Columns, func(c analysis.Column) bool { return c.Name == "stddev" })
}

// ofComparedProfiles ranks the columns by which two profiles are read. Their lengths differ, so shares say most.
var ofComparedProfiles = map[string]int{
	"self_change_points": 90, "self_percent": 85, "base_self_percent": 80, "inclusive_change_points": 75,
	"samples": 70, "base_samples": 65, "inclusive_percent": 60, "base_inclusive_percent": 55, "ipc": 50, "base_ipc": 45,
}

// Importance says which columns to keep when not all fit.
func Importance(sheet analysis.Sheet, column int) int {
	c := sheet.Columns[column]
	if c.Key {
		return 100
	}
	if slices.ContainsFunc(sheet.Columns, func(c analysis.Column) bool { return c.Name == "self_change_points" }) {
		return ofComparedProfiles[c.Name]
	}
	statistic := statisticOf(c)
	importance, known := importances[statistic]
	if !known {
		importance = usual
	}
	if isOwnFigure(sheet, c) {
		importance = max(importance, ownFigure)
	}
	if !slices.ContainsFunc(sheet.Columns, IsChange) {
		return importance
	}
	// A comparison has three columns for each statistic, so few of them fit.
	switch {
	case statistic == "count" && IsChange(c), importance < usual:
		return importance / 10
	case c.Name != statistic && !IsChange(c) && statistic != "count":
		return importance - 15
	}
	return importance
}

// readingOrder is how people like statistics laid out: from the least to the greatest.
var readingOrder = []string{"count", "total", "min", "avg", "p50", "p90", "p99", "p999", "max", "stddev"}

// Arrangement lists a sheet's columns as people are shown them: keys, figures, times, and then long texts.
func Arrangement(sheet analysis.Sheet) []int {
	isStatistics := hasStatistics(sheet) || slices.ContainsFunc(sheet.Columns, IsChange)
	place := func(column int) int {
		c := sheet.Columns[column]
		i := slices.Index(readingOrder, statisticOf(c))
		switch {
		case c.Key, column == 0 && c.Unit == analysis.Text:
			return -1
		case IsProse(c):
			return len(readingOrder) + 2
		case !isStatistics:
			return 0
		case c.Unit == analysis.Timestamp:
			return len(readingOrder) + 1
		case i < 0:
			return len(readingOrder)
		}
		return i
	}
	columns := make([]int, len(sheet.Columns))
	for i := range columns {
		columns[i] = i
	}
	slices.SortStableFunc(columns, func(x, y int) int { return place(x) - place(y) })
	return columns
}

// IsProse marks the columns that can be very long.
func IsProse(c analysis.Column) bool {
	return !c.Key && (c.Name == "info" || c.Name == "start.info" || c.Name == "stack" || c.Name == "behind")
}

func statisticOf(c analysis.Column) string {
	return strings.TrimSuffix(strings.TrimPrefix(c.Name, "base_"), "_change_percent")
}

// Sample yields up to so many rows of a sheet, spread evenly from the first to the last.
func Sample(sheet analysis.Sheet, most int) iter.Seq[int] {
	return func(yield func(int) bool) {
		count := int64(min(sheet.Rows, most))
		for i := int64(0); i < count && yield(int(i*int64(sheet.Rows-1)/max(count-1, 1))); i++ {
		}
	}
}
