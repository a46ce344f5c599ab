package analysis_test

import (
	"cmp"
	"os"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/readers"
	"tracetui/teval/analysis"
)

// BenchmarkTable builds each table from nothing, on the trace that $TRACETUI_BENCH names.
func BenchmarkTable(b *testing.B) {
	trace, err := readers.Open(b.Context(), cmp.Or(os.Getenv("TRACETUI_BENCH"), corpus.Shipped("shop.dat")), readers.Options{})
	if err != nil {
		b.Fatal(err)
	}
	for _, table := range analysis.New(trace).Tables() {
		if table.Lacks != "" {
			continue
		}
		b.Run(table.Name, func(b *testing.B) {
			for b.Loop() {
				if _, err := analysis.New(trace).Run(b.Context(), analysis.Query{Table: table.Name}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(trace.Len()), "ns/event")
		})
	}
}
