package tui

import (
	"fmt"
	"slices"
	"strconv"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// eventsScreen lists raw events, with all that is known of the selected one.
type eventsScreen struct {
	viewer
	grid widget.Grid
	// wanted is the row of the trace to put the cursor on once the list is ready, or -1.
	wanted int
	// stack is that of the event in stackRow. Naming its frames may mean reading binaries, so a job does it.
	stack    []model.Frame
	stackRow int
}

func (s *eventsScreen) title() string  { return "events" }
func (s *eventsScreen) click(_, y int) { s.grid.ClickAt(y) }

func (s *eventsScreen) load() {
	if at := s.current.At; at != nil && s.report == nil {
		s.wanted = s.app.session.Trace.Search(*at)
	}
	s.show(s.current)
}

func (s *eventsScreen) view() view.View {
	v := s.current
	if e, found := s.selected(); found {
		v.At = new(e.Time())
	}
	return v
}

func (s *eventsScreen) show(next view.View) {
	if e, found := s.selected(); found {
		s.wanted = e.Row()
	}
	s.display(next, func(r *view.Report) {
		s.grid.Show(&s.viewer, r.ForPeople())
		s.grid.Finder.Tester = r.Events.Tester
		s.grid.CentreOn(r.Events.Nearest(s.wanted))
		s.stackRow = -1
	})
}

func (s *eventsScreen) selected() (model.Event, bool) {
	id, found := s.grid.Selected()
	if !found {
		return model.Event{}, false
	}
	return s.report.Events.Event(id), true
}

func (s *eventsScreen) moment() (from, to int64, ok bool) {
	if e, found := s.selected(); found {
		return e.Time(), e.Time(), true
	}
	return 0, 0, false
}

func (s *eventsScreen) seek(ts int64) {
	s.grid.CentreOn(s.report.Events.Nearest(s.app.session.Trace.Search(ts)))
}

// drawEventLine draws an event in one row, outside a grid.
func drawEventLine(r canvas.Region, session *view.Session, e model.Event) {
	x := r.Put(0, 0, session.Clock.Time(e.Time()), canvas.Dim) + 1
	if e.CPU() >= 0 {
		x = r.Put(x, 0, fmt.Sprintf("[%d]", e.CPU()), canvas.Dim) + 1
	}
	if r.W > 100 {
		const commWidth = 15
		r.Columns(x, commWidth).Put(0, 0, e.Comm(), canvas.Plain)
		x += commWidth + 1
	}
	r.Put(r.Put(x, 0, e.Type().Name(), canvas.Accent)+1, 0, session.EventText(e), canvas.Plain)
}

func (s *eventsScreen) draw(r canvas.Region) {
	if s.filter != "" {
		r = s.drawCaption(r, "", "")
	}
	e, found := s.selected()
	s.status = ""
	if found {
		s.status = units.Count(s.grid.At+1) + " of " + units.Count(s.grid.Count)
	}
	if !found || r.H < 12 {
		s.grid.Draw(r)
		return
	}
	list, pane := r.Split(r.H - min(max(r.H/3, 6), 14))
	s.grid.Draw(list)
	name := e.Type().Name()
	if system := e.Type().System(); system != "" {
		name = system + ":" + name
	}
	pane.Rule(0, name)
	s.drawDetail(pane.Rows(1, pane.H).Inset(widget.Margin), e)
}

func (s *eventsScreen) drawDetail(r canvas.Region, e model.Event) {
	// The list may have cut the event's text short.
	x, y := 0, 0
	if words := s.app.session.EventText(e); s.grid.Cuts("info", words) {
		y = min(r.Rows(0, r.H/2).Paragraph(0, words, canvas.Plain), r.H/2)
	}
	field := func(name, value string) {
		if width := text.Width(name+text.Safe(value)) + 1; x > 0 && x+width > r.W {
			x, y = 0, y+1
		}
		x = r.Put(x, y, name, canvas.Dim) + 1
		if x+text.Width(text.Safe(value)) > r.W {
			x, y = 0, r.Columns(x, r.W).Paragraph(y, value, canvas.Plain)
			return
		}
		x = r.Put(x, y, value, canvas.Plain) + 3
	}
	for _, f := range e.Type().Fields() {
		if value, present := f.Text(e); present {
			field(f.Name(), value)
		}
	}
	if e.PID() >= 0 {
		field("thread", e.Comm()+" "+strconv.Itoa(e.PID()))
	}
	if trace := s.app.session.Trace; s.stackRow != e.Row() && trace.HasStacks() {
		s.stack, s.stackRow = nil, e.Row()
		s.app.start(&s.background, func(*job) func() {
			stack := trace.Frames(e.Stack())
			// Where a sample fell is its whole point. Any other event's stack begins in the tracer.
			for e.Type().System() != "perf" && len(stack) > 1 && kernel.IsMachinery(stack[0].Symbol) {
				stack = stack[1:]
			}
			return func() { s.stack = stack }
		})
	}
	for i, frame := range s.stack {
		if i == 0 {
			x, y = 0, y+min(x, 1)
			field("stack", frame.Symbol)
		} else {
			x = max(x-2, 0)
			field("←", frame.Symbol)
		}
	}
}

// fieldChoices lists an event's own fields first, and then all other names.
func (s *eventsScreen) fieldChoices() (choices []widget.Choice) {
	trace := s.app.session.Trace
	names := trace.AttributeNames()
	if e, found := s.selected(); found {
		for _, f := range e.Type().Fields() {
			value, _ := f.Text(e)
			choices = append(choices, widget.Choice{Name: f.Name(), Remark: text.Fit(text.Safe(value), 30)})
			names = slices.DeleteFunc(names, func(name string) bool { return name == f.Name() })
		}
	}
	return append(choices, widget.PlainChoices(names)...)
}

func (s *eventsScreen) pickFields() {
	s.app.pick(&widget.Picker{Title: "fields to show as columns", Choices: s.fieldChoices(), Ticked: s.current.Fields, Several: func(names []string) {
		next := s.current
		next.Fields = names
		s.show(next)
	}})
}

func (s *eventsScreen) pickFrequency() {
	s.app.pick(&widget.Picker{Title: "count the values of", Choices: s.fieldChoices(), One: func(name string) {
		q := query.Query{Table: "counts", If: s.current.Query.Filter, By: []string{name}}
		if e, found := s.selected(); found && e.Type().Field(name) != nil {
			q.Event = e.Type().Name()
			// The filter may name fields of other events.
			if _, err := s.app.session.Trace.Filter(q.If, e.Type()); err != nil {
				q.Event, q.By = "", []string{"start." + name}
			}
		}
		s.app.drillInto(name+" frequency", view.View{Subject: view.Table, Query: q})
	}})
}

// pickGraph opens a timeline with a numeric field of an event's type, and asks which if there are several.
func (s *eventsScreen) pickGraph(e model.Event) {
	draw := func(name string) {
		s.app.open(view.View{Subject: view.Timeline, Lanes: []string{name}, At: new(e.Time())})
	}
	var choices []widget.Choice
	for _, f := range e.Type().Fields() {
		if value, _ := f.Text(e); f.IsNumber() {
			choices = append(choices, widget.Choice{Name: e.Type().Name() + "." + f.Name(), Remark: text.Fit(text.Safe(value), 30)})
		}
	}
	switch len(choices) {
	case 0:
		s.app.warn(e.Type().Name() + " has no numeric field")
	case 1:
		draw(choices[0].Name)
	default:
		s.app.pick(&widget.Picker{Title: "draw over time", Choices: choices, One: draw})
	}
}

func (s *eventsScreen) commands() []keys.Command {
	a, trace := s.app, s.app.session.Trace
	e, found := s.selected()
	onTimeline := func() {
		in := intervalOf(e.Thread(), e.CPU(), e.Time(), e.Time())
		in.OfCPU = in.OfCPU || trace.IsIdle(in.Thread)
		a.showOnTimeline(query.Query{}, in, true)
	}
	return slices.Concat([]keys.Command{
		keys.SetFilter.Do("filter", func() {
			s.askFilter(`event == "sched_switch" && prev_state == "D"`, trace.AttributeNames(), func(expression string) error {
				_, err := trace.Filter(expression)
				return err
			}, s.show)
		}),
		keys.Find.Do("find", s.grid.Finder.Ask),
		keys.ShowFrequency.Do("frequency", s.pickFrequency),
		keys.PickColumns.Do("fields", s.pickFields),
	}, keys.When(found,
		keys.ShowTimeline.Do("timeline", onTimeline),
		keys.Drill.Do("", onTimeline),
		keys.DrawField.Do("over time", func() { s.pickGraph(e) }),
		keys.BuildDelta.Do("delta from this", func() { a.buildDelta(e.Type().Name()) }),
	), s.grid.Commands())
}
