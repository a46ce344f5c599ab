package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/teval/tables"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// instancesScreen lists intervals, with the events at the two ends of the selected one.
type instancesScreen struct {
	viewer
	grid widget.Grid
}

func (s *instancesScreen) title() string {
	if s.name != "" {
		return s.name
	}
	return s.named("instances")
}

func (s *instancesScreen) load()          { s.show(s.current) }
func (s *instancesScreen) click(_, y int) { s.grid.ClickAt(y) }

func (s *instancesScreen) show(next view.View) {
	s.render(next, func(_ context.Context, r *view.Report) func() {
		greatest := worstOf(r.Result).Value
		return func() {
			s.grid.Sort, s.grid.Picture, s.grid.SameKeys = &s.current.Sort, nil, r.Result.Rows() == 1 && s.drilled
			if value, _ := r.Sheet.Index(r.Result.ValueColumn().Name); greatest > 0 {
				s.grid.Picture = &widget.Picture{Least: 10, Most: 30, Importance: 46, Draw: func(area canvas.Region, id int) {
					widget.DrawBar(area, 0, float64(r.Sheet.Cell(id, value).Number)/float64(greatest), canvas.Accent)
				}}
			}
			s.grid.WholeStacks = view.KeepsWholeStacks(r.Result)
			s.grid.Show(&s.viewer, r.Sheet)
			s.status = units.Plural(r.Sheet.Rows, "instance")
		}
	})
}

func (s *instancesScreen) selected() (query.Subject, bool) {
	id, found := s.grid.Selected()
	if !found {
		return query.Subject{}, false
	}
	return s.report.Instance(id), true
}

func (s *instancesScreen) moment() (from, to int64, ok bool) {
	in, ok := s.selected()
	return in.Start, in.Stop, ok
}

func (s *instancesScreen) draw(r canvas.Region) {
	caption := s.report.Result.Table.Definition
	if s.current.Query.Unpaired {
		caption = "each is measured to the end, or from the start, of the trace or of its thread"
	}
	body := s.drawCaption(r, "", caption)
	in, found := s.selected()
	if !found || body.H < 10 {
		s.grid.Draw(body)
		return
	}
	table, pane := body.Split(min(s.grid.Height(), body.H-3))
	s.grid.Draw(table)
	pane.Rule(0, fmt.Sprintf("%s of %s", units.Count(s.grid.At+1), units.Count(s.grid.Count)))
	for y, row := range slices.Compact([]int{in.StartRow, in.StopRow}) {
		if line := pane.Rows(y+1, 1).Columns(widget.Margin, pane.W-widget.Margin-1); row >= 0 {
			drawEventLine(line, s.app.session, s.app.session.Trace.Event(row))
		} else {
			line.Put(0, 0, []string{"it began before the trace did", "it had not ended when the trace did"}[y], canvas.Dim)
		}
	}
}

func (s *instancesScreen) commands() []keys.Command {
	var own []keys.Command
	q := s.report.Result.Query
	if in, found := s.selected(); found {
		own = s.app.instanceCommands(q, in)
	}
	return slices.Concat(own, s.grid.SortCommands(), []keys.Command{s.filterCommand(s.show)},
		keys.When(s.report.Result.HasStatistics(), keys.ShowHistogram.Do("histogram", func() { s.app.drillInto("", narrowed(q, view.Histogram)) })),
		keys.When(s.report.Result.HasStacks(), keys.ShowFlame.Do("flame", func() { s.app.drillInto("", narrowed(q, view.Flame)) })),
		keys.When(s.grid.Count > 0, s.app.worstCommand(keys.ShowWorst, s.report.Result)),
		[]keys.Command{keys.PickKeys.Do("group", func() {
			s.app.drillInto("grouped", narrowed(q, view.Stats))
			s.app.passOn(keys.PickKeys)
		})},
		s.grid.Commands())
}

// worstOf returns a result's instance of the greatest value.
func worstOf(result *query.Result) (worst query.Subject) {
	for row := range result.Rows() {
		if in := result.Worst(row); row == 0 || in.Value > worst.Value {
			worst = in
		}
	}
	return worst
}

// worstCommand goes to that instance, of a result that has one.
func (a *app) worstCommand(act keys.Action, result *query.Result) keys.Command {
	return act.Do("", func() { a.showOnTimeline(result.Query, worstOf(result), act == keys.ShowWorst) })
}

// siblingCommands leads from one instance back to the others of its query, if it has one.
func (a *app) siblingCommands(q query.Query) []keys.Command {
	return keys.When(view.NamesTable(q), keys.ShowHistogram.Do("", func() { a.drillInto("", narrowed(q, view.Histogram)) }))
}

// instanceCommands is what can be done with one instance of a query, wherever it is shown.
func (a *app) instanceCommands(q query.Query, in query.Subject) []keys.Command {
	onTimeline, inCalls := func() { a.showOnTimeline(q, in, true) }, func() { a.showCalls(q, in) }
	drill, timeline := keys.Drill.Do("timeline", onTimeline), keys.ShowTimeline.Do("", onTimeline)
	if a.session.Calls.IsCall(in) {
		drill, timeline.Label = keys.Drill.Do("calls", inCalls), "timeline"
	}
	return []keys.Command{
		drill,
		timeline,
		keys.ShowCalls.Do("", inCalls),
		keys.Explain.Do("explain", func() { a.explainInstance(q, in) }),
		keys.ShowPath.Do("path", func() { a.showPath(q, in) }),
		keys.ShowEvents.Do("events", func() { a.showEventsOf(in) }),
		a.originCommand(in),
	}
}

// viewOfInstance is the view that a command line would need to single out an instance.
func (a *app) viewOfInstance(q query.Query, in query.Subject, show view.Show) view.View {
	clock := a.session.Clock
	q.Filter, q.By = "", nil
	conditions := []string{"start_ts == " + clock.Time(in.Start), "stop_ts == " + clock.Time(in.Stop)}
	if in.OfCPU {
		conditions = append(conditions, "cpu == "+strconv.Itoa(in.CPU))
	} else if in.Thread != model.NoThread && !hasEventKeys(q) {
		conditions = append(conditions, "pid == "+strconv.Itoa(a.session.Trace.PID(in.Thread)))
	}
	return narrowed(q, show, conditions...)
}

// hasEventKeys reports whether a query's keys are fields of events, so that pid need not be the thread's.
func hasEventKeys(q query.Query) bool {
	return q.Pair != nil || slices.ContainsFunc(tables.Catalog(), func(t query.Table) bool { return t.Name == q.Table && t.OfEvents })
}

// viewOfInterval is the view of a thread's or a CPU's time.
func (a *app) viewOfInterval(in query.Subject, show view.Show) view.View {
	v := view.View{Subject: view.Timeline, Show: show, Query: query.Query{Window: &query.Window{From: in.Start, To: in.Stop}}}
	if in.OfCPU {
		v.CPUs = []int{in.CPU}
	} else {
		v.Tasks = []string{strconv.Itoa(a.session.Trace.PID(in.Thread))}
	}
	return v
}

func (a *app) viewerOfInstance(q query.Query, in query.Subject, show view.Show) viewer {
	if !view.NamesTable(q) {
		return viewer{current: a.viewOfInterval(in, show), subject: &in}
	}
	return viewer{current: a.viewOfInstance(q, in, show), subject: &in, pickedFrom: q}
}

// explainInstance explains an instance of a query or, given an empty query, any interval.
func (a *app) explainInstance(q query.Query, in query.Subject) {
	a.push(&explainScreen{viewer: a.viewerOfInstance(q, in, view.Explain)})
}

// explainThread explains a thread's time in the time window.
func (a *app) explainThread(thread model.Thread) {
	from, to := a.session.Bounds(a.window)
	a.explainInstance(query.Query{}, intervalOf(thread, -1, from, to))
}

func intervalOf(thread model.Thread, cpu int, from, to int64) query.Subject {
	return query.Subject{Start: from, Stop: to, Value: to - from, Thread: thread, CPU: cpu, OfCPU: thread == model.NoThread, StartRow: -1, StopRow: -1}
}

func (a *app) showPath(q query.Query, in query.Subject) {
	a.push(&timelineScreen{viewer: a.viewerOfInstance(q, in, view.Path), zoomed: true})
}

// showOnTimeline shows an instance close up, or within the whole trace.
func (a *app) showOnTimeline(q query.Query, in query.Subject, zoomed bool) {
	a.push(&timelineScreen{viewer: viewer{current: view.View{Subject: view.Timeline}, subject: &in, pickedFrom: q}, zoomed: zoomed})
}

func (a *app) showEventsOf(in query.Subject) {
	a.showEventsAt(cmp.Or(in.StartRow+1, in.StopRow+1, a.session.Trace.Search(in.Start)+1) - 1)
}

func (a *app) showEventsAt(row int) {
	a.push(&eventsScreen{viewer: viewer{current: view.View{Subject: view.Events}}, wanted: row})
}
