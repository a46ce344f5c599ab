package tui

import (
	"cmp"
	"slices"

	"tracetui/teval/analysis"
	"tracetui/ui/internal/view"
)

// inQuestion returns what x and p are about: the marked stretch, or the screen's instance, or the state under the cursor.
func (s *timelineScreen) inQuestion() (analysis.Query, analysis.Instance, bool) {
	l := s.lane()
	t, in := l.track, s.subject
	if s.mark != nil && *s.mark != s.cursor && l.kind != counterLane {
		from, to, _ := s.moment()
		return analysis.Query{}, stretchOf(t.thread, t.cpu, from, to), true
	}
	if in != nil && in.Start < in.Stop && s.cursor >= in.Start && s.cursor <= in.Stop &&
		(s.report.Path != nil || l == t.lanes[0] && (in.OfCPU && in.CPU == t.cpu || !in.OfCPU && in.Thread == t.thread)) {
		return s.family, *in, true
	}
	stretch, found := l.at(s.cursor)
	under := stretchOf(t.thread, t.cpu, stretch.Start, stretch.Stop)
	if l.kind == callLane {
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
	under, _ := s.lane().at(s.cursor)
	states := &lane{stretches: session.ThreadLane(cmp.Or(s.lane().track.thread, under.Thread))}
	stretch, found := states.at(s.cursor)
	for steps := 0; found && steps < mostSteps; steps++ {
		if _, woken := session.Waker(stretch); woken {
			s.app.goToWaker(stretch, s)
			return
		}
		stretch, found = states.at(stretch.Start - 1)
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
	a.start(&s.job, func(*job) func() {
		tracks := a.tracks()
		return func() {
			s.begin(tracks, nil)
			s.pin(tracks.byThread[stretch.Thread])
			s.from, s.to = stretch.Start-stretch.Duration()/6, stretch.Stop+stretch.Duration()/6
			if from != nil {
				s.pinned, s.from, s.to = slices.Clone(from.pinned[max(len(from.pinned)-mostPinned+1, 0):]), from.from, from.to
			}
			s.pinOwner(at)
			s.rescale(a.canvas.width)
			s.seek(at.Start)
			s.arrange(cmp.Or(tracks.byThread[at.Thread], tracks.byCPU[at.CPU]))
		}
	})
	a.push(s)
}

func (s *timelineScreen) click(x, y int) {
	if row, found := s.drawn[y]; found {
		s.lanes.moveTo(row)
	}
	if column := x - s.left; column >= 0 && column < s.scale.columns && len(s.rows) > 0 {
		s.moveToColumn(column)
	}
}

func (s *timelineScreen) commands() []command {
	if s.tracks == nil || len(s.rows) == 0 {
		return nil
	}
	a := s.app
	events := func() { a.showEventsAt(s.rowAtCursor()) }
	return slices.Concat([]command{
		{zoomIn, "zoom", func() { s.zoom(0.5) }},
		{zoomOut, "zoom", func() { s.zoom(2) }},
		{previousChange, "step", func() { s.step(s.lane().changeBefore(a.session.Trace(), s.cursor, s.tracks.start)) }},
		{nextChange, "step", func() { s.step(s.lane().changeAfter(a.session.Trace(), s.cursor)) }},
	}, when(a.session.HasSchedule(),
		command{explain, "explain", s.ask(a.explainInstance)},
		command{goToWaker, "waker", s.goToWaker},
	), when(s.report.Path == nil && a.session.HasSchedule(), command{showPath, "path", s.ask(a.showPath)}), []command{
		{setMark, "mark", func() {
			if s.mark == nil {
				s.mark = new(s.cursor)
			} else {
				s.mark = nil
			}
		}},
		{showEvents, "events", events},
		{drill, "", events},
		{pin, "pin", s.togglePin},
		{zoomFit, "fit", s.fitAroundCursor},
		{moveLeft, "", func() { s.moveToColumn(s.scale.column(s.cursor) - 1) }},
		{moveRight, "", func() { s.moveToColumn(s.scale.column(s.cursor) + 1) }},
		{panLeft, "pan", func() { s.pan(-s.scale.columns / 2) }},
		{panRight, "pan", func() { s.pan(s.scale.columns / 2) }},
		{moveFirst, "", func() { s.seek(s.tracks.start) }},
		{moveLast, "", func() { s.seek(s.tracks.end) }},
		{showTimeline, "", func() {}},
	}, a.familyCommands(s.family), s.finder.commands(), s.lanes.commands())
}
