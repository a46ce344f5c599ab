package view

import (
	"context"

	"tracetui/internal/memory"
	"tracetui/teval/analysis"
)

// bigTrace is the number of events from which memory matters more than the collector's time.
const bigTrace = 1 << 18

// crowdedTrace is the number of threads from which each collection has so many pointers to follow that it slows a survey.
const crowdedTrace = 10_000

// Survey is Analyzer.Survey, at the collector's best pace.
func (s *Session) Survey(ctx context.Context, window *analysis.Window, ready func(analysis.Summary)) ([]analysis.Summary, error) {
	defer s.paceForThreads()()
	return s.Analyzer.Survey(ctx, window, ready)
}

func (s *Session) paceForThreads() (resume func()) {
	if s.Trace().Threads() > crowdedTrace {
		return memory.Relax()
	}
	return func() {}
}

// SummarySheet has a row for each summary. Those that are nil are not ready, and show only their table.
func SummarySheet(tables []analysis.Table, summaries []*analysis.Summary) analysis.Sheet {
	return analysis.Sheet{
		Columns: []analysis.Column{
			{Name: "table"}, {Name: "measures"}, {Name: "count", Unit: analysis.Count},
			{Name: "p99", Unit: analysis.Duration}, {Name: "max", Unit: analysis.Duration}, {Name: "worst"},
		},
		Rows: len(tables),
		Cell: func(id, column int) analysis.Cell {
			cells := [6]analysis.Cell{analysis.TextCell(tables[id].Name), analysis.TextCell(tables[id].Measures)}
			if s := summaries[id]; s != nil {
				cells[2], cells[3], cells[4], cells[5] = analysis.NumberCell(s.Count), s.P99, s.Max, analysis.TextCell(s.Worst)
			}
			return cells[column]
		},
	}
}

func (s *Session) overview(ctx context.Context, r *Report) error {
	defer s.paceForThreads()()
	surveyed, err := s.Analyzer.Survey(ctx, r.View.Query.Window, nil)
	if err != nil {
		return err
	}
	var tables []analysis.Table
	var summaries []*analysis.Summary
	for _, summary := range surveyed {
		tables = append(tables, summary.Table)
		summaries = append(summaries, &summary)
	}
	r.Notes = s.ScheduleWarnings()
	r.Findings, err = s.FindingsIn(ctx, r.View.Query.Window)
	verdict, _ := s.Verdict()
	r.Heading = []string{s.Source.Name() + "  " + s.Headline() + " · " + verdict, ""}
	r.Heading = append(r.Heading, s.firstFindings(r.Findings, r.View.Query.Window)...)
	r.Sheet = SummarySheet(tables, summaries)
	r.Closing = s.readyDeltas(ctx)
	if s.Baseline != nil && err == nil {
		err = s.addBaseline(ctx, r, tables)
	}
	return err
}
