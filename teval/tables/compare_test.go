package tables_test

import (
	"testing"

	"tracetui/internal/corpus"
	"tracetui/teval/query"
	"tracetui/teval/tables"
	. "tracetui/teval/tracetest"
)

func breaches(t *testing.T, now, base *tables.Source, q Query, limit string) (*query.Comparison, []string) {
	t.Helper()
	c, err := now.Compare(ctx, base, q)
	Must(t, err)
	lines, err := c.Breaches(limit)
	Must(t, err)
	return c, lines
}

func TestCompareSeesHogGrow(t *testing.T) {
	q, old := Query{Table: "runtime", Filter: `comm == "hog"`}, open(t, corpus.Shipped("shop.dat"))
	_, lines := breaches(t, old, old, q, "max=0%")
	Equal(t, "a file against itself", lines, nil)
	c, lines := breaches(t, open(t, corpus.Path(t, "newest/shop.dat")), old, q, "max=25%")
	row := Cells(t, c.Sheet(), "max", "base_max")[0]
	if !Near(row[0].Number, 20e6, 5e5) || !Near(row[1].Number, 12e6, 5e5) || len(lines) != 1 {
		t.Errorf("max and base_max are %s; breaches %q", Line(row), lines)
	}
}

func TestCompareJoinsByName(t *testing.T) {
	base := Scripted(t, "0 0 0 switch R 1 next_comm=a; 100 0 1 switch S 2 next_comm=gone; 110 0 2 switch S 0")
	now := Scripted(t, "1000 0 0 switch R 7 next_comm=a; 1150 0 7 switch S 8 next_comm=new; 1170 0 8 switch S 0")
	c, lines := breaches(t, now, base, Query{Table: "runtime"}, "max=49%")
	Equal(t, "rows", Sorted(t, c.Sheet(), "comm count base_count max base_max max_change_percent"),
		"a 1 1 150 100 50000000; gone 0 1 - 10 -; new 1 0 20 - -")
	Equal(t, "breaches", lines, []string{"a: max went from 100 ns to 150 ns (+50.0%), above the limit of 49%"})
	c, lines = breaches(t, now, base, Query{Table: "runtime", Window: &query.Window{From: 1100, To: 1200}}, "max=50%")
	Equal(t, "rows in a window", Sorted(t, c.Sheet(), "comm"), "gone; new")
	Equal(t, "breaches", lines, nil)
	for _, limit := range []string{"max", "max=5", "mux=5%", "comm=5%", "max_ts=5%", "max=NaN%"} {
		if _, err := c.Breaches(limit); err == nil {
			t.Errorf("the limit %q is accepted", limit)
		}
	}
	if _, err := now.Compare(ctx, Scripted(t, "ticks; 0 0 0 switch R 1"), Query{Table: "runtime"}); err == nil {
		t.Error("nanoseconds were compared with ticks")
	}
}
