package query

import (
	"context"

	"tracetui/internal/expr"
	"tracetui/internal/units"
	"tracetui/teval/sheet"
)

// RowTest compiles a test of a sheet's rows, in which the names are its columns. It is nil for an empty expression.
func RowTest(rows sheet.Sheet, expression string, clock units.Clock, start int64) (func(id int) bool, error) {
	return expr.Compile(expression, expr.Scope[int]{
		Resolve: func(name string) (expr.Operand[int], error) {
			column, err := rows.Index(name)
			if err != nil {
				return expr.Operand[int]{}, err
			}
			c := rows.Columns[column]
			return operandOf(c.Name, c.Unit, func(id int) sheet.Cell { return rows.Cell(id, column) }), nil
		},
		Clock: clock, Start: start,
	})
}

// RowTest is the function of that name, on the scope's clock.
func (s Scope) RowTest(rows sheet.Sheet, expression string) (func(id int) bool, error) {
	return RowTest(rows, expression, s.Clock(), s.Trace.Info().Start)
}

// passing returns the elements whose index plus an offset passes a test.
func passing[T any](all []T, offset int, test func(id int) bool) (kept []T) {
	for i, element := range all {
		if test(offset + i) {
			kept = append(kept, element)
		}
	}
	return kept
}

// keepRows drops the rows that fail Query.Having, and their instances with them, so that every view agrees.
func (r *Result) keepRows(ctx context.Context) error {
	if r.Query.Having == "" {
		return nil
	}
	test, err := r.RowTest(r.Stats(), r.Query.Having)
	if test == nil || err != nil {
		return err
	}
	if err := r.CheckEmptyBuckets(r.Query.Having); err != nil {
		return err
	}
	emptyBuckets := passing(r.emptyBuckets, len(r.rows), test)
	kept := part{to: r.list.Count}
	var rows []row
	var end int32
	renumbered := make([]int32, len(r.rows))
	for old := range r.rows {
		renumbered[old] = leftOut
		if !test(old) {
			continue
		}
		renumbered[old] = int32(len(rows))
		count := int32(r.count(old))
		end += count
		rows = append(rows, row{end: end})
		kept.rows = append(kept.rows, renumbered[old])
		kept.counts = append(kept.counts, count)
	}
	for index := range r.groupOf {
		if old := r.RowOf(index); old != leftOut {
			r.groupOf[index] = renumbered[old]
		}
	}
	r.rows, r.emptyBuckets = rows, emptyBuckets
	r.parts, r.partSize = []part{kept}, max(r.list.Count, 1)
	return r.takeFigures(ctx)
}

// Keep drops the rows that fail a test of the comparison's columns.
func (c *Comparison) Keep(having string) error {
	test, err := c.New.RowTest(c.Sheet(), having)
	if test != nil && err == nil {
		c.Rows = passing(c.Rows, 0, test)
	}
	return err
}
