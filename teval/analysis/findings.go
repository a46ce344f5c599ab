package analysis

import (
	"context"

	"tracetui/teval/analysis/internal/diagnose"
	"tracetui/teval/analysis/internal/query"
)

// A Finding is an instance that is worth a look.
type Finding struct {
	// Query selects the row that it is the worst of.
	Query    Query
	Instance Instance
	// Typical is the median of that row.
	Typical  int64
	Sentence string
}

// Findings picks the few instances in some tables that are most worth a look, and explains each.
func (a *Analyzer) Findings(ctx context.Context, summaries []Summary) ([]Finding, error) {
	if len(summaries) == 0 {
		return nil, nil
	}
	names := convertAll(summaries, func(s Summary) string { return s.Table.Name })
	found, err := a.diagnoser.Findings(ctx, names, (*query.Window)(summaries[0].window))
	return convertAll(found, findingOf), err
}

func findingOf(f diagnose.Finding) Finding {
	return Finding{Query: queryOf(f.Query), Instance: Instance(f.Instance), Typical: f.Typical, Sentence: f.Sentence}
}
