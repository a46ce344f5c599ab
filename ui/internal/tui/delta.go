package tui

import (
	"cmp"
	"fmt"
	"slices"

	"tracetui/internal/units"
	"tracetui/teval"
	"tracetui/teval/analysis"
	"tracetui/ui/internal/hints"
	"tracetui/ui/internal/view"
)

// deltaScreen builds a table from two events, and shows how well they pair while the user chooses.
type deltaScreen struct {
	screenState
	pair      analysis.Pair
	suggested []hints.Key
	cursor    listCursor
	preview   *view.Report
	fault     error
}

// A setting is a row of the form. Space changes it.
type setting struct {
	label, value, remark string
	change               func()
}

// mostSuggestions keeps the form on a small screen.
const mostSuggestions = 5

func newDeltaScreen(pair analysis.Pair) *deltaScreen { return &deltaScreen{pair: pair} }

// buildDelta asks for the start event, unless it is given, and then for the stop.
func (a *app) buildDelta(start string) {
	if start == "" {
		a.pickStart(a.buildDelta)
		return
	}
	a.pickStop(start, func(stop string, keys []string) {
		a.push(newDeltaScreen(analysis.Pair{Start: start, Stop: stop, Keys: keys}))
	})
}

func (a *app) pickStart(picked func(string)) {
	var choices []choice
	for _, e := range hints.Events(a.session.Trace()) {
		choices = append(choices, choice{e.Name, fmt.Sprintf("%11s", units.Count(e.Count))})
	}
	a.pick(&picker{title: "the event that starts it", choices: choices, one: picked})
}

// pickStop offers the likeliest stops first, and gives the picked one with its likeliest key.
func (a *app) pickStop(start string, picked func(stop string, keys []string)) {
	trace := a.session.Trace()
	a.start(&a.top().state().job, func(j *job) func() {
		stops := hints.Stops(j.ctx, trace, start)
		return func() {
			var choices []choice
			for _, stop := range stops {
				remark := fmt.Sprintf("%11s", units.Count(stop.Count))
				if stop.Name == start {
					remark += "  its period"
				} else if stop.Key.Spec != "" {
					remark += fmt.Sprintf("  %3.0f%% by %s", 100*stop.Key.Rate, stop.Key.Spec)
				}
				choices = append(choices, choice{stop.Name, remark})
			}
			a.pick(&picker{title: "what stops a " + start, choices: choices, one: func(name string) {
				key := stops[slices.IndexFunc(stops, func(s hints.Stop) bool { return s.Name == name })].Key.Spec
				picked(name, slices.DeleteFunc([]string{key}, func(key string) bool { return key == "" }))
			}})
		}
	})
}

func (s *deltaScreen) title() string  { return "new delta" }
func (s *deltaScreen) click(_, y int) { s.cursor.clickAt(y) }

func (s *deltaScreen) view() view.View {
	pair := s.pair
	return view.View{Subject: view.Table, Query: analysis.Query{Pair: &pair, Window: s.app.window}}
}

func (s *deltaScreen) load() {
	trace, pair := s.app.session.Trace(), s.pair
	s.app.start(&s.job, func(*job) func() {
		keys := hints.Keys(trace, pair.Start, pair.Stop)
		return func() {
			s.suggested = keys[:min(len(keys), mostSuggestions)]
			s.cursor.at = 2
			s.try()
		}
	})
}

// try pairs the events as the form now says.
func (s *deltaScreen) try() {
	const samples = 30
	for _, spec := range s.pair.Keys {
		if !slices.ContainsFunc(s.suggested, func(k hints.Key) bool { return k.Spec == spec }) {
			s.suggested = append(s.suggested, hints.Key{Spec: spec, Rate: -1})
		}
	}
	session, v := s.app.session, s.view()
	v.Show, v.Limit = view.Instances, samples
	s.app.start(&s.background, func(j *job) func() {
		report, err := session.Render(j.ctx, v)
		return func() { s.preview, s.fault = report, err }
	})
}

// edit asks for one of the pair's texts.
func (s *deltaScreen) edit(label, help string, value *string, check func(string) error, events ...string) func() {
	return func() {
		trace := s.app.session.Trace()
		p := &prompt{label: label, help: help, check: check, words: trace.AttributeNames(slices.Concat(trace.Lookup(events[0]), trace.Lookup(events[len(events)-1]))...)}
		p.accept = func(text string) error {
			*value = text
			s.try()
			return nil
		}
		s.app.ask(p)
		p.fill(*value)
	}
}

func (s *deltaScreen) condition(label string, value *string, event string) setting {
	trace := s.app.session.Trace()
	return setting{label, cmp.Or(*value, "always"), "", s.edit(label, "a filter on "+event+"; empty for none", value, func(expression string) error {
		_, err := trace.Filter(expression, trace.Lookup(event)...)
		return err
	}, event)}
}

func (s *deltaScreen) addKey() {
	trace := s.app.session.Trace()
	s.app.ask(&prompt{
		label: "key", help: `FIELD, FIELD=STOPFIELD, or a capture: buf/^begin (\d+)/=buf/^end (\d+)/`,
		words: trace.AttributeNames(slices.Concat(trace.Lookup(s.pair.Start), trace.Lookup(s.pair.Stop))...),
		accept: func(spec string) error {
			if spec != "" {
				s.pair.Keys = toggled(s.pair.Keys, spec)
				s.try()
			}
			return nil
		},
	})
}

var policyMeanings = map[teval.Policy]string{
	teval.Last: "a new start replaces the open one", teval.First: "the first start stays open",
	teval.Nested: "starts stack up; a stop takes the newest", teval.FIFO: "starts queue; a stop takes the oldest",
}

func (s *deltaScreen) settings() []setting {
	a, p := s.app, &s.pair
	restart := func(start string) {
		a.pickStop(start, func(stop string, keys []string) {
			*p = analysis.Pair{Start: start, Stop: stop, Keys: keys, Policy: p.Policy}
			s.load()
		})
	}
	settings := []setting{{"start", p.Start, "", func() { a.pickStart(restart) }}, {"stop", p.Stop, "", func() { restart(p.Start) }}}
	for _, key := range s.suggested {
		remark := ""
		if key.Rate >= 0 {
			remark = fmt.Sprintf("%3.0f%% of a sample match, %s", 100*key.Rate, units.Plural(key.Values, "value"))
		}
		settings = append(settings, setting{"", checkbox(slices.Contains(p.Keys, key.Spec)) + key.Spec, remark, func() {
			p.Keys = toggled(p.Keys, key.Spec)
			s.try()
		}})
	}
	settings = append(settings,
		setting{"", " +  another key", "other fields, or a regexp capture", s.addKey},
		s.condition("start if", &p.StartIf, p.Start), s.condition("stop if", &p.StopIf, p.Stop),
		setting{"policy", p.Policy.String(), policyMeanings[p.Policy], func() {
			p.Policy = (p.Policy + 1) % teval.Policy(len(policyMeanings))
			s.try()
		}},
		setting{"thread", cmp.Or(p.Thread, "automatic"), "", s.edit("thread", "the field that holds the pid an instance belongs to", &p.Thread, nil, p.Start, p.Stop)})
	settings[2].label = "keys"
	return settings
}

func (s *deltaScreen) draw(r region) {
	const labelWidth, valueWidth = 10, 28
	settings := s.settings()
	s.cursor.setCount(len(settings))
	form, pane := r.split(min(len(settings), r.h-2))
	for y, i := range s.cursor.visible(form) {
		form.put(margin, y, settings[i].label, dimStyle)
		x := form.put(margin+labelWidth, y, settings[i].value, plainStyle)
		if form.put(max(x, margin+labelWidth+valueWidth)+gutter, y, settings[i].remark, dimStyle); i == s.cursor.at {
			form.highlight(y)
		}
	}
	switch body := pane.rows(1, pane.h).inset(margin); {
	case s.fault != nil && !s.background.running():
		pane.rule(0, "")
		body.paragraph(0, s.fault.Error(), badStyle)
	case s.preview == nil || s.fault != nil:
		pane.rule(0, "pairing…")
	default:
		s.drawPreview(pane, body)
	}
}

func (s *deltaScreen) drawPreview(pane, body region) {
	session, c := s.app.session, *s.preview.Result.Pairing
	starts := c.Matched + c.Replaced + c.Ignored + c.NeverStopped + c.Dropped + c.Backwards
	title := fmt.Sprintf("%.1f%% of starts matched", 100*float64(c.Matched)/float64(max(starts, 1)))
	if s.background.running() {
		title += "…"
	}
	pane.rule(0, title)
	y := body.paragraph(0, view.PairingText(c, false), plainStyle)
	for row := 0; row < s.preview.Sheet.Rows && y < body.h; row, y = row+1, y+1 {
		const width, nameWidth = 10, 16
		in := s.preview.Instance(s.preview.Sheet.ID(row))
		body.columns(0, width).putRight(y, session.Clock.Duration(in.Value), boldStyle)
		x := body.put(width+gutter, y, session.Clock.Time(in.Start), dimStyle) + gutter
		body.columns(x, nameWidth).put(0, y, in.Name, accentStyle)
		body.put(x+nameWidth+gutter, y, string(session.Trace().Event(in.StartRow).AppendText(nil)), dimStyle)
	}
}

func (s *deltaScreen) commands() []command {
	settings := s.settings()
	s.cursor.setCount(len(settings))
	return append([]command{
		{drill, "open the table", func() { s.app.push(screenFor(s.view())) }},
		{toggle, "tick or change", settings[s.cursor.at].change},
	}, s.cursor.commands()...)
}
