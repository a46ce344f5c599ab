package analysis_test

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"tracetui/readers"
	. "tracetui/teval/analysis"
	"tracetui/teval/tracetest"
)

var ctx = context.Background()

func open(t *testing.T, path string) *Analyzer {
	t.Helper()
	trace, err := readers.Open(ctx, path, readers.Options{})
	check(t, err)
	return New(trace)
}

func scripted(t tracetest.T, script string) *Analyzer {
	t.Helper()
	return New(tracetest.Parse(t, script))
}

func check(t tracetest.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func equal[V any](t tracetest.T, what string, got, want V) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func run(t tracetest.T, a *Analyzer, q Query) *Result {
	t.Helper()
	r, err := a.Run(ctx, q)
	check(t, err)
	return r
}

func by(keys ...string) []string { return keys }

// cells returns some columns of each row, in the sheet's order.
func cells(t tracetest.T, sheet Sheet, columns ...string) [][]Cell {
	t.Helper()
	rows := make([][]Cell, sheet.Rows)
	for _, name := range columns {
		column, err := sheet.Index(name)
		check(t, err)
		for row := range rows {
			rows[row] = append(rows[row], sheet.At(row, column))
		}
	}
	return rows
}

func text(c Cell) string {
	if !c.Valid {
		return "-"
	}
	return cmp.Or(c.Text, strconv.FormatInt(c.Number, 10))
}

func line(row []Cell) string {
	var words []string
	for _, c := range row {
		words = append(words, text(c))
	}
	return strings.Join(words, " ")
}

// listed writes some columns as "a 1; b -", in the sheet's order.
func listed(t tracetest.T, sheet Sheet, columns string) string {
	t.Helper()
	var lines []string
	for _, row := range cells(t, sheet, strings.Fields(columns)...) {
		lines = append(lines, line(row))
	}
	return strings.Join(lines, "; ")
}

// sorted is listed, in the order of those columns.
func sorted(t tracetest.T, sheet Sheet, columns string) string {
	t.Helper()
	sheet, err := sheet.Sorted(strings.Fields(columns)...)
	check(t, err)
	return listed(t, sheet, columns)
}

// figure returns a number of a query's only row.
func figure(t tracetest.T, a *Analyzer, q Query, column string) int64 {
	t.Helper()
	rows := cells(t, run(t, a, q).Stats(), column)
	if len(rows) != 1 || !rows[0][0].Valid {
		t.Fatalf("%s of %+v is %v, not one number", column, q, rows)
	}
	return rows[0][0].Number
}

// A corner is a tiny trace, and the statistics that arithmetic gives for it.
type corner struct {
	name, script  string
	query         Query
	columns, want string
}

func runCorners(t *testing.T, corners []corner) {
	for _, c := range corners {
		t.Run(c.name, func(t *testing.T) {
			a := scripted(t, c.script)
			r := run(t, a, c.query)
			equal(t, c.columns, sorted(t, r.Stats(), c.columns), c.want)
			checkRowFilters(t, a, r)
			tracetest.Analyse(t, a.Trace())
		})
	}
}

// checkRowFilters checks that the filter of a row selects that row, whole, and no other.
func checkRowFilters(t tracetest.T, a *Analyzer, r *Result) {
	t.Helper()
	const most = 6
	for row := 0; row < r.Rows(); row += r.Rows()/most + 1 {
		q := r.Query
		if q.Filter != "" {
			return
		}
		q.Filter = r.RowFilter(row)
		if own := run(t, a, q); own.Rows() != 1 || own.Count() != len(r.Values(row)) {
			t.Fatalf("%s: %s selects %d instances in %d rows, not the row's %d", r.Table.Name, q.Filter, own.Count(), own.Rows(), len(r.Values(row)))
		}
	}
}
