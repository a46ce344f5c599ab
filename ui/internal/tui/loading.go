package tui

import (
	"context"
	"fmt"

	"tracetui/internal/memory"
	"tracetui/internal/units"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// loadingScreen shows the file's name and a progress bar, and then gives way to the overview.
type loadingScreen struct{ screenState }

func (s *loadingScreen) title() string            { return s.app.config.Name }
func (s *loadingScreen) view() view.View          { return view.View{} }
func (s *loadingScreen) commands() []keys.Command { return nil }

func (s *loadingScreen) load() {
	a := s.app
	if a.config.Watch != nil {
		a.watch()
		return
	}
	a.start(&s.job, func(j *job) func() {
		session, first, err := s.open(j.ctx)
		return func() {
			if view.IsTooLarge(err) && a.startOverByWindows() {
				return
			}
			if err != nil {
				a.fail(err)
				return
			}
			a.session, a.screens = session, nil
			a.begin(first)
		}
	})
}

func (s *loadingScreen) open(ctx context.Context) (*view.Session, view.View, error) {
	if !s.app.byWindows {
		return s.app.config.Load(ctx)
	}
	memory.StopGuard(ctx)
	return s.app.config.LoadByWindows(ctx)
}

// fail leaves the explorer, so that the error is printed and sets the exit status.
func (a *app) fail(err error) {
	a.failure = err
	a.quit()
}

func (s *loadingScreen) draw(r canvas.Region) {
	bar := r.Columns((r.W-50)/2, 50).Rows(r.H/2-1, 2)
	if s.app.isLive() {
		bar.Put(0, 0, "starting to record", canvas.Plain)
	}
	if !s.job.running() {
		return
	}
	x := bar.Put(0, 0, "reading "+s.title(), canvas.Plain)
	if s.app.byWindows {
		bar.Put(x, 0, ", window by window", canvas.Dim)
	}
	if piped := s.job.meter.Piped.Load(); piped > 0 && s.job.meter.Done() == 0 {
		bar.PutRight(0, " "+units.Bytes(piped)+" so far", canvas.Dim)
		return
	}
	bar.PutRight(0, fmt.Sprintf(" %.0f%%", 100*s.job.meter.Done()), canvas.Dim)
	widget.DrawProgress(bar.Rows(1, 1), s.job.meter.Done())
}
