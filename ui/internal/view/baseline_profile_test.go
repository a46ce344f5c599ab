package view

import (
	"testing"

	"tracetui/internal/corpus"
	"tracetui/readers"
	"tracetui/teval/query"
)

// v1.data.report.txt has 69 samples in handle_softirqs.
func TestKallsymsNamesTheBaselineToo(t *testing.T) {
	s, err := Open(t.Context(), Source{
		Path: corpus.Path(t, "profiles/v2.data"), Baseline: corpus.Path(t, "profiles/v1.data"),
		Options: readers.Options{Kallsyms: corpus.Path(t, "profiles/kallsyms.zst")},
	})
	if err != nil {
		t.Fatal(err)
	}
	r, err := s.Render(t.Context(), View{Subject: Table, Query: query.Query{Table: "profile", Filter: `symbol == "handle_softirqs"`}})
	if err != nil {
		t.Fatal(err)
	}
	if column, _ := r.Sheet.Index("base_samples"); r.Sheet.At(0, column).Number != 69 {
		t.Errorf("the baseline has %+v samples there", r.Sheet.At(0, column))
	}
}
