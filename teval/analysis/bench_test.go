package analysis_test

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/model"
	"tracetui/readers"
	"tracetui/teval/findings"
	"tracetui/teval/query"
	"tracetui/teval/tables"
	. "tracetui/teval/tracetest"
)

// openBench opens the trace that $TRACETUI_BENCH names.
func openBench(b *testing.B) *model.Trace {
	trace, err := readers.Open(b.Context(), cmp.Or(os.Getenv("TRACETUI_BENCH"), corpus.Shipped("shop.dat")), readers.Options{})
	Must(b, err)
	return trace
}

// BenchmarkOverview does all that the first screen takes: it loads the trace, sums up every table, and picks the findings.
func BenchmarkOverview(b *testing.B) {
	events := 0
	for b.Loop() {
		a := tables.New(openBench(b))
		_, err := a.Survey(b.Context(), nil, nil, Walker(a).Needs()...)
		Must(b, err)
		_, err = findings.Find(b.Context(), Walker(a), findings.Options{Window: query.Always})
		Must(b, err)
		events += a.Trace.Len()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(events), "ns/event")
}

// BenchmarkRegroup gives each table new keys and sorts its rows, as the explorer does once the table is built.
func BenchmarkRegroup(b *testing.B) {
	a := tables.New(openBench(b))
	summaries, err := a.Survey(b.Context(), nil, nil, Walker(a).Needs()...)
	Must(b, err)
	for _, s := range summaries {
		for _, keys := range [][]string{nil, {"cpu", "comm"}} {
			b.Run(s.Table.Name+"/"+cmp.Or(strings.Join(keys, ","), "own"), func(b *testing.B) {
				for b.Loop() {
					r, err := a.Run(b.Context(), query.Query{Table: s.Table.Name, By: keys})
					Must(b, err)
					_, err = r.Stats().Sorted(b.Context())
					Must(b, err)
				}
			})
		}
	}
}

// BenchmarkTable builds each table from nothing.
func BenchmarkTable(b *testing.B) {
	trace := openBench(b)
	for _, table := range tables.New(trace).Tables() {
		if table.Lacks != "" {
			continue
		}
		b.Run(table.Name, func(b *testing.B) {
			for b.Loop() {
				if _, err := tables.New(trace).Run(b.Context(), query.Query{Table: table.Name}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(trace.Len()), "ns/event")
		})
	}
}

// BenchmarkFindings is what findings add to the overview, whose survey has built the indexes that they read.
func BenchmarkFindings(b *testing.B) {
	a := tables.New(openBench(b))
	_, err := a.Survey(b.Context(), nil, nil, Walker(a).Needs()...)
	Must(b, err)
	b.ReportAllocs()
	for b.Loop() {
		_, err = findings.Find(b.Context(), Walker(a), findings.Options{Window: query.Always})
		Must(b, err)
	}
}
