package view

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"tracetui/internal/memory"
	"tracetui/teval/query"
	"tracetui/teval/tables"
)

// CheckWindows names what keeps a command line from being answered window by window, if anything does.
func (c *CommandLine) CheckWindows() error {
	switch v := c.View; {
	case c.Source.Baseline != "":
		return errors.New("--baseline")
	case v.Subject == Table && !NamesTable(v.Query):
		return errors.New("the list of tables, which the overview has too,")
	case v.Subject == Table && !v.Show.Pools():
		return fmt.Errorf("--show %s", v.Show)
	case v.Subject == Table && v.Focus != "":
		return errors.New("--focus")
	case v.Subject == Table && v.Show == Instances && v.Query.Having != "":
		return errors.New("--having with --show instances")
	case v.Subject == Table:
		return tables.CheckWindows(v.Query)
	case v.Subject != Overview && v.Subject != Findings:
		return errors.New(string(v.Subject))
	case v.Subject == Overview && c.From+c.To != "":
		return errors.New("the overview with --from or --to")
	case v.Deadlines != nil:
		return errors.New("--deadline")
	}
	return nil
}

// RenderByWindows answers a command line that passes CheckWindows. The report's notes include the file's warnings. It guards its own work.
func RenderByWindows(ctx context.Context, line CommandLine, size int64) (*Report, error) {
	if line.View.Subject == Table {
		return tableByWindows(ctx, line, size)
	}
	s, err := OpenWhole(ctx, line, size)
	if err != nil {
		return nil, err
	}
	r, err := s.Render(ctx, line.View)
	r.Notes = slices.Concat(s.Warnings(), r.Notes)
	return r, err
}

// A wholeTable pools the windows of one file as Several does traces.
type wholeTable struct {
	Several
	notes []string
	// lacking is the error of a window that lacks the table's events.
	lacking error
}

func tableByWindows(ctx context.Context, line CommandLine, size int64) (*Report, error) {
	p, err := OpenPassage(ctx, line.Source, size)
	if err != nil {
		return nil, err
	}
	t := &wholeTable{Several: Several{line: line, instances: collection{ofOneTrace: true}}}
	if err := p.run(ctx, line.View.Query.Pair, noNeeds, t.visit); err != nil {
		return nil, err
	}
	if t.report == nil {
		return nil, cmp.Or(t.lacking, ErrNothing)
	}
	t.report.Heading = append(t.report.Heading, "from "+p.countText())
	var r *Report
	err = memory.Guard(ctx, nil, func(ctx context.Context) (err error) {
		r, err = t.fill(ctx, t.report)
		return err
	})
	if err != nil {
		return nil, err
	}
	r.Notes = slices.Concat(p.warnings, p.notes, t.notes, r.Notes)
	return r, nil
}

func (t *wholeTable) visit(ctx context.Context, s *Session, portions []*query.Portion) (func(context.Context) error, error) {
	nothing := func(context.Context) error { return nil }
	v, err := s.ViewOf(&t.line)
	if err != nil || v.Query.Bounds().From > s.Trace.Window().OwnTo {
		return nothing, err
	}
	own := View{Subject: Table, Query: v.Query}
	own.Query.Having = ""
	if v.Show == Instances {
		own = v
	}
	r, err := s.Render(ctx, own)
	if errors.Is(err, tables.ErrUnsupported) {
		t.lacking = err
		return nothing, nil
	} else if err != nil {
		return nil, err
	}
	var portion *query.Portion
	if place := slices.IndexFunc(portions, func(p *query.Portion) bool { return p != nil && p.Table.Name == r.Result.Table.Name }); place >= 0 {
		portion = portions[place]
	}
	return func(ctx context.Context) error {
		if t.report == nil {
			t.report = &Report{View: v, Clock: s.Clock, Heading: r.Heading[:1:1]}
		}
		t.addNotes(s, r.Result, portion)
		if v.Show == Instances {
			t.instances.add(s.Source.Path, r.Sheet)
			return nil
		}
		t.pool.Having = v.Query.Having
		return t.pool.Add(ctx, r.Result)
	}, nil
}

// addNotes keeps only the first few of a table's own notes, as each window words its own counts.
func (t *wholeTable) addNotes(s *Session, r *query.Result, portion *query.Portion) {
	const mostNotes = 5
	t.notes = appendNew(t.notes, tables.WindowNotes(r, portion, t.line.View.Show == Instances)...)
	for _, note := range r.Notes {
		if len(t.notes) < mostNotes && !slices.Contains(s.Schedule.Warnings(), note) {
			t.notes = appendNew(t.notes, "in some windows: "+note)
		}
	}
}
