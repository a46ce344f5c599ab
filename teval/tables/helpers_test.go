package tables_test

import (
	"context"
	"testing"

	"tracetui/readers"
	"tracetui/teval/query"
	"tracetui/teval/tables"
	. "tracetui/teval/tracetest"
)

var ctx = context.Background()

func by(keys ...string) []string { return keys }

// figure returns a number of a query's only row.
func figure(t T, a *tables.Source, q Query, column string) int64 {
	t.Helper()
	rows := Cells(t, Run(t, a, q).Stats(), column)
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
			a := Scripted(t, c.script)
			r := Run(t, a, c.query)
			Equal(t, c.columns, Sorted(t, r.Stats(), c.columns), c.want)
			checkRowFilters(t, a, r)
			Analyse(t, a.Trace)
		})
	}
}

// checkRowFilters checks that the filter of a row selects that row, whole, and no other.
func checkRowFilters(t T, a *tables.Source, r *query.Result) {
	t.Helper()
	const most = 6
	for row := 0; row < r.Rows(); row += r.Rows()/most + 1 {
		q := r.Query
		if q.Filter != "" {
			return
		}
		q.Filter = r.RowFilter(row)
		if own := Run(t, a, q); own.Rows() != 1 || own.Count() != len(r.Values(row)) {
			t.Fatalf("%s: %s selects %d instances in %d rows, not the row's %d", r.Table.Name, q.Filter, own.Count(), own.Rows(), len(r.Values(row)))
		}
	}
}

func open(t *testing.T, path string) *tables.Source {
	t.Helper()
	trace, err := readers.Open(ctx, path, readers.Options{})
	Must(t, err)
	return tables.New(trace)
}

var spans = Query{Table: "spans"}
