package tui

import (
	"math"
	"slices"
	"strings"

	"tracetui/internal/expr"
	"tracetui/internal/suggest"
	"tracetui/teval/query"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// begin shows the overview, and over it the view that the command line asked for.
func (a *app) begin(first view.View) {
	overview := &overviewScreen{}
	overview.app, a.screens = a, []screen{overview}
	// A timeline's times are what it shows, not a window for tables.
	if first.Subject != view.Timeline {
		a.window = first.Query.Window
	}
	a.warn(strings.Join(a.config.Warnings, "; "))
	if first.Subject == view.Overview || first.Subject == view.Table && !view.NamesTable(first.Query) {
		return
	}
	base := viewerOf(first)
	base.fatal = true
	a.push(screenFor(base))
}

// open shows a view on a new screen.
func (a *app) open(v view.View) { a.push(screenFor(viewerOf(v))) }

func viewerOf(v view.View) viewer {
	v.Limit = 0
	return viewer{current: v, filter: v.Query.Filter}
}

// screenFor makes the screen that shows a viewer's view.
func screenFor(base viewer) screen {
	switch v := base.current; {
	case v.Subject == view.Findings:
		return &findingsScreen{viewer: base}
	case v.Subject == view.Info:
		return &healthScreen{viewer: base}
	case v.Subject == view.Events:
		return &eventsScreen{viewer: base, wanted: -1}
	case v.Show == view.Calls:
		return &callsScreen{viewer: base}
	case v.ShowsNeighbours():
		return &functionScreen{viewer: base}
	case v.Show == view.Profile:
		return &profileScreen{viewer: base}
	case v.Show == view.Explain:
		return &explainScreen{viewer: base}
	case v.Subject == view.Timeline || v.Show == view.Path:
		return &timelineScreen{viewer: base}
	case v.Show == view.Instances:
		return &instancesScreen{viewer: base}
	case v.Show == view.Histogram:
		return &histogramScreen{viewer: base}
	case v.Show == view.HeatMap:
		return &heatScreen{viewer: base, asked: v.Resolution}
	case v.Show == view.Flame:
		return &flameScreen{viewer: base}
	}
	return &statsScreen{viewer: base}
}

// narrowed is a view of some of a query's instances.
func narrowed(q query.Query, show view.Show, conditions ...string) view.View {
	q.Filter = expr.And(append([]string{q.Filter}, conditions...)...)
	if len(conditions) > 0 && show != view.Stats {
		// The row has passed already, and a part of its instances might not.
		q.Having = ""
	}
	return view.View{Subject: view.Table, Query: q, Show: show}
}

// drillInto shows a view whose filter is part of how the user got there, and so is not theirs to edit.
func (a *app) drillInto(name string, v view.View) {
	a.push(screenFor(viewer{current: v, scope: v.Query.Filter, name: name, drilled: true}))
}

// commands lists what the top screen accepts, and then what all do.
func (a *app) commands() []keys.Command {
	if a.session == nil {
		return []keys.Command{keys.Quit.Do("quit", a.quit)}
	}
	var own []keys.Command
	if a.top().isReady() {
		own = a.top().commands()
	}
	if a.session.Whole != nil {
		return append(own, a.wholeCommands()...)
	}
	hasCPUs := a.session.HasSchedule() && a.session.Info.CPUs > 0
	return slices.Concat(a.liveCommands(), own, keys.When(len(a.screens) > 1, keys.GoBack.Do("back", a.pop)), keys.When(hasCPUs, keys.ExplainCPU.Do("", a.askCPU)), []keys.Command{
		keys.ExportView.Do("export", a.askExport),
		keys.BuildDelta.Do("new delta", func() { a.buildDelta("") }),
		keys.ShowTimeline.Do("", func() { a.open(view.View{Subject: view.Timeline}) }),
		keys.ShowEvents.Do("", func() { a.open(view.View{Subject: view.Events}) }),
		keys.ShowHealth.Do("health", func() { a.open(view.View{Subject: view.Info}) }),
		keys.CopyCommand.Do("copy command", a.copyCommand),
		keys.GoTo.Do("go to", a.askGoTo),
		keys.WindowFrom.Do("window", func() { a.setWindow(0) }),
		keys.WindowTo.Do("window", func() { a.setWindow(1) }),
		keys.WindowClear.Do("", func() { a.window = nil }),
		keys.ShowHelp.Do("help", a.showHelp),
		keys.Quit.Do("quit", a.quit),
	})
}

// A timed screen has a cursor that stands on a moment or an interval.
type timed interface {
	moment() (from, to int64, ok bool)
}

// A seekable screen can move its cursor to a time.
type seekable interface{ seek(ts int64) }

// setWindow sets one end of the window, 0 or 1, from the cursor, or else asks for it.
func (a *app) setWindow(end int) {
	apply := func(ts int64) {
		w := query.Window{From: math.MinInt64, To: math.MaxInt64}
		if a.window != nil {
			w = *a.window
		}
		switch {
		case end == 0 && ts > w.To:
			w = query.Window{From: ts, To: math.MaxInt64}
		case end == 0:
			w.From = ts
		case ts < w.From:
			w = query.Window{From: ts, To: w.From}
		default:
			w.To = ts
		}
		a.window = &w
	}
	if s, ok := a.top().(timed); ok {
		if from, to, ok := s.moment(); ok {
			apply([]int64{from, to}[end])
			return
		}
	}
	a.ask(&widget.Prompt{Label: []string{"window from", "window to"}[end], Help: "a time such as " + a.sampleTime() + ", or +300ms from the start",
		Accept: func(text string) error {
			ts, err := a.session.Clock.ParseTime(text, a.session.Info.Start)
			if err == nil {
				apply(ts)
			}
			return err
		}})
}

func (a *app) sampleTime() string {
	info := a.session.Info
	return a.session.Clock.TimeAt(info.Start+(info.End-info.Start)/2, (info.End-info.Start)/1000)
}

func (a *app) askGoTo() {
	places := map[string]view.View{"events": {Subject: view.Events}, "timeline": {Subject: view.Timeline}, "health": {Subject: view.Info}, "findings": {Subject: view.Findings}}
	var names []string
	for _, t := range a.session.Tables() {
		places[t.Name], names = view.View{Subject: view.Table, Query: query.Query{Table: t.Name}}, append(names, t.Name)
	}
	names = append(names, "events", "timeline", "health", "findings")
	a.ask(&widget.Prompt{Label: "go to", Help: "a table's name, a time such as " + a.sampleTime() + ", or +300ms", Words: names,
		Accept: func(text string) error {
			text = strings.TrimSpace(text)
			if text == "" {
				return nil
			}
			if !strings.ContainsAny(text[:1], "0123456789+-.") {
				matches := widget.Completions(names, text)
				if len(matches) == 0 {
					return suggest.Unknown("table", text, names)
				}
				a.open(places[matches[0]])
				return nil
			}
			ts, err := a.session.Clock.ParseTime(text, a.session.Info.Start)
			if s, ok := a.top().(seekable); ok && err == nil {
				s.seek(ts)
			} else if err == nil {
				a.open(view.View{Subject: view.Timeline, At: &ts})
			}
			return err
		}})
}
