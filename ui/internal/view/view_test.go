package view

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/corpus"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

func cells(t *testing.T, source Source, v View) (rows [][]sheet.Cell) {
	t.Helper()
	session, err := Open(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	r, err := session.Render(t.Context(), v)
	if err != nil {
		t.Fatal(err)
	}
	rows = make([][]sheet.Cell, r.Sheet.Rows)
	for row := range rows {
		for column := range r.Sheet.Columns {
			rows[row] = append(rows[row], r.Sheet.At(row, column))
		}
	}
	return rows
}

func TestLoadingOnlyWhatIsNeededChangesNothing(t *testing.T) {
	for _, name := range []string{"shop.dat", "lost.dat", "instances.dat", "sched.data", "zstd.data"} {
		for _, table := range []string{"wakeup", "preempt", "runtime", "off-cpu"} {
			v := View{Subject: Table, Query: query.Query{Table: table, By: []string{"comm", "pid", "cpu", "prio"}}}
			whole := Source{Path: corpus.Shipped(name)}
			part := whole
			part.Options.Needed = v.Needs()
			if part.Options.Needed == nil {
				t.Fatalf("%s needs every event", table)
			}
			if diff := cmp.Diff(cells(t, whole, v), cells(t, part, v)); diff != "" {
				t.Errorf("%s of %s (-whole +part):\n%s", table, name, diff)
			}
		}
	}
	if v := (View{Subject: Table, Query: query.Query{Table: "wakeup", By: []string{"waker"}}}); v.Needs() != nil {
		t.Error("a waker may be an interrupt, whose events are then needed")
	}
}

func TestAProfilesHistogramCountsEachSampleOnce(t *testing.T) {
	source := Source{Path: corpus.Shipped("zstd.data")}
	samples := cells(t, source, View{Subject: Table, Query: query.Query{Table: "counts", Event: "cpu-clock"}})[0][1].Number
	var counted int64
	for _, bucket := range cells(t, source, View{Subject: Table, Show: Histogram, Query: query.Query{Table: "profile"}}) {
		counted += bucket[2].Number
	}
	if counted != samples {
		t.Errorf("the buckets hold %d of %d samples", counted, samples)
	}
}
