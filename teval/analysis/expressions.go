package analysis

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"tracetui/internal/expr"
	"tracetui/teval/query"
)

// scope builds a query's table. Only a table of events is built for its value: any other has it computed afterwards.
func (a *Analyzer) scope(ctx context.Context, q Query) (Table, query.Scope, error) {
	built := q.inner()
	built.Value = ""
	table, err := a.source.Describe(built)
	if err != nil {
		return Table{}, query.Scope{}, err
	}
	if table.OfEvents {
		built.Value = q.Value
	}
	scope, err := a.source.Scope(ctx, built)
	scope.TraceName = q.TraceName
	return Table(table), scope, err
}

// inside returns the test of Query.Within, or nil if there is none.
func (a *Analyzer) inside(ctx context.Context, q Query) (func(*query.Instance) bool, error) {
	if q.Within == "" {
		return nil, nil
	}
	_, outer, err := a.scope(ctx, Query{Table: q.Within, TraceName: q.TraceName})
	if err != nil {
		return nil, err
	}
	test, err := outer.Containing(ctx, q.WithinIf)
	if err != nil {
		return nil, fmt.Errorf("within %s: %w", q.Within, err)
	}
	return test, nil
}

// FigureNames lists what an expression may read besides KeyNames: times, durations and sizes.
func (r *Result) FigureNames() []string { return r.inner.FigureNames() }

// TimeBuckets returns the column of Stats that holds buckets of time, and their width, which is 0 if there is none.
func (r *Result) TimeBuckets() (column int, width int64) { return r.inner.TimeBuckets() }

// IsEmpty reports whether a row is a bucket of time with no instance in it.
func (r *Result) IsEmpty(row int) bool { return r.inner.IsEmpty(row) }

// CheckKeys reports what is wrong with a list of keys that has commas between them, if anything.
func (r *Result) CheckKeys(list string) error {
	at := 0
	for _, key := range expr.Split(list) {
		at += strings.Index(list[at:], key)
		_, err := r.inner.Keys([]string{key})
		if fault, located := errors.AsType[*expr.Error](err); located {
			return &expr.Error{Offset: at + fault.Offset, Message: fault.Message}
		}
		if err != nil {
			return &expr.Error{Offset: at, Message: err.Error()}
		}
		at += len(key)
	}
	return nil
}

// CheckValue reports what is wrong with an expression for Query.Value, if anything.
func (r *Result) CheckValue(expression string) error {
	if strings.TrimSpace(expression) == "" {
		return nil
	}
	_, err := r.inner.ValueKey(expression)
	return err
}

// CheckHaving reports what is wrong with a test of a sheet's rows, if anything.
func (a *Analyzer) CheckHaving(rows Sheet, expression string) error {
	_, err := query.RowTest(rows.inner(), expression, a.source.Clock, a.Trace().Info().Start)
	return err
}
