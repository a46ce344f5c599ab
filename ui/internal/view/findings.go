package view

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tracetui/teval/findings"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/teval/tables"
	"tracetui/ui/internal/text"
)

// OverviewFindings is how many findings the overview lists.
const OverviewFindings = 5

// FindingsOrder says how findings are ranked.
const FindingsOrder = "the most harmful first"

// FindingsIn returns the findings in a window, which may be nil. With a baseline that can be compared, they are what is new or worse.
func (s *Session) FindingsIn(ctx context.Context, window *query.Window) ([]findings.Finding, error) {
	if s.checkBaseline() != nil {
		return s.WithoutBaseline().FindingsIn(ctx, window)
	}
	return findings.Find(ctx, s.Walker, findings.Options{Window: query.Query{Window: window}.Span(), Baseline: s.Baseline})
}

// Evidence is the timeline that shows a finding: its worst occurrence with a margin, and the threads and CPUs involved.
func (s *Session) Evidence(f findings.Finding) View {
	in := f.Worst
	margin := (in.Stop - in.Start) / 4
	middle := in.Start + (in.Stop-in.Start)/2
	v := View{Subject: Timeline, CPUs: f.CPUs, At: &middle}
	v.Query.Window = &query.Window{From: max(in.Start-margin, min(s.Info.Start, in.Start)), To: min(in.Stop+margin, max(s.Info.End, in.Stop))}
	for _, thread := range f.Threads {
		if s.HasHistory(thread) {
			v.Tasks = append(v.Tasks, strconv.Itoa(s.Trace.PID(thread)))
		}
	}
	if v.Tasks == nil {
		// A latency tracer's own events are all the evidence there is.
		return View{Subject: Events, Query: v.Query, At: v.At}
	}
	return v
}

// NoFindings says that nothing was found, and how much that means.
func (s *Session) NoFindings(window *query.Window) string {
	switch {
	case s.Info.Ticks:
		return "No findings: the trace's clock counts ticks, so it cannot say what took long."
	case s.Baseline != nil && s.checkBaseline() == nil:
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
func (s *Session) findingLines(rank int, f findings.Finding) []string {
	lines := []string{fmt.Sprintf("%d. %s, at %s", rank, f.Kind, s.Clock.Time(f.Worst.Start))}
	for _, line := range text.Wrap(text.Safe(f.Sentence), findingsWidth) {
		lines = append(lines, "   "+line)
	}
	return lines
}

// firstFindings writes the overview's findings.
func (s *Session) firstFindings(all []findings.Finding, window *query.Window) []string {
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
	_, err := s.RowTest(s.findingsSheet(nil), filter)
	return err
}

func (s *Session) evidenceCommand(f findings.Finding) string {
	return strings.Join(s.Command(s.Evidence(f)), " ")
}

func (s *Session) findings(ctx context.Context, r *Report) error {
	if err := s.checkBaseline(); err != nil {
		return err
	}
	all, err := s.FindingsIn(ctx, r.View.Query.Window)
	if err != nil {
		return err
	}
	rows := s.findingsSheet(all)
	test, err := s.RowTest(rows, r.View.Query.Filter)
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
	r.Sheet = sheet.Sheet{Columns: rows.Columns, Rows: len(kept), Cell: func(id, column int) sheet.Cell { return rows.Cell(kept[id], column) }}
	switch {
	case len(kept) > 0:
		r.Heading = r.Heading[:len(r.Heading)-1]
	case len(all) > 0:
		r.Heading = []string{"No finding passes the filter."}
	default:
		r.Heading = []string{s.NoFindings(r.View.Query.Window)}
	}
	r.Notes = s.Schedule.Warnings()
	return nil
}

func (s *Session) findingsSheet(all []findings.Finding) sheet.Sheet {
	columns := []sheet.Column{
		{Name: "rank", Unit: sheet.ID}, {Name: "kind"}, {Name: "victim"}, {Name: "pid", Unit: sheet.ID},
		{Name: "culprit"}, {Name: "culprit_pid", Unit: sheet.ID},
		{Name: "start_ts", Unit: sheet.Timestamp}, {Name: "stop_ts", Unit: sheet.Timestamp}, {Name: "duration", Unit: sheet.Duration},
		{Name: "times", Unit: sheet.Count}, {Name: "period", Unit: sheet.Duration}, {Name: "sentence"}, {Name: "command"},
	}
	return sheet.Sheet{Columns: columns, Rows: len(all), Cell: func(id, column int) sheet.Cell {
		f := all[id]
		if columns[column].Name == "command" {
			return sheet.TextCell(s.evidenceCommand(f))
		}
		return [...]sheet.Cell{
			sheet.NumberCell(id + 1), sheet.TextCell(string(f.Kind)), sheet.TextCell(f.Victim.Name), tables.PIDCell(s.Trace, f.Worst.Thread),
			sheet.TextCell(f.Culprit.Name), tables.PIDCell(s.Trace, f.Culprit.Thread),
			sheet.NumberCell(f.Worst.Start), sheet.NumberCell(f.Worst.Stop), sheet.NumberCell(f.Worst.Value),
			sheet.NumberCell(f.Times), {Number: f.Period, Valid: f.Period > 0}, sheet.TextCell(f.Sentence),
		}[column]
	}}
}

// RowTest returns the test of a filter whose names are a sheet's columns, or nil for an empty filter.
func (s *Session) RowTest(rows sheet.Sheet, filter string) (func(id int) bool, error) {
	return query.RowTest(rows, filter, s.Clock, s.Info.Start)
}
