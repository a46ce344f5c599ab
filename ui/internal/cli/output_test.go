package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"

	"tracetui/internal/corpus"
	"tracetui/readers"
	"tracetui/teval"
	"tracetui/teval/query"
	"tracetui/ui/internal/export"
	"tracetui/ui/internal/view"
)

func TestOutputFileTakesItsFormatFromItsName(t *testing.T) {
	for name, format := range map[string]string{"a.csv": "csv", "a.JSON": "json", "a.folded": "folded", "a": "text"} {
		path := file(t, name, []byte("older"))
		if printed := output(t, "table", flow, "functions", "-o", path); printed != "" || string(corpus.Read(t, path)) != output(t, "table", flow, "functions", "--format", format) {
			t.Errorf("%s is not %s, or %q was printed", name, format, printed)
		}
	}
}

func TestAFailedCommandLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	run("table", perfData, "wakeup", "--by", "nope", "-o", filepath.Join(dir, "a.csv")).refused(t, exitUsage, "nope")
	run("info", perfData, "-o", filepath.Join(dir, "missing", "a")).refused(t, exitFailure, "cannot write")
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestCSVGuardsAgainstFormulas(t *testing.T) {
	for _, name := range []string{"=1+1", "+1", "-1", "@SUM(A1)", "\t=1"} {
		path := file(t, "a", oneRun("cat", 5, name))
		_, rows := csvOf(t, "table", path, "spans")
		if objects := jsonOf[[]struct{ Name string }](t, "table", path, "spans"); rows[0][0] != "'"+name || objects[0].Name != name {
			t.Errorf("%q is %q in CSV and %q in JSON", name, rows[0][0], objects[0].Name)
		}
	}
}

func TestStacksAsFoldedTextAndPprof(t *testing.T) {
	path := file(t, "a", []byte(`# tracer: nop
cat-7 [000] 1.000000: tracing_mark_write: B|7|outer
cat-7 [000] 1.000010: tracing_mark_write: B|7|in;ner
cat-7 [000] 1.000040: tracing_mark_write: E|7
cat-7 [000] 1.000100: tracing_mark_write: E|7
`))
	if got := output(t, "table", path, "spans", "--format", "folded"); got != "outer 70000\nouter;in:ner 30000\n" {
		t.Errorf("folded: %q", got)
	}
	p, err := profile.Parse(bytes.NewBufferString(output(t, "table", path, "spans", "--format", "pprof")))
	must(t, err)
	got := map[string]int64{}
	for _, sample := range p.Sample {
		var frames []string
		for _, location := range sample.Location {
			frames = append(frames, location.Line[0].Function.Name)
		}
		got[strings.Join(frames, " from ")] = sample.Value[1]
	}
	if diff := cmp.Diff(map[string]int64{"outer": 70000, "in;ner from outer": 30000}, got); diff != "" || p.SampleType[1].Unit != "nanoseconds" {
		t.Errorf("pprof, in %s: %s", p.SampleType[1].Unit, diff)
	}
}

func TestAViewsCommandLineGivesThatView(t *testing.T) {
	if testing.Short() {
		t.Skip("it loads a trace for every view")
	}
	window := &query.Window{From: 59_800_000_001, To: 59_950_000_000}
	pair := &query.Pair{Start: "sched_waking", Stop: "sched_switch", Keys: []string{"pid=next_pid"}, StartIf: "prio < 120", StopIf: "cpu != 0", Policy: teval.First, Thread: "pid"}
	table := func(show view.Show, q query.Query) view.View {
		return view.View{Subject: view.Table, Show: show, Query: q}
	}
	wakeup := query.Query{Table: "wakeup"}
	for source, views := range map[*view.Source][]view.View{
		{Path: shop}: {
			{Query: query.Query{Window: window}},
			{Subject: view.Info},
			{Subject: view.Events, Query: query.Query{Filter: `comm ~ "a*" && cpu == 1`, Window: window}, Fields: []string{"prio", "pid"}, Limit: 40},
			{Subject: view.Table, Query: query.Query{Table: "wakeup", By: []string{"waker", "cpu"}}, Sort: []string{"-max", "waker"}, Limit: 3},
			{Subject: view.Table, Query: wakeup, Show: view.Explain, Rank: 2},
			{Subject: view.Table, Query: wakeup, Show: view.Explain, Tail: true},
			{Subject: view.Table, Query: wakeup, Show: view.Histogram, Linear: true, Resolution: 7},
			table(view.Instances, query.Query{Table: "syscalls", Unpaired: true}),
			table(view.Flame, query.Query{Table: "spans"}),
			table(view.Path, query.Query{Table: "spans", Filter: `name == "order"`}),
			table(view.Stats, query.Query{Table: "counts", Event: "sys_exit", If: "id == 0", Value: "ret"}),
			table(view.Stats, query.Query{Pair: pair, By: []string{"none"}}),
			{Subject: view.Timeline, Tasks: []string{"audio", "195"}, CPUs: []int{0, 1}, Query: query.Query{Window: window}, At: &window.To},
			{Subject: view.Timeline, Tasks: []string{"audio"}, Show: view.Explain, Query: query.Query{Window: window}},
		},
		{Path: tsc}:                      {table(view.Stats, query.Query{Table: "runtime", Window: &query.Window{From: 84_241_481_989, To: 84_387_169_037}})},
		{Path: perfData, Baseline: lost}: {{}, table(view.Stats, wakeup)},
		{Path: lost, Options: readers.Options{From: "+10ms", To: "83.2", Events: []string{"sys_enter", "sys_exit"}, Arch: "arm64"}}: {
			table(view.Stats, query.Query{Table: "syscalls"}),
		},
	} {
		session, err := view.Open(t.Context(), *source)
		must(t, err)
		for _, v := range views {
			report, err := session.Render(t.Context(), v)
			must(t, err)
			var want strings.Builder
			must(t, export.Write(t.Context(), &want, report, export.Options{Format: export.Text}))
			if args := session.Arguments(v); output(t, args...) != want.String() || report.Sheet.Rows == 0 {
				t.Errorf("%q does not give its view's %d rows", args, report.Sheet.Rows)
			}
		}
	}
}
