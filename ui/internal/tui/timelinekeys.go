package tui

import (
	"cmp"
	"slices"

	"tracetui/teval/analysis"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/lanes"
	"tracetui/ui/internal/view"
)

// inQuestion returns what x and p are about: the marked stretch, or the screen's instance, or the state under the cursor.
func (s *timelineScreen) inQuestion() (analysis.Query, analysis.Instance, bool) {
	l := s.lane()
	t, in := l.Track, s.subject
	if s.mark != nil && *s.mark != s.cursor && l.Stretches != nil {
		from, to, _ := s.moment()
		return analysis.Query{}, stretchOf(t.Thread, t.CPU, from, to), true
	}
	if in != nil && in.Start < in.Stop && s.cursor >= in.Start && s.cursor <= in.Stop &&
		(s.report.Path != nil || l == t.Lanes[0] && (in.OfCPU && in.CPU == t.CPU || !in.OfCPU && in.Thread == t.Thread)) {
		return s.family, *in, true
	}
	stretch, found := l.At(s.cursor)
	under := stretchOf(t.Thread, t.CPU, stretch.Start, stretch.Stop)
	if l.Kind == lanes.OfCalls {
		under.Name = stretch.Name
	}
	return analysis.Query{}, under, found
}

func (s *timelineScreen) ask(question func(analysis.Query, analysis.Instance)) func() {
	return func() {
		if q, in, found := s.inQuestion(); found {
			question(q, in)
		} else {
			s.app.warn("nothing is under the cursor; m marks a stretch")
		}
	}
}

// goToWaker goes to the wakeup that ends the sleep under the cursor, or else to the thread's last one.
func (s *timelineScreen) goToWaker() {
	const mostSteps = 10_000
	session := s.app.session
	under, _ := s.lane().At(s.cursor)
	states := &lanes.Lane{Stretches: session.ThreadLane(cmp.Or(s.lane().Track.Thread, under.Thread))}
	stretch, found := states.At(s.cursor)
	for steps := 0; found && steps < mostSteps; steps++ {
		if _, woken := session.Waker(stretch); woken {
			s.app.goToWaker(stretch, s)
			return
		}
		stretch, found = states.At(stretch.Start - 1)
	}
	s.app.warn("no wakeup of this thread was recorded before here")
}

// goToWaker opens a timeline on whoever woke a thread. From another timeline, it keeps that one's pins and zoom.
func (a *app) goToWaker(stretch analysis.Stretch, from *timelineScreen) {
	waker, woken := a.session.Waker(stretch)
	if !woken {
		a.warn("no wakeup of this thread was recorded")
		return
	}
	wake := a.session.Trace().Event(waker.Row)
	// The moment before the wakeup is surely still the waker's.
	at := stretchOf(waker.Thread, wake.CPU(), wake.Time()-1, wake.Time()-1)
	s := &timelineScreen{viewer: viewer{current: view.View{Subject: view.Timeline}, name: waker.Name}}
	s.app, s.report = a, &view.Report{}
	a.start(&s.job, func(j *job) func() {
		tracks, err := a.tracks.get(j.ctx, a.session)
		if err != nil {
			return func() { s.failed(err) }
		}
		return func() {
			s.begin(askedFor{tracks: tracks})
			s.pin(tracks.ByThread[stretch.Thread])
			s.from, s.to = stretch.Start-stretch.Duration()/6, stretch.Stop+stretch.Duration()/6
			if from != nil {
				s.added = slices.Clone(from.added)
				s.pinned, s.from, s.to = slices.Clone(from.pinned[max(len(from.pinned)-mostPinned+1, 0):]), from.from, from.to
			}
			s.pinOwner(at)
			s.rescale(a.canvas.Width)
			s.seek(at.Start)
			s.arrange(cmp.Or(tracks.ByThread[at.Thread], tracks.ByCPU[at.CPU]))
		}
	})
	a.push(s)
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
	if s.tracks == nil {
		return nil
	}
	if len(s.rows) == 0 {
		return []keys.Command{keys.DrawField.Do("draw a field", s.pickField)}
	}
	a := s.app
	events := func() { a.showEventsAt(s.rowAtCursor()) }
	rows := s.rowCommands()
	return slices.Concat(keys.When(s.lane().Track.Plot != nil, rows[0]), []keys.Command{
		keys.ZoomIn.Do("zoom", func() { s.zoom(0.5) }),
		keys.ZoomOut.Do("zoom", func() { s.zoom(2) }),
		keys.PreviousChange.Do("step", func() { s.step(s.lane().ChangeBefore(a.session.Trace(), s.cursor, s.tracks.Start)) }),
		keys.NextChange.Do("step", func() { s.step(s.lane().ChangeAfter(a.session.Trace(), s.cursor)) }),
	}, keys.When(a.session.HasSchedule(),
		keys.Explain.Do("explain", s.ask(a.explainInstance)),
		keys.GoToWaker.Do("waker", s.goToWaker),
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
	}, a.familyCommands(s.family), s.finder.Commands(), s.list.Commands())
}
