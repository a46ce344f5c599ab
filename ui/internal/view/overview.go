package view

import (
	"context"
	"slices"
	"strings"

	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/ui/internal/hints"
)

// bigTrace is the number of events from which memory matters more than the collector's time.
const bigTrace = 1 << 18

// Survey sums up every table. The same pass builds what findings will read.
func (s *Session) Survey(ctx context.Context, window *query.Window, ready func(query.Summary)) ([]query.Summary, error) {
	if s.Whole != nil {
		return s.Whole.summaries(ready), nil
	}
	return s.Walker.Survey(ctx, window, ready, s.Needs()...)
}

// SummarySheet has a row for each summary. Those that are nil are not ready, and show only their table.
func SummarySheet(tables []query.Table, summaries []*query.Summary) sheet.Sheet {
	return sheet.Sheet{
		Columns: []sheet.Column{
			{Name: "table"}, {Name: "measures"}, {Name: "count", Unit: sheet.Count},
			{Name: "p99", Unit: sheet.Duration}, {Name: "max", Unit: sheet.Duration}, {Name: "worst"},
		},
		Rows: len(tables),
		Cell: func(id, column int) sheet.Cell {
			cells := [6]sheet.Cell{sheet.TextCell(tables[id].Name), sheet.TextCell(tables[id].Measures)}
			if s := summaries[id]; s != nil {
				cells[2], cells[3], cells[4], cells[5] = sheet.NumberCell(s.Count), s.P99, s.Max, sheet.TextCell(s.Worst)
			}
			return cells[column]
		},
	}
}

// WithWorstValues is a SummarySheet as people read it: a worst row that is not the one with the maximum has its own value.
func (s *Session) WithWorstValues(rows sheet.Sheet, summaries []*query.Summary) sheet.Sheet {
	return (&Report{Sheet: rows, Reword: s.wordWorst(summaries)}).ForPeople()
}

func (s *Session) wordWorst(summaries []*query.Summary) func(id, column int, cell sheet.Cell) sheet.Cell {
	const worstColumn = 5
	return func(id, column int, cell sheet.Cell) sheet.Cell {
		if summary := summaries[id]; column == worstColumn && summary != nil && summary.Instead != nil {
			cell.Text += ", " + s.Clock.Duration(summary.Instead.Value)
		}
		return cell
	}
}

// EmptyLast orders summaries so that the tables in which nothing happened come last.
func EmptyLast(a, b *query.Summary) int { return min(b.Count, 1) - min(a.Count, 1) }

func (s *Session) overview(ctx context.Context, r *Report) error {
	surveyed, err := s.Survey(ctx, r.View.Query.Window, nil)
	if err != nil {
		return err
	}
	slices.SortStableFunc(surveyed, func(a, b query.Summary) int { return EmptyLast(&a, &b) })
	var tables []query.Table
	var summaries []*query.Summary
	for _, summary := range surveyed {
		tables = append(tables, summary.Table)
		summaries = append(summaries, &summary)
	}
	r.Notes = s.SurveyNotes()
	found, err := s.FindingsIn(ctx, r.View.Query.Window)
	if err != nil {
		return err
	}
	verdict, _ := s.Verdict()
	r.Heading = []string{s.Source.Name() + "  " + s.Headline() + " · " + verdict, ""}
	if r.Findings = found.Findings; len(r.Findings) > 0 {
		r.Heading = append(r.Heading, s.firstFindings(r.Findings)...)
		r.Notes = append(r.Notes, CutNote(found.Coverage)...)
	} else {
		r.Remarks = s.NoFindings(found.Coverage)
		r.Heading = append(r.Heading, wrapped(r.Remarks)...)
	}
	r.Sheet, r.Reword = s.WithEstimates(SummarySheet(tables, summaries)), s.wordWorst(summaries)
	r.Closing = s.readyDeltas(ctx)
	if s.Baseline != nil {
		err = s.addBaseline(ctx, r, tables)
	}
	return err
}

// DeltaView is the table of a pair of events that is offered ready.
func DeltaView(d hints.Delta) View {
	return View{Subject: Table, Query: query.Query{Pair: &d.Pair}}
}

// readyDeltas lists the commands that open the pairs which no table covers.
func (s *Session) readyDeltas(ctx context.Context) (lines []string) {
	for _, d := range hints.Deltas(ctx, s.Trace) {
		lines = append(lines, "  "+strings.Join(s.Command(DeltaView(d)), " "))
	}
	if lines == nil {
		return nil
	}
	return append([]string{"Ready deltas: pairs of events that no table covers"}, lines...)
}
