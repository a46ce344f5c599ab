package tui

import (
	"context"
	"io"
	"testing"

	"github.com/muesli/termenv"

	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/view"
)

func TestTheLiveViewFollowsItsSourceUntilItIsFrozen(t *testing.T) {
	names, ended, saved := make(chan string), make(chan bool), ""
	d := &driver{t: t}
	d.app = newApp(t.Context(), Config{
		Watch: func(ctx context.Context, show func(*view.Session) error, _ func(string)) error {
			for {
				select {
				case <-ctx.Done():
					ended <- true
					return nil
				case name := <-names:
					session, err := view.Open(ctx, shipped(name))
					if err == nil {
						err = show(session)
					}
					if err != nil {
						return err
					}
				}
			}
		},
		Save: func(path string, write func(io.Writer) error) error {
			saved = path
			return write(io.Discard)
		},
	}, canvas.ThemeFor(termenv.ANSI256, true), &d.written)
	next := func(name string) *driver {
		names <- name
		d.Update(delivery(<-d.inbox))
		return d
	}
	d.resize(80, 24)
	d.sees("starting to record")
	next("faults/once.dat").sees("live", "scanner", "space freeze").keys("down")
	next("faults/inversion.dat").sees("live", "codec").lacks("scanner")
	d.keys("space").sees("frozen", "codec", "space go live")
	<-ended
	d.keys("t", "esc", "space")
	// Any key that looks into the trace freezes it, and the timeline is not that of the trace before.
	next("faults/once.dat").keys("t").sees("frozen › timeline", "scanner")
	<-ended
	if d.keys("E", "ctrl+u", "a.dat", "enter").sees("wrote a.dat"); saved != "a.dat" {
		t.Errorf("%q was saved", saved)
	}
}
