package export

import (
	"io"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/teval/query"
	"tracetui/ui/internal/view"
)

// Parquet should be written at no less than half the speed of CSV.
func BenchmarkRows(b *testing.B) {
	session, err := view.Open(b.Context(), view.Source{Path: corpus.Shipped("shop.dat")})
	if err != nil {
		b.Fatal(err)
	}
	for _, v := range []view.View{{Subject: view.Events}, {Subject: view.Table, Query: query.Query{Table: "syscalls"}, Show: view.Instances}} {
		report, err := session.Render(b.Context(), v)
		if err != nil {
			b.Fatal(err)
		}
		for _, format := range []Format{CSV, "parquet"} {
			b.Run(string(v.Subject)+"/"+string(format), func(b *testing.B) {
				for b.Loop() {
					if err := Write(b.Context(), io.Discard, report, Options{Format: format}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
