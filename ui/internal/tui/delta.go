package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/teval"
	"tracetui/teval/query"
	"tracetui/ui/internal/hints"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// deltaScreen builds a table from two events, and shows how well they pair while the user chooses.
type deltaScreen struct {
	screenState
	pair      query.Pair
	suggested []hints.Key
	cursor    widget.List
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

// buildDelta asks for the start event, unless it is given, and then for the stop.
func (a *app) buildDelta(start string) {
	if start == "" {
		a.pickStart(a.buildDelta)
		return
	}
	a.pickStop(start, func(stop string, specs []string) {
		a.push(&deltaScreen{pair: query.Pair{Start: start, Stop: stop, Keys: specs}})
	})
}

func (a *app) pickStart(picked func(string)) {
	var choices []widget.Choice
	for _, e := range hints.Events(a.session.Trace) {
		choices = append(choices, widget.Choice{Name: e.Name, Remark: fmt.Sprintf("%11s", units.Count(e.Count))})
	}
	a.pick(&widget.Picker{Title: "the event that starts it", Choices: choices, One: picked})
}

// pickStop offers the likeliest stops first, and gives the picked one with its likeliest key.
func (a *app) pickStop(start string, picked func(stop string, specs []string)) {
	trace := a.session.Trace
	a.start(&a.top().state().job, func(j *job) func() {
		stops := hints.Stops(j.ctx, trace, start)
		return func() {
			var choices []widget.Choice
			for _, stop := range stops {
				remark := fmt.Sprintf("%11s", units.Count(stop.Count))
				if stop.Name == start {
					remark += "  its period"
				} else if stop.Key.Spec != "" {
					remark += fmt.Sprintf("  %3.0f%% by %s", 100*stop.Key.Rate, stop.Key.Spec)
				}
				choices = append(choices, widget.Choice{Name: stop.Name, Remark: remark})
			}
			a.pick(&widget.Picker{Title: "what stops a " + start, Choices: choices, One: func(name string) {
				key := stops[slices.IndexFunc(stops, func(s hints.Stop) bool { return s.Name == name })].Key.Spec
				picked(name, slices.DeleteFunc([]string{key}, func(key string) bool { return key == "" }))
			}})
		}
	})
}

func (s *deltaScreen) title() string  { return "new delta" }
func (s *deltaScreen) click(_, y int) { s.cursor.ClickAt(y) }

func (s *deltaScreen) view() view.View {
	pair := s.pair
	return view.View{Subject: view.Table, Query: query.Query{Pair: &pair, Window: s.app.window}}
}

// isStale is true while the form has not been tried as it now stands.
func (s *deltaScreen) isStale() bool {
	return s.preview == nil && s.fault == nil && !s.background.running()
}

func (s *deltaScreen) load() {
	s.background.cancel()
	s.preview, s.fault = nil, nil
	trace, pair := s.app.session.Trace, s.pair
	s.app.start(&s.job, func(*job) func() {
		likely := hints.Keys(trace, pair.Start, pair.Stop)
		return func() {
			s.suggested = likely[:min(len(likely), mostSuggestions)]
			s.cursor.At = 2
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
		trace := s.app.session.Trace
		p := &widget.Prompt{Label: label, Help: help, Text: *value, Check: check, Words: trace.AttributeNames(slices.Concat(trace.Lookup(events[0]), trace.Lookup(events[len(events)-1]))...)}
		p.Accept = func(text string) error {
			*value = text
			s.try()
			return nil
		}
		s.app.ask(p)
	}
}

func (s *deltaScreen) condition(label string, value *string, event string) setting {
	trace := s.app.session.Trace
	return setting{label, cmp.Or(*value, "always"), "", s.edit(label, "a filter on "+event+"; empty for none", value, func(expression string) error {
		_, err := trace.Filter(expression, trace.Lookup(event)...)
		return err
	}, event)}
}

func (s *deltaScreen) addKey() {
	trace := s.app.session.Trace
	s.app.ask(&widget.Prompt{
		Label: "key", Help: `FIELD, FIELD=STOPFIELD, or a capture: buf/^begin (\d+)/=buf/^end (\d+)/`,
		Words: trace.AttributeNames(slices.Concat(trace.Lookup(s.pair.Start), trace.Lookup(s.pair.Stop))...),
		Accept: func(spec string) error {
			if spec != "" {
				s.pair.Keys = widget.Toggled(s.pair.Keys, spec)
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
		a.pickStop(start, func(stop string, specs []string) {
			*p = query.Pair{Start: start, Stop: stop, Keys: specs, Policy: p.Policy}
			s.load()
		})
	}
	settings := []setting{{"start", p.Start, "", func() { a.pickStart(restart) }}, {"stop", p.Stop, "", func() { restart(p.Start) }}}
	for _, key := range s.suggested {
		remark := ""
		if key.Rate >= 0 {
			remark = fmt.Sprintf("%3.0f%% of a sample match, %s", 100*key.Rate, units.Plural(key.Values, "value"))
		}
		settings = append(settings, setting{"", widget.Checkbox(slices.Contains(p.Keys, key.Spec)) + key.Spec, remark, func() {
			p.Keys = widget.Toggled(p.Keys, key.Spec)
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

func (s *deltaScreen) draw(r canvas.Region) {
	const labelWidth, valueWidth = 10, 28
	settings := s.settings()
	s.cursor.SetCount(len(settings))
	form, pane := r.Split(min(len(settings), r.H-2))
	for y, i := range s.cursor.Visible(form) {
		form.Put(widget.Margin, y, settings[i].label, canvas.Dim)
		x := form.Put(widget.Margin+labelWidth, y, settings[i].value, canvas.Plain)
		form.Put(max(x, widget.Margin+labelWidth+valueWidth)+widget.Gutter, y, settings[i].remark, canvas.Dim)
		if i == s.cursor.At {
			form.Highlight(y)
		}
	}
	switch body := pane.Rows(1, pane.H).Inset(widget.Margin); {
	case s.fault != nil && !s.background.running():
		pane.Rule(0, "")
		body.Paragraph(0, s.fault.Error(), canvas.Bad)
	case s.preview == nil || s.fault != nil:
		pane.Rule(0, "pairing…")
	default:
		s.drawPreview(pane, body)
	}
}

func (s *deltaScreen) drawPreview(pane, body canvas.Region) {
	session, c := s.app.session, *s.preview.Result.Set.Pairing
	starts := c.Matched + c.Replaced + c.Ignored + c.NeverStopped + c.Dropped + c.Backwards
	title := fmt.Sprintf("%.1f%% of starts matched", 100*float64(c.Matched)/float64(max(starts, 1)))
	if s.background.running() {
		title += "…"
	}
	pane.Rule(0, title)
	y := body.Paragraph(0, view.PairingText(c, false), canvas.Plain)
	for row := 0; row < s.preview.Sheet.Rows && y < body.H; row, y = row+1, y+1 {
		const width, nameWidth = 10, 16
		in := s.preview.Instance(s.preview.Sheet.ID(row))
		body.Columns(0, width).PutRight(y, session.Clock.Duration(in.Value), canvas.Bold)
		x := body.Put(width+widget.Gutter, y, session.Clock.Time(in.Start), canvas.Dim) + widget.Gutter
		body.Columns(x, nameWidth).Put(0, y, in.Name, canvas.Accent)
		body.Put(x+nameWidth+widget.Gutter, y, session.EventText(session.Trace.Event(in.StartRow)), canvas.Dim)
	}
}

func (s *deltaScreen) commands() []keys.Command {
	settings := s.settings()
	s.cursor.SetCount(len(settings))
	return append([]keys.Command{
		keys.Drill.Do("open the table", func() { s.app.open(s.view()) }),
		keys.Toggle.Do("tick or change", settings[s.cursor.At].change),
	}, s.cursor.Commands()...)
}

// deltaName writes the words that the two events share once: "ext4_sync_file_enter → exit".
func deltaName(d hints.Delta) string {
	stem := d.Pair.Start[:strings.LastIndexByte(d.Pair.Start, '_')+1]
	if strings.HasPrefix(d.Pair.Stop, d.Pair.Start) {
		stem = ""
	}
	return d.Pair.Start + " → " + strings.TrimPrefix(d.Pair.Stop, stem)
}

func drawReadyDelta(r canvas.Region, d hints.Delta) {
	x := r.Put(widget.Margin, 0, deltaName(d), canvas.Accent)
	r.Put(x+widget.Gutter, 0, units.Plural(d.Count, "start")+", paired by "+strings.Join(d.Pair.Keys, ", "), canvas.Dim)
}

func (a *app) readyDeltaCommands(d hints.Delta) []keys.Command {
	return []keys.Command{
		keys.Drill.Do("open", func() { a.open(view.DeltaView(d)) }),
		keys.BuildDelta.Do("edit delta", func() { a.push(&deltaScreen{pair: d.Pair}) }),
	}
}
