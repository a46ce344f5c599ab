package tracetest

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"tracetui/teval/account"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/teval/tables"

	gocmp "github.com/google/go-cmp/cmp"
)

// Query keeps tables of cases short.
type Query = query.Query

// Scripted is the source of the tables of a script, as Parse reads it.
func Scripted(t T, script string) *tables.Source {
	t.Helper()
	return tables.New(Parse(t, script))
}

// Must ends the test at an error.
func Must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Equal ends the test at a difference.
func Equal[V any](t T, what string, got, want V) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// Run answers a query that must have an answer.
func Run(t T, a *tables.Source, q Query) *query.Result {
	t.Helper()
	r, err := a.Run(context.Background(), q)
	Must(t, err)
	return r
}

// Cells returns some columns of each row, in the sheet's order.
func Cells(t T, s sheet.Sheet, columns ...string) [][]sheet.Cell {
	t.Helper()
	rows := make([][]sheet.Cell, s.Rows)
	for _, name := range columns {
		column, err := s.Index(name)
		Must(t, err)
		for row := range rows {
			rows[row] = append(rows[row], s.At(row, column))
		}
	}
	return rows
}

func cellText(c sheet.Cell) string {
	if !c.Valid {
		return "-"
	}
	return cmp.Or(c.Text, strconv.FormatInt(c.Number, 10))
}

// Line writes some cells as "a 1 -".
func Line(row []sheet.Cell) string {
	var words []string
	for _, c := range row {
		words = append(words, cellText(c))
	}
	return strings.Join(words, " ")
}

// Listed writes some columns as "a 1; b -", in the sheet's order.
func Listed(t T, s sheet.Sheet, columns string) string {
	t.Helper()
	var lines []string
	for _, row := range Cells(t, s, strings.Fields(columns)...) {
		lines = append(lines, Line(row))
	}
	return strings.Join(lines, "; ")
}

// Sorted is Listed, in the order of those columns.
func Sorted(t T, s sheet.Sheet, columns string) string {
	t.Helper()
	s, err := s.Sorted(context.Background(), strings.Fields(columns)...)
	Must(t, err)
	return Listed(t, s, columns)
}

// ExplainWorst is Explain for the longest instance of a query.
func ExplainWorst(t T, a *tables.Source, q Query) (*account.Explanation, *account.Path) {
	t.Helper()
	worst, found := Run(t, a, q).Rank(1)
	Equal(t, "an instance is selected", found, true)
	return Explain(t, a, worst)
}

// Number reads a figure of a reference.
func Number(t T, digits string) int64 {
	t.Helper()
	n, err := strconv.ParseInt(digits, 10, 64)
	Must(t, err)
	return n
}

// Near reports whether two figures are close.
func Near(got, want, within int64) bool { return got >= want-within && got <= want+within }
