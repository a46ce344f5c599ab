package tui

import (
	"cmp"
	"slices"

	"tracetui/teval/account"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/lanes"
	"tracetui/ui/internal/view"
)

// causeAtCursor says who asked for the screen's instance, if the cursor is on it, and else for what runs there.
func (s *timelineScreen) causeAtCursor(under kernel.Stretch) (kernel.Origin, bool) {
	session := s.app.session
	if in := s.subject; in != nil && s.cursor >= in.Start && s.cursor <= in.Stop && s.lane().Track == s.ownerTrack(*in) {
		if cause, found := session.Schedule.OriginBetween(in.StartRow, in.StopRow); found {
			return cause, true
		}
	}
	return session.Schedule.OriginAt(under, s.cursor)
}

func (s *timelineScreen) causeText(under kernel.Stretch) []string {
	if cause, found := s.causeAtCursor(under); found {
		return []string{cause.String()}
	}
	return nil
}

// goToCause goes to whoever asked for the interrupt or the work item under the cursor, and else to the thread's waker.
func (s *timelineScreen) goToCause() {
	under, _ := s.lane().At(s.cursor)
	switch cause, found := s.causeAtCursor(under); {
	case found:
		s.app.goToActor(cause.Waker, under, s)
	case under.State == kernel.Interrupted:
		s.app.warn("the trace does not say who caused this " + under.Name)
	default:
		s.goToWaker(under)
	}
}

func (s *timelineScreen) ownerTrack(in query.Subject) *lanes.Track {
	if in.OfCPU {
		return s.tracks.ByCPU[in.CPU]
	}
	return s.tracks.ByThread[in.Thread]
}

// goToWaker goes to the wakeup that ends the sleep under the cursor, or else to the thread's last one.
func (s *timelineScreen) goToWaker(under kernel.Stretch) {
	const mostSteps = 10_000
	session := s.app.session
	states := &lanes.Lane{Stretches: session.Schedule.ThreadLane(cmp.Or(s.lane().Track.Thread, under.Thread))}
	stretch, found := states.At(s.cursor)
	for steps := 0; found && steps < mostSteps; steps++ {
		if _, woken := session.WakerOf(stretch); woken {
			s.app.goToWaker(stretch, s)
			return
		}
		stretch, found = states.At(stretch.Start - 1)
	}
	s.app.warn("no wakeup of this thread was recorded before here")
}

func (a *app) goToWaker(stretch kernel.Stretch, from *timelineScreen) {
	if waker, woken := a.session.WakerOf(stretch); woken {
		a.goToActor(waker, stretch, from)
	} else {
		a.warn("no wakeup of this thread was recorded")
	}
}

// goToActor opens a timeline on whoever brought a stretch about, at the event by which they did.
// From another timeline, it keeps that one's pins and zoom.
func (a *app) goToActor(actor kernel.Waker, stretch kernel.Stretch, from *timelineScreen) {
	event := a.session.Trace.Event(actor.Row)
	// The moment before the event is surely still the actor's.
	at := intervalOf(actor.Thread, event.CPU(), event.Time()-1, event.Time()-1)
	s := &timelineScreen{viewer: viewer{current: view.View{Subject: view.Timeline}, name: actor.Name}}
	s.app, s.report = a, &view.Report{}
	a.start(&s.job, func(j *job) func() {
		tracks, err := a.tracks.get(j.ctx, a.session)
		if err != nil {
			return func() { s.failed(err) }
		}
		return func() {
			s.begin(timelineStart{tracks: tracks})
			s.pin(cmp.Or(tracks.ByThread[stretch.Thread], tracks.ByCPU[stretch.CPU]))
			first := min(stretch.Start, at.Start)
			margin := (stretch.Stop - first) / 6
			s.from, s.to = first-margin, stretch.Stop+margin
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

// whoCommand leads from a part to its waker, or else to the thread behind it, or to whoever asked for the instance.
func (s *explainScreen) whoCommand(part account.Part) []keys.Command {
	a := s.app
	switch {
	case part.Longest.State.Asleep():
		return []keys.Command{keys.GoToWaker.Do("who", func() { a.goToWaker(part.Longest.Stretch, nil) })}
	case part.Behind.Verb != "":
		return []keys.Command{keys.GoToWaker.Do("who", func() { a.goToActor(part.Behind.Waker, part.Longest.Stretch, nil) })}
	}
	return []keys.Command{a.originCommand(s.report.Explanation.Subject)}
}

// originCommand goes to whoever asked for an instance, or woke its thread. Finding out may take a pass over the trace.
func (a *app) originCommand(in query.Subject) keys.Command {
	stretch := kernel.Stretch{Start: in.Start, Stop: in.Stop, State: kernel.Runnable, CPU: in.CPU, StartRow: in.StartRow, StopRow: in.StopRow}
	if !in.OfCPU {
		stretch.Thread = in.Thread
	}
	return keys.GoToWaker.Do("", func() {
		a.start(&a.top().state().job, func(j *job) func() {
			if err := a.session.Prepare(j.ctx); err != nil {
				return func() { a.warn(err.Error()) }
			}
			actor, found := a.session.ActorOf(in)
			if !found {
				return func() { a.warn("the trace does not say who caused this") }
			}
			return func() { a.goToActor(actor, stretch, nil) }
		})
	})
}
