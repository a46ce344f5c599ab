package view

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"tracetui/internal/units"
	"tracetui/teval/sheet"
	"tracetui/ui/internal/text"
)

// Exact appends a number as scripts get it: whole nanoseconds, with nothing between the digits.
func Exact(dst []byte, unit sheet.Unit, n int64) []byte {
	switch unit.Kind() {
	case sheet.Unsigned:
		return strconv.AppendUint(dst, uint64(n), 10)
	case sheet.Address:
		return strconv.AppendUint(append(dst, "0x"...), uint64(n), 16)
	case sheet.Decimal:
		return strconv.AppendFloat(dst, unit.Rounded(n), 'f', -1, 64)
	case sheet.Percent:
		return strconv.AppendFloat(dst, float64(n)/1e6, 'f', 2, 64)
	}
	return strconv.AppendInt(dst, unit.Whole(n), 10)
}

// AppendCell appends a cell as people read it, safe for a terminal, and returns its width there.
func AppendCell(dst []byte, clock units.Clock, column *sheet.Column, cell sheet.Cell) (_ []byte, width int) {
	switch {
	case !cell.Valid:
		return dst, 0
	case column.Unit.Kind() == sheet.Duration, column.Unit == sheet.Period:
		duration := clock.Duration(column.Unit.Whole(cell.Number))
		return append(dst, duration...), utf8.RuneCountInString(duration)
	case column.Unit != sheet.Text:
		longer := appendNumber(dst, clock, column, cell.Number)
		return longer, len(longer) - len(dst)
	}
	if text.IsPlain(cell.Text) {
		return append(dst, cell.Text...), len(cell.Text)
	}
	safe := text.Safe(cell.Text)
	return append(dst, safe...), text.Width(safe)
}

func appendNumber(dst []byte, clock units.Clock, column *sheet.Column, n int64) []byte {
	switch column.Unit {
	case sheet.Count:
		return append(dst, units.Count(n)...)
	case sheet.Bytes:
		return append(dst, units.Bytes(n)...)
	case sheet.Timestamp:
		return clock.AppendTime(dst, n)
	case sheet.Percent:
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
func CellText(clock units.Clock, column sheet.Column, cell sheet.Cell) string {
	written, _ := AppendCell(nil, clock, &column, cell)
	return string(written)
}

// Searched returns what finding looks at in a cell: a text or an id, but not a quantity.
func Searched(unit sheet.Unit, cell sheet.Cell) (words string, searched bool) {
	if unit > sheet.Address || !cell.Valid {
		return "", false
	}
	if unit == sheet.Text {
		return cell.Text, true
	}
	return string(Exact(nil, unit, cell.Number)), true
}

// IsChange reports whether a column compares a statistic with the baseline's.
func IsChange(c sheet.Column) bool {
	return strings.HasSuffix(c.Name, "_change_percent") || strings.HasSuffix(c.Name, "_change_points")
}

// Title is a column's name for people.
func Title(c sheet.Column) string {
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
func isOwnFigure(rows sheet.Sheet, c sheet.Column) bool {
	return hasStatistics(rows) && c.Unit != sheet.Timestamp && !slices.Contains(readingOrder, statisticOf(c))
}

func hasStatistics(rows sheet.Sheet) bool {
	return slices.ContainsFunc(rows.Columns, func(c sheet.Column) bool { return c.Name == "stddev" })
}

// ofComparedProfiles ranks the columns by which two profiles are read. Their lengths differ, so shares say most.
var ofComparedProfiles = map[string]int{
	"self_change_points": 90, "self_percent": 85, "base_self_percent": 80, "inclusive_change_points": 75,
	"samples": 70, "base_samples": 65, "inclusive_percent": 60, "base_inclusive_percent": 55, "ipc": 50, "base_ipc": 45,
}

// Importance says which columns to keep when not all fit.
func Importance(rows sheet.Sheet, column int) int {
	c := rows.Columns[column]
	if c.Key {
		return 100
	}
	if slices.ContainsFunc(rows.Columns, func(c sheet.Column) bool { return c.Name == "self_change_points" }) {
		return ofComparedProfiles[c.Name]
	}
	statistic := statisticOf(c)
	importance, known := importances[statistic]
	if !known {
		importance = usual
	}
	if isOwnFigure(rows, c) {
		importance = max(importance, ownFigure)
	}
	if !slices.ContainsFunc(rows.Columns, IsChange) {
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
func Arrangement(rows sheet.Sheet) []int {
	isStatistics := hasStatistics(rows) || slices.ContainsFunc(rows.Columns, IsChange)
	place := func(column int) int {
		c := rows.Columns[column]
		i := slices.Index(readingOrder, statisticOf(c))
		switch {
		case c.Key, column == 0 && c.Unit == sheet.Text:
			return -1
		case IsProse(c):
			return len(readingOrder) + 2
		case !isStatistics:
			return 0
		case c.Unit == sheet.Timestamp:
			return len(readingOrder) + 1
		case i < 0:
			return len(readingOrder)
		}
		return i
	}
	columns := make([]int, len(rows.Columns))
	for i := range columns {
		columns[i] = i
	}
	slices.SortStableFunc(columns, func(x, y int) int { return place(x) - place(y) })
	return columns
}

// IsProse marks the columns that can be very long.
func IsProse(c sheet.Column) bool {
	return !c.Key && (c.Name == "info" || c.Name == "start.info" || c.Name == "stack" || c.Name == "behind")
}

func statisticOf(c sheet.Column) string {
	return strings.TrimSuffix(strings.TrimPrefix(c.Name, "base_"), "_change_percent")
}

// Sample yields up to so many rows of a sheet, spread evenly from the first to the last.
func Sample(rows sheet.Sheet, most int) iter.Seq[int] {
	return func(yield func(int) bool) {
		count := int64(min(rows.Rows, most))
		for i := int64(0); i < count && yield(int(i*int64(rows.Rows-1)/max(count-1, 1))); i++ {
		}
	}
}
