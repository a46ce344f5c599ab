package tables_test

import (
	"fmt"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/teval/query"
	"tracetui/teval/tables"
	. "tracetui/teval/tracetest"
)

// spansOf makes a trace of spans, each written as NAME=NANOSECONDS.
func spansOf(t *testing.T, spans string) *tables.Source {
	var script string
	for i, span := range strings.Fields(spans) {
		name, took, _ := strings.Cut(span, "=")
		start := int64(i) * 100_000
		script += fmt.Sprintf("%d 0 1 print buf=B|1|%s; %d 0 1 print buf=E\n", start, name, start+Number(t, took))
	}
	return Scripted(t, script)
}

func compareSpans(t *testing.T) *query.Comparison {
	base := spansOf(t, "rare=10 busy=1000 busy=1000 busy=1000 better=9000 same=5")
	now := spansOf(t, "rare=50 busy=3000 busy=3000 busy=3000 better=1000 same=5 fresh=7000")
	c, err := now.Compare(ctx, base, Query{Table: "spans"})
	Must(t, err)
	return c
}

func TestLimits(t *testing.T) {
	c := compareSpans(t)
	for limits, want := range map[string]string{
		"max=20%":             "rare busy",
		"max=20%,min-count=3": "busy",
		"max=1us":             "busy",
		"max=250%+30ns":       "rare",
		"max=250%+1us":        "",
		"total=6500ns":        "fresh",
		"count=0":             "fresh",
	} {
		breaches, err := c.Breaches(limits)
		Must(t, err)
		var names []string
		for _, breach := range breaches {
			name, _, _ := strings.Cut(breach, ":")
			names = append(names, name)
		}
		Equal(t, limits, strings.Join(names, " "), want)
	}
	for _, wrong := range []string{"max=20", "max=5pp", "max", "min-count=3", "max=1%,min-count=x", "name=1%"} {
		_, err := c.Breaches(wrong)
		Equal(t, wrong+" is refused", err != nil, true)
	}
}

func TestAnImprovementSortsAsHighAsARegression(t *testing.T) {
	sheet, err := compareSpans(t).Sheet().Sorted(ctx)
	Must(t, err)
	Equal(t, "the order", Listed(t, sheet, "name change_factor"), "better 9000000; rare 5000000; busy 3000000; same 1000000; fresh -")
}

func TestEventsThatNeverFiredNeedNoRecordingAgain(t *testing.T) {
	a := open(t, corpus.Path(t, "faults/tall.dat"))
	_, err := a.Run(ctx, Query{Table: "locks"})
	Equal(t, "locks", fmt.Sprint(err), "locks is empty: its events, contention_begin and _end, were enabled and never fired")
	_, err = open(t, corpus.Shipped("shop.dat")).Run(ctx, Query{Table: "locks"})
	Equal(t, "where they were not enabled", strings.Contains(fmt.Sprint(err), "record with"), true)
}
