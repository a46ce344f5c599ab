package view

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tracetui/model"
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
func (s *Session) FindingsIn(ctx context.Context, window *query.Window) (*findings.Report, error) {
	if s.Whole != nil {
		return s.Whole.found, nil
	}
	if s.checkBaseline() != nil {
		return s.WithoutBaseline().FindingsIn(ctx, window)
	}
	return findings.Find(ctx, s.Walker, s.findingsOptions(window))
}

func (s *Session) findingsOptions(window *query.Window) findings.Options {
	return findings.Options{Window: query.Query{Window: window}.Bounds(), Baseline: s.Baseline}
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

// wrapped breaks paragraphs into lines.
func wrapped(paragraphs []string) (lines []string) {
	for _, paragraph := range paragraphs {
		lines = append(lines, text.Wrap(text.Safe(paragraph), findingsWidth)...)
	}
	return lines
}

// firstFindings writes the overview's findings.
func (s *Session) firstFindings(all []findings.Finding) []string {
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
	if s.Whole != nil {
		return f.Origin.Command
	}
	return strings.Join(s.Command(s.Evidence(f)), " ")
}

// findingsFor also returns the threads that a view's tasks name.
func (s *Session) findingsFor(ctx context.Context, v View) (found *findings.Report, threads []model.Thread, err error) {
	if s.Whole != nil {
		return s.Whole.found, nil, nil
	}
	options := s.findingsOptions(v.Query.Window)
	if options.Deadlines, err = s.parseDeadlines(v.Deadlines); err != nil {
		return nil, nil, err
	}
	if options.Threads, err = s.threadsOfTasks(ctx, v.Tasks); err != nil {
		return nil, nil, err
	}
	found, err = findings.Find(ctx, s.Walker, options)
	return found, options.Threads, err
}

func (s *Session) findings(ctx context.Context, r *Report) error {
	if err := s.checkBaseline(); err != nil {
		return err
	}
	found, threads, err := s.findingsFor(ctx, r.View)
	if err != nil {
		return err
	}
	all := found.Findings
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
	r.Notes = s.SurveyNotes()
	if len(all) == 0 {
		r.Remarks = s.NoFindings(found.Coverage)
	} else {
		r.Notes = append(r.Notes, CutNote(found.Coverage)...)
	}
	if len(all) > 0 && len(kept) == 0 {
		r.Remarks = []string{"No finding passes the filter."}
	}
	spent, err := s.whereTimeWent(ctx, threads, r.View.Query.Window)
	r.Remarks = append(r.Remarks, spent...)
	if r.Heading = append(r.Heading, wrapped(r.Remarks)...); r.Remarks == nil {
		r.Heading = r.Heading[:len(r.Heading)-1]
	}
	return err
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
		victim, culprit := s.pidsOf(f)
		return [...]sheet.Cell{
			sheet.NumberCell(id + 1), sheet.TextCell(string(f.Kind)), sheet.TextCell(f.Victim.Name), victim,
			sheet.TextCell(f.Culprit.Name), culprit,
			sheet.NumberCell(f.Worst.Start), sheet.NumberCell(f.Worst.Stop), sheet.NumberCell(f.Worst.Value),
			sheet.NumberCell(f.Times), {Number: f.Period, Valid: f.Period > 0}, sheet.TextCell(f.Sentence),
		}[column]
	}}
}

func (s *Session) pidsOf(f findings.Finding) (victim, culprit sheet.Cell) {
	if s.Whole != nil {
		return f.Origin.VictimPID, f.Origin.CulpritPID
	}
	return tables.PIDCell(s.Trace, f.Worst.Thread), tables.PIDCell(s.Trace, f.Culprit.Thread)
}

// RowTest returns the test of a filter whose names are a sheet's columns, or nil for an empty filter.
func (s *Session) RowTest(rows sheet.Sheet, filter string) (func(id int) bool, error) {
	return query.RowTest(rows, filter, s.Clock, s.Info.Start)
}
