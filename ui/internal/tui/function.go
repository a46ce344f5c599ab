package tui

import (
	"fmt"
	"regexp"
	"slices"

	"tracetui/internal/expr"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// functionScreen shows one function of a profile between its callers and its callees.
type functionScreen struct {
	viewer
	grid widget.Grid
}

func (s *functionScreen) title() string  { return text.ShortSymbol(s.current.Focus) }
func (s *functionScreen) click(_, y int) { s.grid.ClickAt(y) }
func (s *functionScreen) load()          { s.show(s.current) }

func (s *functionScreen) show(next view.View) {
	s.display(next, func(r *view.Report) {
		rows := r.Sheet
		rows.Columns = slices.Clone(rows.Columns)
		rows.Columns[0].Key, rows.Columns[1].Key = true, true
		s.grid.Picture = &widget.Picture{Least: 8, Most: 40, Importance: 45, Draw: func(area canvas.Region, id int) {
			widget.DrawBar(area, 0, r.Bar(id), canvas.Accent)
		}}
		s.grid.Show(&s.viewer, rows)
		s.grid.CentreOn(slices.IndexFunc(r.Neighbours.Rows, func(n view.Neighbour) bool { return n.Relation == view.Itself }))
	})
}

func (s *functionScreen) draw(r canvas.Region) {
	n := s.report.Neighbours
	weight := view.CellText(s.Clock(), s.report.Result.ValueColumn(), sheet.NumberCell(n.Inclusive))
	const nameRows = 3
	y := min(r.Inset(1).Rows(0, nameRows).Paragraph(0, s.current.Focus, canvas.Bold), nameRows)
	lead := fmt.Sprintf("%s with its callees, %.1f%% of all", weight, 100*float64(n.Inclusive)/float64(max(n.Total, 1)))
	s.grid.Draw(s.drawNotes(s.drawCaption(r.Rows(y, r.H), lead, "")))
}

func (s *functionScreen) commands() []keys.Command {
	id, found := s.grid.Selected()
	if !found {
		return nil
	}
	a, v, selected := s.app, s.current, s.report.Neighbours.Rows[id]
	open := func() {
		v.Focus = selected.Name
		a.drillInto("", v)
	}
	// The other views are of a whole table, and cannot be cut to the samples inside another's instances.
	whole := v.Show != view.Profile
	source := func() { a.push(&sourceScreen{viewer: viewer{current: view.ByLine(v.Query, v.Focus)}}) }
	hasSource := whole && isProfile(s.report.Result)
	return slices.Concat(
		keys.When(selected.Relation != view.Itself && selected.Name != view.NoCaller, keys.Drill.Do("go to it", open)),
		keys.When(hasSource, keys.ShowSource.Do("source", source), keys.Drill.Do("", source)),
		keys.When(whole,
			keys.ShowFlame.Do("flame", func() { a.showFlameOf(v.Query, v.Focus, selected.Relation == view.Caller) }),
			keys.ShowEvents.Do("instances", func() { a.drillInto(v.Focus, withFunction(v.Query, v.Focus)) })),
		s.inlineCommand(s.show), s.grid.Commands())
}

// isProfile reports whether a result's instances are the frames of samples.
func isProfile(result *query.Result) bool {
	return result.Table.TakesEvent && !result.Table.OfEvents
}

// withFunction is the view of the instances whose stacks have a function.
func withFunction(q query.Query, name string) view.View {
	return narrowed(q, view.Instances, "stack =~ "+expr.Quote("(^|;)"+regexp.QuoteMeta(name)+"(;|$)"))
}

func (a *app) showFlameOf(q query.Query, focus string, callers bool) {
	v := narrowed(q, view.Flame)
	v.Focus, v.Callers = focus, callers
	a.drillInto("", v)
}

// inlineCommand shows a profile with the frames of inlined functions, or without them.
func (v *viewer) inlineCommand(show func(view.View)) []keys.Command {
	label := "inline"
	if v.current.Query.Inline {
		label = "no inline"
	}
	return keys.When(isProfile(v.report.Result), keys.Inline.Do(label, func() {
		next := v.current
		next.Query.Inline = !next.Query.Inline
		show(next)
	}))
}

// functionAt returns the function that a grid's selected row is of, if its rows are functions.
func functionAt(grid *widget.Grid) (string, bool) {
	column, err := grid.Sheet.Index("symbol")
	if _, found := grid.Selected(); err != nil || !found {
		return "", false
	}
	name := grid.Sheet.At(grid.At, column).Text
	return name, name != ""
}

// profileCommands come before the usual ones in a table that is a profile.
func (s *statsScreen) profileCommands() []keys.Command {
	a, result := s.app, s.report.Result
	q := result.Query
	if !isProfile(result) {
		return nil
	}
	name, found := functionAt(&s.grid)
	return append(keys.When(found,
		keys.Drill.Do("callers", func() { a.drillInto("", view.View{Subject: view.Table, Query: q, Focus: name}) }),
		keys.ShowFlame.Do("flame", func() { a.showFlameOf(q, name, false) }),
		keys.ShowSource.Do("source", func() { a.push(&sourceScreen{viewer: viewer{current: view.ByLine(q, name)}}) }),
	), s.inlineCommand(s.show)...)
}

// profileInside offers the profile of the samples that fall inside a query's instances, if the trace has samples.
func (a *app) profileInside(name string, q query.Query) []keys.Command {
	// There, these are about the profile's own rows.
	q.By, q.Having = nil, ""
	return keys.When(a.session.SampledEvents() != nil, keys.ShowProfile.Do("profile", func() { a.drillInto(name, narrowed(q, view.Profile)) }))
}
