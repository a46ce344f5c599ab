package tui

import (
	"fmt"
	"sync"

	"tracetui/ui/internal/view"
)

// loadingScreen shows the file's name and a progress bar, and then gives way to the overview.
type loadingScreen struct{ screenState }

func (s *loadingScreen) title() string       { return s.app.config.Name }
func (s *loadingScreen) view() view.View     { return view.View{} }
func (s *loadingScreen) commands() []command { return nil }

func (s *loadingScreen) load() {
	a := s.app
	a.start(&s.job, func(j *job) func() {
		session, first, err := a.config.Load(j.ctx)
		return func() {
			if err != nil {
				a.fail(err)
				return
			}
			a.session, a.screens = session, nil
			a.tracks = sync.OnceValue(func() *trackList { return newTrackList(session) })
			a.begin(first)
		}
	})
}

// fail leaves the explorer, so that the error is printed and sets the exit status.
func (a *app) fail(err error) {
	a.failure = err
	a.quit()
}

func (s *loadingScreen) draw(r region) {
	if !s.job.running() {
		return
	}
	bar := r.columns((r.w-50)/2, 50).rows(r.h/2-1, 2)
	bar.put(0, 0, "reading "+s.title(), plainStyle)
	bar.putRight(0, fmt.Sprintf(" %.0f%%", 100*s.job.meter.Done()), dimStyle)
	drawProgress(bar.rows(1, 1), s.job.meter.Done())
}
