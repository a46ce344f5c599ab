package tui

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"tracetui/internal/expr"
	"tracetui/internal/suggest"
	"tracetui/teval/analysis"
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
	if first.Subject == view.Overview || first.Subject == view.Table && !view.NamesTable(first.Query) {
		return
	}
	s := screenFor(first)
	if v, ok := s.(interface{ asked() }); ok {
		v.asked()
	}
	a.push(s)
}

// screenFor makes the screen that shows a view.
func screenFor(v view.View) screen {
	v.Limit = 0
	base := viewer{current: v, filter: v.Query.Filter}
	switch {
	case v.Subject == view.Info:
		return &healthScreen{viewer: base}
	case v.Subject == view.Events:
		return &eventsScreen{viewer: base, wanted: -1}
	case v.Show == view.Explain:
		return &explainScreen{viewer: base}
	case v.Subject == view.Timeline || v.Show == view.Path:
		return &timelineScreen{viewer: base}
	}
	return tableScreen(base)
}

func tableScreen(base viewer) screen {
	switch cmp.Or(base.current.Show, view.Stats) {
	case view.Instances:
		return &instancesScreen{viewer: base}
	case view.Histogram:
		return &histogramScreen{viewer: base}
	case view.HeatMap:
		return &heatScreen{viewer: base}
	case view.Flame:
		return &flameScreen{viewer: base}
	}
	return &statsScreen{viewer: base}
}

// narrowed is a view of some of a query's instances.
func narrowed(q analysis.Query, show view.Show, conditions ...string) view.View {
	q.Filter = expr.And(append([]string{q.Filter}, conditions...)...)
	return view.View{Subject: view.Table, Query: q, Show: show}
}

// drillInto shows a view whose filter is part of how the user got there, and so is not theirs to edit.
func (a *app) drillInto(name string, v view.View) {
	a.push(tableScreen(viewer{current: v, scope: v.Query.Filter, name: name, drilled: true}))
}

// commands lists what the top screen accepts, and then what all do.
func (a *app) commands() []command {
	if a.session == nil {
		return []command{{quit, "quit", a.quit}}
	}
	return slices.Concat(a.top().commands(), when(len(a.screens) > 1, command{goBack, "back", a.pop}), []command{
		{exportView, "export", a.askExport},
		{buildDelta, "new delta", func() { a.buildDelta("") }},
		{showTimeline, "", func() { a.push(screenFor(view.View{Subject: view.Timeline})) }},
		{showEvents, "", func() { a.push(screenFor(view.View{Subject: view.Events})) }},
		{showHealth, "health", func() { a.push(screenFor(view.View{Subject: view.Info})) }},
		{copyCommand, "copy command", a.copyCommand},
		{goTo, "go to", a.askGoTo},
		{windowFrom, "window", func() { a.setWindow(0) }},
		{windowTo, "window", func() { a.setWindow(1) }},
		{windowClear, "", func() { a.window = nil }},
		{showHelp, "help", a.showHelp},
		{quit, "quit", a.quit},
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
		w := analysis.Window{From: math.MinInt64, To: math.MaxInt64}
		if a.window != nil {
			w = *a.window
		}
		switch {
		case end == 0 && ts > w.To:
			w = analysis.Window{From: ts, To: math.MaxInt64}
		case end == 0:
			w.From = ts
		case ts < w.From:
			w = analysis.Window{From: ts, To: w.From}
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
	a.ask(&prompt{label: []string{"window from", "window to"}[end], help: "a time such as " + a.sampleTime() + ", or +300ms from the start",
		accept: func(text string) error {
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
	places := map[string]view.View{"events": {Subject: view.Events}, "timeline": {Subject: view.Timeline}, "health": {Subject: view.Info}}
	var names []string
	for _, t := range a.session.Tables() {
		places[t.Name], names = view.View{Subject: view.Table, Query: analysis.Query{Table: t.Name}}, append(names, t.Name)
	}
	names = append(names, "events", "timeline", "health")
	a.ask(&prompt{label: "go to", help: "a table's name, a time such as " + a.sampleTime() + ", or +300ms", words: names,
		accept: func(text string) error {
			if text = strings.TrimSpace(text); text == "" {
				return nil
			}
			if !strings.ContainsAny(text[:1], "0123456789+-.") {
				matches := completions(names, text)
				if len(matches) == 0 {
					return suggest.Unknown("table", text, names)
				}
				a.push(screenFor(places[matches[0]]))
				return nil
			}
			ts, err := a.session.Clock.ParseTime(text, a.session.Info.Start)
			if s, ok := a.top().(seekable); ok && err == nil {
				s.seek(ts)
			} else if err == nil {
				a.push(screenFor(view.View{Subject: view.Timeline, At: &ts}))
			}
			return err
		}})
}
