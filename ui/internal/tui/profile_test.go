package tui

import (
	"path/filepath"
	"strings"
	"testing"

	"tracetui/teval/query"
	"tracetui/ui/internal/view"
)

// chain is a profile whose stacks are known from its source, testdata/chain/chain.c.
func chain(t *testing.T) *driver {
	source := shipped("chain/amd64-static.data.zst")
	source.Options.SymFS = filepath.Dir(source.Path)
	return start(t, source, view.View{}, 100, 30).table("profile")
}

func TestAFunctionLeadsToItsCallersAndCallees(t *testing.T) {
	d := chain(t).row("spin").keys("enter").sees("caller sized", "caller handler", "caller deep", "▸ self spin", "callee tiny")
	d.row("sized").keys("enter").sees("caller outer", "callee spin").lacks("handler")
	d.keys("g", "F").sees("callers of sized", "outer", "run")
	again := startOn(t, d.session, d.top().view(), 100, 30).sees("callers of sized")
	if line := strings.Join(d.session.Command(again.top().view()), " "); !strings.Contains(line, "--show flame --focus sized --callers") {
		t.Errorf("the command is %s", line)
	}
}

func TestInlinedFunctionsAndSource(t *testing.T) {
	d := chain(t).lacks("churn").keys("i").row("churn").sees("▸ churn")
	d.keys("s").sees("chain.c", "static inline void churn(int i) { sink = tiny(i); }")
	if line := d.line("▸ "); !strings.Contains(line, "void churn") || !strings.Contains(line, "%") {
		t.Errorf("the cursor is on %s", line)
	}
}

func TestAPhaseOfAProfileIsChosenOnTheTimeline(t *testing.T) {
	d := chain(t).keys(">").sees("handler", "deep").keys("t").lacks("nothing to draw")
	// The program calls outer, then the handler and then deep, each for about a third of its time.
	d.keys("g", "[", strings.Repeat("l", 12), "]", "esc").sees("outer").lacks("handler")
}

func TestTheProfileInsideARowsInstances(t *testing.T) {
	source := shipped("chain/amd64-static.data.zst")
	source.Options.SymFS = filepath.Dir(source.Path)
	periods := query.Query{Pair: &query.Pair{Start: "cpu-clock", Stop: "cpu-clock"}}
	d := start(t, source, view.View{Subject: view.Table, Query: periods}, 100, 30).keys("P").sees("fall inside", "spin")
	d.keys("P").sees("at or above p99").keys("P").row("spin").keys("enter").sees("caller sized")
}
