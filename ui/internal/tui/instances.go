package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/analysis"
	"tracetui/ui/internal/view"
)

// instancesScreen lists intervals, with the events at the two ends of the selected one.
type instancesScreen struct {
	viewer
	grid grid
}

func (s *instancesScreen) title() string {
	if s.name != "" {
		return s.name
	}
	return s.named("instances")
}

func (s *instancesScreen) load()          { s.show(s.current) }
func (s *instancesScreen) click(_, y int) { s.grid.clickAt(y) }

func (s *instancesScreen) show(next view.View) {
	s.request(next, func(_ context.Context, r *view.Report) func() {
		greatest := worstOf(r.Result).Value
		return func() {
			s.grid.sortable, s.grid.picture, s.grid.sameKeys = true, nil, r.Result.Rows() == 1 && s.drilled
			if value, _ := r.Sheet.Index(r.Result.Value.Name); greatest > 0 {
				s.grid.picture = &picture{least: 10, most: 30, importance: 46, draw: func(area region, id int) {
					drawBar(area, 0, float64(r.Sheet.Cell(id, value).Number)/float64(greatest), accentStyle)
				}}
			}
			s.grid.show(&s.viewer, r.Sheet)
			s.status = units.Plural(r.Sheet.Rows, "instance")
		}
	})
}

func (s *instancesScreen) selected() (analysis.Instance, bool) {
	id, found := s.grid.selected()
	if !found {
		return analysis.Instance{}, false
	}
	return s.report.Instance(id), true
}

func (s *instancesScreen) moment() (from, to int64, ok bool) {
	in, ok := s.selected()
	return in.Start, in.Stop, ok
}

func (s *instancesScreen) draw(r region) {
	if s.report == nil {
		return
	}
	caption := s.report.Result.Table.Definition
	if s.current.Query.Unpaired {
		caption = "each is measured to the end, or from the start, of the trace or of its thread"
	}
	body := s.drawCaption(r, "", caption)
	in, found := s.selected()
	if !found || body.h < 10 {
		s.grid.draw(body)
		return
	}
	table, pane := body.split(min(s.grid.height(), body.h-3))
	s.grid.draw(table)
	pane.rule(0, fmt.Sprintf("%s of %s", units.Count(s.grid.at+1), units.Count(s.grid.count)))
	for y, row := range slices.Compact([]int{in.StartRow, in.StopRow}) {
		if line := pane.rows(y+1, 1).columns(margin, pane.w-margin-1); row >= 0 {
			drawEventLine(line, s.app.session, s.app.session.Trace().Event(row))
		} else {
			line.put(0, 0, []string{"it began before the trace did", "it had not ended when the trace did"}[y], dimStyle)
		}
	}
}

func (s *instancesScreen) commands() []command {
	if s.report == nil {
		return nil
	}
	var own []command
	q := s.report.Result.Query
	if in, found := s.selected(); found {
		own = s.app.instanceCommands(q, in)
	}
	return slices.Concat(own, s.grid.sortCommands(), []command{s.filterCommand(s.show)},
		when(s.report.Result.HasStatistics(), command{showHistogram, "histogram", func() { s.app.drillInto("", narrowed(q, view.Histogram)) }}),
		when(s.report.Result.HasStacks(), command{showFlame, "flame", func() { s.app.drillInto("", narrowed(q, view.Flame)) }}),
		when(s.grid.count > 0, s.app.worstCommand(showWorst, s.report.Result)),
		[]command{{pickKeys, "group", func() {
			s.app.drillInto("grouped", narrowed(q, view.Stats))
			s.app.passOn(pickKeys)
		}}},
		s.grid.commands())
}

// worstOf returns a result's instance of the greatest value.
func worstOf(result *analysis.Result) (worst analysis.Instance) {
	for row := range result.Rows() {
		if in := result.Worst(row); row == 0 || in.Value > worst.Value {
			worst = in
		}
	}
	return worst
}

// worstCommand goes to that instance, of a result that has one.
func (a *app) worstCommand(act action, result *analysis.Result) command {
	return command{act, "", func() { a.showOnTimeline(result.Query, worstOf(result), act == showWorst) }}
}

// familyCommands leads from one instance back to the others of its query, if it has one.
func (a *app) familyCommands(q analysis.Query) []command {
	return when(view.NamesTable(q), command{showHistogram, "", func() { a.drillInto("", narrowed(q, view.Histogram)) }})
}

// instanceCommands is what can be done with one instance of a query, wherever it is shown.
func (a *app) instanceCommands(q analysis.Query, in analysis.Instance) []command {
	return []command{
		{drill, "timeline", func() { a.showOnTimeline(q, in, true) }},
		{showTimeline, "", func() { a.showOnTimeline(q, in, true) }},
		{explain, "explain", func() { a.explainInstance(q, in) }},
		{showPath, "path", func() { a.showPath(q, in) }},
		{showEvents, "events", func() { a.showEventsOf(in) }},
	}
}

// viewOfInstance is the view that a command line would need to single out an instance.
func (a *app) viewOfInstance(q analysis.Query, in analysis.Instance, show view.Show) view.View {
	clock := a.session.Clock
	q.Filter, q.By = "", nil
	conditions := []string{"start_ts == " + clock.Time(in.Start), "stop_ts == " + clock.Time(in.Stop)}
	if in.OfCPU {
		conditions = append(conditions, "cpu == "+strconv.Itoa(in.CPU))
	} else if in.Thread != model.NoThread && q.Pair == nil && q.Table != "counts" {
		// In a pair or a count, pid may be an event's field and not the thread's.
		conditions = append(conditions, "pid == "+strconv.Itoa(a.session.Trace().PID(in.Thread)))
	}
	return narrowed(q, show, conditions...)
}

// viewOfStretch is the view of a thread's or a CPU's time.
func (a *app) viewOfStretch(in analysis.Instance, show view.Show) view.View {
	v := view.View{Subject: view.Timeline, Show: show, Query: analysis.Query{Window: &analysis.Window{From: in.Start, To: in.Stop}}}
	if in.OfCPU {
		v.CPUs = []int{in.CPU}
	} else {
		v.Tasks = []string{strconv.Itoa(a.session.Trace().PID(in.Thread))}
	}
	return v
}

func (a *app) viewOf(q analysis.Query, in analysis.Instance, show view.Show) view.View {
	if !view.NamesTable(q) {
		return a.viewOfStretch(in, show)
	}
	return a.viewOfInstance(q, in, show)
}

// explainInstance explains an instance of a query or, given an empty query, any stretch of time.
func (a *app) explainInstance(q analysis.Query, in analysis.Instance) {
	a.push(&explainScreen{viewer: viewer{current: a.viewOf(q, in, view.Explain)}, subject: &in, family: q})
}

// explainStretch explains a thread's time in the time window.
func (a *app) explainStretch(thread model.Thread) {
	from, to := a.session.Span(a.window)
	a.explainInstance(analysis.Query{}, stretchOf(thread, -1, from, to))
}

func stretchOf(thread model.Thread, cpu int, from, to int64) analysis.Instance {
	return analysis.Instance{Start: from, Stop: to, Value: to - from, Thread: thread, CPU: cpu, OfCPU: thread == model.NoThread, StartRow: -1, StopRow: -1}
}

func (a *app) showPath(q analysis.Query, in analysis.Instance) {
	a.push(&timelineScreen{viewer: viewer{current: a.viewOf(q, in, view.Path)}, subject: &in, family: q, zoomed: true})
}

// showOnTimeline shows an instance close up, or within the whole trace.
func (a *app) showOnTimeline(q analysis.Query, in analysis.Instance, zoomed bool) {
	a.push(&timelineScreen{viewer: viewer{current: view.View{Subject: view.Timeline}}, subject: &in, family: q, zoomed: zoomed})
}

func (a *app) showEventsOf(in analysis.Instance) {
	a.showEventsAt(cmp.Or(in.StartRow+1, in.StopRow+1, a.session.Trace().Search(in.Start)+1) - 1)
}

func (a *app) showEventsAt(row int) {
	a.push(&eventsScreen{viewer: viewer{current: view.View{Subject: view.Events}}, wanted: row})
}
