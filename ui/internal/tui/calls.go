package tui

import (
	"context"
	"fmt"
	"slices"

	"tracetui/internal/units"
	"tracetui/teval/query"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// callsScreen shows one call as code: its callees, indented, with what happened inside them.
type callsScreen struct {
	viewer

	outline   *view.Outline
	unfolded  []bool // by line
	onlyCalls bool
	// slowest is the line at the end of the slowest path.
	slowest int
	// shown lists the lines that are not folded away, and cursor is a place in it.
	shown  []int
	cursor widget.List
	// found is the place among all lines at which the finder stands.
	found  widget.List
	finder widget.Finder
}

func (s *callsScreen) title() string  { return "calls" }
func (s *callsScreen) isStale() bool  { return s.report == nil }
func (s *callsScreen) click(_, y int) { s.cursor.ClickAt(y) }

func (s *callsScreen) load() {
	if s.report != nil {
		return
	}
	session, list := s.app.session, investigate(s.app.session, s.current, s.subject)
	var outline *view.Outline
	s.compute(func(ctx context.Context) (*view.Report, error) {
		r, err := list(ctx)
		if err == nil {
			outline, err = session.NewOutline(ctx, r.Calls)
		}
		return r, err
	}, func(context.Context, *view.Report) func() {
		return func() { s.setOutline(outline) }
	})
}

// setOutline shows a short outline whole, and of a long one the callees that take a tenth of the time.
func (s *callsScreen) setOutline(o *view.Outline) {
	const shortOutline = 40
	s.outline, s.slowest, s.unfolded = o, o.Slowest(0), make([]bool, len(o.Lines))
	for i := range o.Lines {
		s.unfolded[i] = i == 0 || len(o.Lines) <= shortOutline || o.Duration(i) >= o.Duration(0)/10
	}
	s.found.SetCount(len(o.Lines))
	s.finder = widget.Finder{Host: &s.viewer, Cursor: &s.found, Tester: s.tester}
	s.status = units.Plural(len(o.Calls)-1, "call") + " inside"
	s.choose(0)
}

func (s *callsScreen) tester(matches func(string) bool) func(int) bool {
	return func(line int) bool { return matches(s.words(line)) }
}

// choose puts the cursor on a line, and unfolds as far as it takes to show it.
func (s *callsScreen) choose(line int) {
	lines := s.outline.Lines
	s.onlyCalls = s.onlyCalls && lines[line].Kind == view.CallLine
	for above := lines[line].Parent; above >= 0; above = lines[above].Parent {
		s.unfolded[above] = true
	}
	s.shown = s.shown[:0]
	for i := 0; i < len(lines); {
		if !s.onlyCalls || lines[i].Kind == view.CallLine {
			s.shown = append(s.shown, i)
		}
		if s.unfolded[i] {
			i++
		} else {
			i = lines[i].End
		}
	}
	at, _ := slices.BinarySearch(s.shown, line)
	s.cursor.SetCount(len(s.shown))
	s.cursor.CentreOn(at)
	s.found.At = line
}

func (s *callsScreen) selected() int { return s.shown[s.cursor.At] }

// selectedCall returns the line of the call under the cursor, or around what is under it.
func (s *callsScreen) selectedCall() int {
	line := s.selected()
	if s.outline.Lines[line].Kind != view.CallLine {
		return s.outline.Lines[line].Parent
	}
	return line
}

// selectedInstance is the time that the cursor's line stands for. For an event, it is that of the call around it.
func (s *callsScreen) selectedInstance() query.Subject {
	if line := s.outline.Lines[s.selected()]; line.Kind == view.StateLine {
		state := s.outline.States[line.Item]
		return intervalOf(state.Thread, state.CPU, state.Start, state.Stop)
	}
	return s.outline.Calls[s.outline.Lines[s.selectedCall()].Item].Subject
}

func (s *callsScreen) moment() (from, to int64, ok bool) {
	if s.report == nil {
		return 0, 0, false
	}
	in := s.selectedInstance()
	return in.Start, in.Stop, true
}

func (s *callsScreen) hasInside(line int) bool { return s.outline.Lines[line].End > line+1 }

func (s *callsScreen) fold(line int, unfolded bool) {
	s.unfolded[line] = unfolded
	s.choose(line)
}

// foldAll sets a call and all that is inside it.
func (s *callsScreen) foldAll(line int, unfolded bool) {
	for i := line; i < s.outline.Lines[line].End; i++ {
		s.unfolded[i] = unfolded
	}
	s.fold(line, true)
}

// showSlowest folds all but the slowest path, and goes to its end.
func (s *callsScreen) showSlowest() {
	clear(s.unfolded)
	s.fold(s.slowest, true)
}

func (s *callsScreen) foldOrLeave() {
	line := s.selected()
	if s.unfolded[line] && s.hasInside(line) {
		s.fold(line, false)
	} else {
		s.choose(max(s.outline.Lines[line].Parent, 0))
	}
}

func (s *callsScreen) toggleOnlyCalls() {
	s.onlyCalls = !s.onlyCalls
	s.choose(s.selectedCall())
}

func (s *callsScreen) showEvents() {
	if line := s.outline.Lines[s.selected()]; line.Kind == view.EventLine {
		s.app.showEventsAt(line.Item)
	} else {
		s.app.showEventsOf(s.selectedInstance())
	}
}

func (s *callsScreen) commands() []keys.Command {
	a, at, in := s.app, s.selected(), s.selectedInstance()
	line := s.outline.Lines[at]
	s.found.At = at
	// Only the instance itself is one of the query that the screen came from.
	var q query.Query
	if at == 0 {
		q = s.pickedFrom
	}
	drill := keys.Drill.Do("timeline", func() { a.showOnTimeline(q, in, true) })
	if s.hasInside(at) {
		drill = keys.Drill.Do("fold", func() { s.fold(at, !s.unfolded[at]) })
	} else if line.Kind == view.EventLine {
		drill = keys.Drill.Do("event", s.showEvents)
	}
	toggleLabel := "only calls"
	if s.onlyCalls {
		toggleLabel = "events too"
	}
	return slices.Concat([]keys.Command{
		drill,
		keys.ShowSlowest.Do("slowest", s.showSlowest),
		keys.UnfoldAll.Do("all", func() { s.foldAll(s.selectedCall(), true) }),
		keys.FoldAll.Do("all", func() { s.foldAll(s.selectedCall(), false) }),
		keys.MoveRight.Do("", func() { s.fold(at, true) }),
		keys.MoveLeft.Do("", s.foldOrLeave),
		keys.Explain.Do("explain", func() { a.explainInstance(q, in) }),
		keys.ShowTimeline.Do("timeline", func() { a.showOnTimeline(q, in, true) }),
	}, keys.When(line.Kind == view.StateLine, keys.GoToWaker.Do("waker", func() { a.goToWaker(s.outline.States[line.Item], nil) })),
		keys.When(len(s.outline.Lines) > len(s.outline.Calls), keys.ShowInside.Do(toggleLabel, s.toggleOnlyCalls)),
		[]keys.Command{
			keys.ShowPath.Do("path", func() { a.showPath(q, in) }),
			keys.ShowEvents.Do("events", s.showEvents),
		}, s.finder.Commands(), s.cursor.Commands())
}

// words is a line's text, without its figures.
func (s *callsScreen) words(index int) string {
	session := s.app.session
	switch line := s.outline.Lines[index]; line.Kind {
	case view.EventLine:
		e := session.Trace.Event(line.Item)
		return e.Type().Name() + " " + string(e.AppendText(nil))
	case view.StateLine:
		state := s.outline.States[line.Item]
		if waker, known := session.Schedule.WakerOf(state); known && state.State.Asleep() {
			return fmt.Sprintf("%s, until %s woke it", state.State, waker.Name)
		}
		return state.State.String()
	default:
		return s.outline.Calls[line.Item].Name
	}
}

// showCalls opens the calls inside an instance of a query.
func (a *app) showCalls(q query.Query, in query.Subject) {
	a.push(&callsScreen{viewer: a.viewerOfInstance(q, in, view.Calls)})
}
