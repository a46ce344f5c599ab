package tui

import (
	"slices"

	"tracetui/teval/query"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/lanes"
)

// selectedInterval returns what x and p are about: the marked interval, or the screen's instance, or the state under the cursor.
func (s *timelineScreen) selectedInterval() (query.Query, query.Subject, bool) {
	l := s.lane()
	t, in := l.Track, s.subject
	if s.mark != nil && *s.mark != s.cursor && l.Stretches != nil {
		from, to, _ := s.moment()
		return query.Query{}, intervalOf(t.Thread, t.CPU, from, to), true
	}
	if in != nil && in.Start < in.Stop && s.cursor >= in.Start && s.cursor <= in.Stop &&
		(s.report.Path != nil || l == t.Lanes[0] && (in.OfCPU && in.CPU == t.CPU || !in.OfCPU && in.Thread == t.Thread)) {
		return s.pickedFrom, *in, true
	}
	stretch, found := l.At(s.cursor)
	under := intervalOf(t.Thread, t.CPU, stretch.Start, stretch.Stop)
	if l.Kind == lanes.OfCalls {
		under.Name = stretch.Name
	}
	return query.Query{}, under, found
}

func (s *timelineScreen) ask(question func(query.Query, query.Subject)) func() {
	return func() {
		if q, in, found := s.selectedInterval(); found {
			question(q, in)
		} else {
			s.app.warn("nothing is under the cursor; m marks a stretch")
		}
	}
}

func (s *timelineScreen) click(x, y int) {
	if row, found := s.drawn[y]; found {
		s.list.MoveTo(row)
	}
	if column := x - s.left; column >= 0 && column < s.scale.Columns && len(s.rows) > 0 {
		s.moveToColumn(column)
	}
}

func (s *timelineScreen) commands() []keys.Command {
	if len(s.rows) == 0 {
		return []keys.Command{keys.DrawField.Do("draw a field", s.pickField)}
	}
	a := s.app
	events := func() { a.showEventsAt(s.rowAtCursor()) }
	rows := s.rowCommands()
	return slices.Concat(keys.When(s.lane().Track.Plot != nil, rows[0]), []keys.Command{
		keys.ZoomIn.Do("zoom", func() { s.zoom(0.5) }),
		keys.ZoomOut.Do("zoom", func() { s.zoom(2) }),
		keys.PreviousChange.Do("step", func() { s.step(s.lane().ChangeBefore(a.session.Trace, s.cursor, s.tracks.Start)) }),
		keys.NextChange.Do("step", func() { s.step(s.lane().ChangeAfter(a.session.Trace, s.cursor)) }),
	}, keys.When(a.session.HasSchedule(),
		keys.Explain.Do("explain", s.ask(a.explainInstance)),
		keys.GoToWaker.Do("who", s.goToCause),
	), keys.When(s.report.Path == nil && a.session.HasSchedule(), keys.ShowPath.Do("path", s.ask(a.showPath))), []keys.Command{
		keys.SetMark.Do("mark", func() {
			if s.mark == nil {
				s.mark = new(s.cursor)
			} else {
				s.mark = nil
			}
		}),
		keys.ShowEvents.Do("events", events),
	}, rows, []keys.Command{
		keys.Drill.Do("", events),
		keys.Pin.Do("pin", s.togglePin),
		keys.ZoomFit.Do("fit", s.fitAroundCursor),
		keys.MoveLeft.Do("", func() { s.moveToColumn(s.scale.Column(s.cursor) - 1) }),
		keys.MoveRight.Do("", func() { s.moveToColumn(s.scale.Column(s.cursor) + 1) }),
		keys.PanLeft.Do("pan", func() { s.pan(-s.scale.Columns / 2) }),
		keys.PanRight.Do("pan", func() { s.pan(s.scale.Columns / 2) }),
		keys.MoveFirst.Do("", func() { s.seek(s.tracks.Start) }),
		keys.MoveLast.Do("", func() { s.seek(s.tracks.End) }),
		keys.ShowTimeline.Do("", func() {}),
	}, a.siblingCommands(s.pickedFrom), s.finder.Commands(), s.list.Commands())
}
