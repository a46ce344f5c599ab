package view

import (
	"context"
	"os"
	"slices"

	"tracetui/model"
	"tracetui/readers"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/teval/tables"
)

// BaselineSummary sums up the baseline's table, or returns nil if it has none that can be compared.
// As in a table's comparison, a window is taken to be as far into the baseline as it is into the trace.
func (s *Session) BaselineSummary(ctx context.Context, table string, window *query.Window) *query.Summary {
	if s.Baseline == nil || s.Baseline.Clock != s.Clock {
		return nil
	}
	summary, err := s.Baseline.Summarize(ctx, table, window.Shifted(s.Trace, s.Baseline.Trace))
	if err != nil {
		return nil
	}
	return &summary
}

func (s *Session) addBaseline(ctx context.Context, r *Report, shown []query.Table) error {
	if s.Baseline.Clock != s.Clock {
		r.Notes = append(r.Notes, tables.ErrClocksDiffer.Error())
	}
	var base []*query.Summary
	for _, table := range shown {
		base = append(base, s.BaselineSummary(ctx, table.Name, r.View.Query.Window))
	}
	r.Sheet = WithBaseline(r.Sheet, SummarySheet(shown, base))
	return ctx.Err()
}

// WithBaseline adds to a trace's SummarySheet the count, p99 and max of a baseline's, and then the change in each.
func WithBaseline(rows, base sheet.Sheet) sheet.Sheet {
	const firstFigure, figures = 2, 3
	own, width := rows.Cell, len(rows.Columns)
	rows.Columns = slices.Clone(rows.Columns)
	for _, c := range base.Columns[firstFigure:][:figures] {
		rows.Columns = append(rows.Columns, sheet.Column{Name: "base_" + c.Name, Unit: c.Unit})
	}
	for _, c := range base.Columns[firstFigure:][:figures] {
		rows.Columns = append(rows.Columns, sheet.Column{Name: c.Name + "_change_percent", Unit: sheet.Percent})
	}
	rows.Cell = func(id, column int) sheet.Cell {
		if column < width {
			return own(id, column)
		}
		figure := firstFigure + (column-width)%figures
		if column < width+figures {
			return base.Cell(id, figure)
		}
		return change(own(id, figure), base.Cell(id, figure))
	}
	return rows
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
