package view

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tracetui/internal/expr"
	"tracetui/internal/suggest"
	"tracetui/model"
	"tracetui/teval/analysis"
	"tracetui/ui/internal/text"
)

// OverviewFindings is how many findings the overview lists.
const OverviewFindings = 5

// FindingsOrder says how findings are ranked.
const FindingsOrder = "the most harmful first"

// FindingsIn returns the findings in a window, which may be nil. With a baseline, they are what is new or worse.
func (s *Session) FindingsIn(ctx context.Context, window *analysis.Window) ([]analysis.Finding, error) {
	return s.Diagnose(ctx, window, s.Baseline)
}

// Evidence is the timeline that shows a finding: its worst occurrence with a margin, and the threads and CPUs involved.
func (s *Session) Evidence(f analysis.Finding) View {
	in := f.Instance
	margin := (in.Stop - in.Start) / 4
	middle := in.Start + (in.Stop-in.Start)/2
	v := View{Subject: Timeline, CPUs: f.CPUs, At: &middle}
	v.Query.Window = &analysis.Window{From: max(in.Start-margin, min(s.Info.Start, in.Start)), To: min(in.Stop+margin, max(s.Info.End, in.Stop))}
	for _, thread := range f.Threads {
		if s.HasHistory(thread) {
			v.Tasks = append(v.Tasks, strconv.Itoa(s.Trace().PID(thread)))
		}
	}
	if v.Tasks == nil {
		// A latency tracer's own events are all the evidence there is.
		return View{Subject: Events, Query: v.Query, At: v.At}
	}
	return v
}

// NoFindings says that nothing was found, and how much that means.
func (s *Session) NoFindings(window *analysis.Window) string {
	switch {
	case s.Info.Ticks:
		return "No findings: the trace's clock counts ticks, so it cannot say what took long."
	case s.Baseline != nil:
		return "No findings: nothing is new or worse than in the baseline."
	case !s.HasSchedule():
		return "No findings, but the trace has no scheduler events, which most findings need."
	case window != nil:
		return "No findings: nothing went wrong in this window, as far as its events show."
	}
	return "No findings: nothing went wrong, as far as this trace's events show."
}

// findingsWidth is where the sentences of printed findings wrap.
const findingsWidth = 100

// findingLines writes a finding for people: its rank and kind, then its sentence under itself.
func (s *Session) findingLines(rank int, f analysis.Finding) []string {
	lines := []string{fmt.Sprintf("%d. %s, at %s", rank, f.Kind, s.Clock.Time(f.Instance.Start))}
	for _, line := range text.Wrap(text.Safe(f.Sentence), findingsWidth) {
		lines = append(lines, "   "+line)
	}
	return lines
}

// firstFindings writes the overview's findings.
func (s *Session) firstFindings(all []analysis.Finding, window *analysis.Window) []string {
	if len(all) == 0 {
		return []string{s.NoFindings(window)}
	}
	lines := []string{"Findings, " + FindingsOrder}
	for i, f := range all[:min(len(all), OverviewFindings)] {
		lines = append(lines, s.findingLines(i+1, f)...)
	}
	if len(all) > OverviewFindings {
		lines = append(lines, fmt.Sprintf("The findings command lists %d more.", len(all)-OverviewFindings))
	}
	return lines
}

// CheckFindingsFilter reports what is wrong with a filter on findings, if anything.
func (s *Session) CheckFindingsFilter(filter string) error {
	_, err := s.compileOnRows(filter, s.findingsSheet(nil))
	return err
}

func (s *Session) evidenceCommand(f analysis.Finding) string {
	return strings.Join(s.Command(s.Evidence(f)), " ")
}

func (s *Session) findings(ctx context.Context, r *Report) error {
	all, err := s.FindingsIn(ctx, r.View.Query.Window)
	if err != nil {
		return err
	}
	sheet := s.findingsSheet(all)
	test, err := s.compileOnRows(r.View.Query.Filter, sheet)
	if err != nil {
		return err
	}
	var kept []int
	for id := range all {
		if (test == nil || test(id)) && (r.View.Limit == 0 || len(kept) < r.View.Limit) {
			kept = append(kept, id)
			r.Findings = append(r.Findings, all[id])
			r.Heading = slices.Concat(r.Heading, s.findingLines(id+1, all[id]), []string{"   $ " + s.evidenceCommand(all[id]), ""})
		}
	}
	r.Sheet = analysis.Sheet{Columns: sheet.Columns, Rows: len(kept), Cell: func(id, column int) analysis.Cell { return sheet.Cell(kept[id], column) }}
	switch {
	case len(kept) > 0:
		r.Heading = r.Heading[:len(r.Heading)-1]
	case len(all) > 0:
		r.Heading = []string{"No finding passes the filter."}
	default:
		r.Heading = []string{s.NoFindings(r.View.Query.Window)}
	}
	r.Notes = s.ScheduleWarnings()
	return nil
}

func (s *Session) findingsSheet(all []analysis.Finding) analysis.Sheet {
	pid := func(thread model.Thread) analysis.Cell {
		return analysis.Cell{Number: int64(s.Trace().PID(thread)), Valid: thread != model.NoThread}
	}
	columns := []analysis.Column{
		{Name: "rank", Unit: analysis.ID}, {Name: "kind"}, {Name: "victim"}, {Name: "pid", Unit: analysis.ID},
		{Name: "culprit"}, {Name: "culprit_pid", Unit: analysis.ID},
		{Name: "start_ts", Unit: analysis.Timestamp}, {Name: "stop_ts", Unit: analysis.Timestamp}, {Name: "duration", Unit: analysis.Duration},
		{Name: "times", Unit: analysis.Count}, {Name: "period", Unit: analysis.Duration}, {Name: "sentence"}, {Name: "command"},
	}
	return analysis.Sheet{Columns: columns, Rows: len(all), Cell: func(id, column int) analysis.Cell {
		f := all[id]
		if columns[column].Name == "command" {
			return analysis.TextCell(s.evidenceCommand(f))
		}
		return [...]analysis.Cell{
			analysis.NumberCell(id + 1), analysis.TextCell(f.Kind), analysis.TextCell(f.Victim), pid(f.Instance.Thread),
			analysis.TextCell(f.Culprit), pid(f.CulpritThread),
			analysis.NumberCell(f.Instance.Start), analysis.NumberCell(f.Instance.Stop), analysis.NumberCell(f.Instance.Value),
			analysis.NumberCell(f.Times), {Number: f.Period, Valid: f.Period > 0}, analysis.TextCell(f.Sentence),
		}[column]
	}}
}

// compileOnRows returns the test of a filter whose names are a sheet's columns, or nil for an empty filter.
func (s *Session) compileOnRows(filter string, sheet analysis.Sheet) (func(id int) bool, error) {
	var names []string
	for _, c := range sheet.Columns {
		names = append(names, c.Name)
	}
	resolve := func(name string) (operand expr.Operand[int], err error) {
		column := slices.Index(names, strings.TrimSuffix(name, "_ns"))
		switch {
		case column < 0:
			return operand, suggest.Unknown("column", name, names)
		case sheet.Columns[column].Unit == analysis.Text:
			operand.Text = func(id int) (string, bool) { return sheet.Cell(id, column).Text, true }
			return operand, nil
		}
		operand.Unit = map[analysis.Unit]expr.Unit{analysis.Duration: expr.Duration, analysis.Timestamp: expr.Timestamp}[sheet.Columns[column].Unit]
		operand.Number = func(id int) (expr.Number, bool) {
			cell := sheet.Cell(id, column)
			return expr.Number{Bits: cell.Number}, cell.Valid
		}
		return operand, nil
	}
	return expr.Compile(filter, expr.Scope[int]{Resolve: resolve, Clock: s.Clock, Start: s.Info.Start})
}
