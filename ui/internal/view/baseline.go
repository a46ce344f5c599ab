package view

import (
	"context"
	"errors"
	"os"
	"slices"

	"tracetui/model"
	"tracetui/readers"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/teval/tables"
)

// BaselineSummary sums up the baseline's table, or returns nil if it has none that can be compared.
// Unless it lacks the table, the note then says why.
func (s *Session) BaselineSummary(ctx context.Context, table string, window *query.Window) (_ *query.Summary, note string) {
	if s.Baseline == nil {
		return nil, ""
	}
	switch summary, err := s.Baseline.SummarizeLike(ctx, s.Walker.Source, table, window); {
	case errors.Is(err, tables.ErrUnsupported):
		return nil, ""
	case err != nil:
		return nil, err.Error()
	default:
		return &summary, ""
	}
}

// checkBaseline says why the baseline's times cannot be compared with the trace's, if there is one and they cannot.
func (s *Session) checkBaseline() error {
	if s.Baseline == nil {
		return nil
	}
	return query.BasisOf(s.Trace).Check(query.BasisOf(s.Baseline.Trace))
}

func (s *Session) addBaseline(ctx context.Context, r *Report, shown []query.Table) error {
	var base []*query.Summary
	for _, table := range shown {
		summary, note := s.BaselineSummary(ctx, table.Name, r.View.Query.Window)
		if base = append(base, summary); note != "" && !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
	r.Sheet = WithBaseline(r.Sheet, SummarySheet(shown, base))
	return ctx.Err()
}

// WithBaseline adds to a trace's SummarySheet the count, p99 and max of a baseline's, and then the change in each.
func WithBaseline(rows, base sheet.Sheet) sheet.Sheet {
	var figures, changes []sheet.Vector
	for _, name := range []string{"count", "p99", "max"} {
		column, _ := base.Index(name)
		before := func(id int) sheet.Cell { return base.Cell(id, column) }
		figures = append(figures, sheet.Cells("base_"+name, base.Columns[column].Unit, before))
		changes = append(changes, sheet.Cells(name+"_change_percent", sheet.Percent, func(id int) sheet.Cell { return change(rows.Cell(id, column), before(id)) }))
	}
	return rows.With(figures...).With(changes...)
}

func change(now, before sheet.Cell) sheet.Cell {
	if !now.Valid || !before.Valid {
		return sheet.Cell{}
	}
	return sheet.PercentCell(now.Number-before.Number, before.Number)
}

// openBaseline lets the trace's kallsyms name the baseline's kernel too, if both are perf's recordings of one
// kernel: those say where it lay. Any other baseline is of another boot, whose symbols are elsewhere.
func openBaseline(ctx context.Context, path string, options readers.Options, trace model.Info) (*model.Trace, error) {
	const perf = "perf.data"
	if options.Kallsyms != "" && trace.Format == perf && trace.Kernel != "" && isRegular(path) {
		baseline, err := readers.Open(ctx, path, options)
		if err != nil || baseline.Info().Format == perf && baseline.Info().Kernel == trace.Kernel {
			return baseline, err
		}
	}
	options.Kallsyms = ""
	return readers.Open(ctx, path, options)
}

// isRegular reports whether a file can be read twice.
func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
