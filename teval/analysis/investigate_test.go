package analysis_test

import (
	"slices"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	. "tracetui/teval/analysis"
	"tracetui/teval/tracetest"
)

var audioWakeups = Query{Table: "wakeup", Filter: `comm == "audio"`}

func explainWorst(t *testing.T, a *Analyzer, q Query) (*Explanation, *Path) {
	t.Helper()
	worst, found := run(t, a, q).Rank(1)
	equal(t, "an instance is selected", found, true)
	return tracetest.Explain(t, a, worst)
}

func TestHogDelaysAudio(t *testing.T) {
	x, _ := explainWorst(t, open(t, corpus.Shipped("shop.dat")), audioWakeups)
	equal(t, "total", x.Total, 11_960_684)
	if top := x.Parts[0]; top.Longest.Cause != "hog" || top.Duration < x.Total*95/100 {
		t.Errorf("the largest part is %+v", top)
	}
	if !strings.HasPrefix(x.Sentence, "audio waited 12.0 ms for CPU 1; hog (RT 80) held it for") {
		t.Error(x.Sentence)
	}
	x, _ = explainWorst(t, open(t, corpus.Shipped("sched.data")), audioWakeups)
	equal(t, "total in sched.data", x.Total, 9_669_860)
	t.Run("newest", func(t *testing.T) {
		path := corpus.Path(t, "newest/shop.dat")
		x, _ := explainWorst(t, open(t, path), audioWakeups)
		_, row, _ := strings.Cut(string(corpus.Read(t, path+".wakeup.csv")), "\naudio,")
		equal(t, "total", x.Total, number(t, strings.Split(row, ",")[4]))
	})
}

func TestBackupDelaysARequest(t *testing.T) {
	x, path := explainWorst(t, open(t, corpus.Shipped("shop.dat")), Query{Table: "spans", Filter: `name == "request"`})
	equal(t, "total", x.Total, 61_279_902)
	var names []string
	for _, thread := range path.Threads {
		if names = append(names, thread.Name); thread.Name == "backup" && thread.Duration < x.Total*9/10 {
			t.Errorf("backup has %d ns of the path", thread.Duration)
		}
	}
	equal(t, "threads", names, []string{"client", "frontend", "database", "backup"})
}

func TestFindingsHoldBothIncidents(t *testing.T) {
	a := open(t, corpus.Shipped("shop.dat"))
	var summaries []Summary
	for _, table := range a.Tables() {
		if table.Lacks == "" {
			summary, err := a.Summarize(ctx, table.Name, nil)
			check(t, err)
			summaries = append(summaries, summary)
		}
	}
	findings, err := a.Findings(ctx, summaries)
	check(t, err)
	for value, culprit := range map[int64]string{11_960_684: "hog", 61_279_902: "backup"} {
		if !slices.ContainsFunc(findings, func(f Finding) bool { return f.Instance.Value == value && strings.Contains(f.Sentence, culprit) }) {
			t.Errorf("no finding of %d ns blames %s", value, culprit)
		}
	}
	for _, f := range findings {
		equal(t, "the worst of the finding's query", run(t, a, f.Query).Worst(0), f.Instance)
	}
}

func breaches(t *testing.T, now, base *Analyzer, q Query, limit string) (*Comparison, []string) {
	t.Helper()
	c, err := now.Compare(ctx, base, q)
	check(t, err)
	lines, err := c.Breaches(limit)
	check(t, err)
	return c, lines
}

func TestCompareSeesHogGrow(t *testing.T) {
	q, old := Query{Table: "runtime", Filter: `comm == "hog"`}, open(t, corpus.Shipped("shop.dat"))
	_, lines := breaches(t, old, old, q, "max=0%")
	equal(t, "a file against itself", lines, nil)
	c, lines := breaches(t, open(t, corpus.Path(t, "newest/shop.dat")), old, q, "max=25%")
	row := cells(t, c.Sheet(), "max", "base_max")[0]
	if !near(row[0].Number, 20e6, 5e5) || !near(row[1].Number, 12e6, 5e5) || len(lines) != 1 {
		t.Errorf("max and base_max are %s; breaches %q", line(row), lines)
	}
}

func TestCompareJoinsByName(t *testing.T) {
	base := scripted(t, "0 0 0 switch R 1 next_comm=a; 100 0 1 switch S 2 next_comm=gone; 110 0 2 switch S 0")
	now := scripted(t, "1000 0 0 switch R 7 next_comm=a; 1150 0 7 switch S 8 next_comm=new; 1170 0 8 switch S 0")
	c, lines := breaches(t, now, base, Query{Table: "runtime"}, "max=49%")
	equal(t, "rows", sorted(t, c.Sheet(), "comm count base_count max base_max max_change_percent"),
		"a 1 1 150 100 50000000; gone 0 1 - 10 -; new 1 0 20 - -")
	equal(t, "breaches", lines, []string{"a: max went from 100 ns to 150 ns (+50.0%), above the limit of 49%"})
	c, lines = breaches(t, now, base, Query{Table: "runtime", Window: &Window{From: 1100, To: 1200}}, "max=50%")
	equal(t, "rows in a window", sorted(t, c.Sheet(), "comm"), "gone; new")
	equal(t, "breaches", lines, nil)
	for _, limit := range []string{"max", "max=5", "mux=5%", "comm=5%", "max_ts=5%", "max=NaN%"} {
		if _, err := c.Breaches(limit); err == nil {
			t.Errorf("the limit %q is accepted", limit)
		}
	}
	if _, err := now.Compare(ctx, scripted(t, "ticks; 0 0 0 switch R 1"), Query{Table: "runtime"}); err == nil {
		t.Error("nanoseconds were compared with ticks")
	}
}
