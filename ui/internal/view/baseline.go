package view

import (
	"context"
	"math"
	"os"
	"slices"

	"tracetui/model"
	"tracetui/readers"
	"tracetui/teval/analysis"
)

// BaselineSummary sums up the baseline's table, or returns nil if it has none that can be compared.
// As in a table's comparison, a window is taken to be as far into the baseline as it is into the trace.
func (s *Session) BaselineSummary(ctx context.Context, table string, window *analysis.Window) *analysis.Summary {
	if s.Baseline == nil || s.Baseline.Trace().Info().Ticks != s.Info.Ticks {
		return nil
	}
	if window != nil {
		window = &analysis.Window{From: s.inBaseline(window.From), To: s.inBaseline(window.To)}
	}
	summary, err := s.Baseline.Summarize(ctx, table, window)
	if err != nil {
		return nil
	}
	return &summary
}

// inBaseline moves an end of a window to the baseline's clock. An open end stays open.
func (s *Session) inBaseline(ts int64) int64 {
	if ts == math.MinInt64 || ts == math.MaxInt64 {
		return ts
	}
	return ts - s.Info.Start + s.Baseline.Trace().Info().Start
}

func (s *Session) addBaseline(ctx context.Context, r *Report, tables []analysis.Table) error {
	if s.Baseline.Trace().Info().Ticks != s.Info.Ticks {
		r.Notes = append(r.Notes, "one trace's clock counts time and the other's ticks, so they cannot be compared")
	}
	var base []*analysis.Summary
	for _, table := range tables {
		base = append(base, s.BaselineSummary(ctx, table.Name, r.View.Query.Window))
	}
	r.Sheet = WithBaseline(r.Sheet, SummarySheet(tables, base))
	return ctx.Err()
}

// WithBaseline adds to a trace's SummarySheet the count, p99 and max of a baseline's, and then the change in each.
func WithBaseline(sheet, base analysis.Sheet) analysis.Sheet {
	const firstFigure, figures = 2, 3
	own, width := sheet.Cell, len(sheet.Columns)
	sheet.Columns = slices.Clone(sheet.Columns)
	for _, c := range base.Columns[firstFigure:][:figures] {
		sheet.Columns = append(sheet.Columns, analysis.Column{Name: "base_" + c.Name, Unit: c.Unit})
	}
	for _, c := range base.Columns[firstFigure:][:figures] {
		sheet.Columns = append(sheet.Columns, analysis.Column{Name: c.Name + "_change_percent", Unit: analysis.Percent})
	}
	sheet.Cell = func(id, column int) analysis.Cell {
		if column < width {
			return own(id, column)
		}
		figure := firstFigure + (column-width)%figures
		if column < width+figures {
			return base.Cell(id, figure)
		}
		return change(own(id, figure), base.Cell(id, figure))
	}
	return sheet
}

func change(now, before analysis.Cell) analysis.Cell {
	if !now.Valid || !before.Valid {
		return analysis.Cell{}
	}
	return analysis.PercentCell(now.Number-before.Number, before.Number)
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
