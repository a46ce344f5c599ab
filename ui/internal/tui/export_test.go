package tui

import (
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/ui/internal/export"
	"tracetui/ui/internal/view"
)

func TestExportOffersEveryFormat(t *testing.T) {
	d := start(t, shipped("shop.dat"), view.View{}, 80, 24).table("spans")
	t.Chdir(t.TempDir())
	contents := map[string]string{
		".txt": "spans: ", ".csv": "name,count", ".json": `{"name":"request"`, ".parquet": "PAR1", ".folded": "handle;query ", ".pprof": "\x1f\x8b",
		".trace.json": `"name":"request"`, ".svg": "<title>query: ", ".html": "<td>request</td>", ".dat": "tracing7",
	}
	if len(contents) != len(export.Names()) {
		t.Errorf("not all of %v are tried", export.Names())
	}
	for ending, want := range contents {
		d.keys("E").sees(ending).keys("ctrl+u", "a"+ending, "enter").sees("wrote")
		if !strings.Contains(string(corpus.Read(t, "a"+ending)), want) {
			t.Errorf("a%s lacks %q", ending, want)
		}
	}
}

func TestExportOffersNoStacksOfATableThatHasNone(t *testing.T) {
	start(t, shipped("shop.dat"), view.View{}, 80, 24).table("wakeup").keys("E").sees(".svg").lacks(".folded").lacks(".pprof")
}

func TestTheTimelineGoesToPerfettoWithEveryLane(t *testing.T) {
	d := start(t, shipped("shop.dat"), view.View{Subject: view.Timeline, Tasks: []string{"audio"}}, 80, 24)
	t.Chdir(t.TempDir())
	d.keys("E").lacks(".svg").keys("ctrl+u", "a.svg", "enter").sees("only the flame graph or the histogram")
	d.keys("ctrl+u", "a.trace.json", "enter").sees("wrote a.trace.json")
	if written := string(corpus.Read(t, "a.trace.json")); !strings.Contains(written, `"name":"hog"`) || !strings.Contains(written, `"name":"CPU 3"`) {
		t.Error("only the pinned thread was written")
	}
}

func TestTheFlameGraphShowsWhatChanged(t *testing.T) {
	source := shipped("shop-slower.dat")
	source.Baseline = corpus.Shipped("shop.dat")
	start(t, source, view.View{}, 100, 24).table("spans").keys("F").sees("against the baseline", "-request", " points")
}
