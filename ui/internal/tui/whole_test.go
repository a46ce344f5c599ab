package tui

import (
	"context"
	"testing"

	"github.com/muesli/termenv"

	"tracetui/readers"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/view"
)

func TestAFileThatDoesNotFitOpensTheWindowOfAnItem(t *testing.T) {
	d := &driver{t: t}
	d.app = newApp(t.Context(), Config{
		Load: func(context.Context) (*view.Session, view.View, error) { return nil, view.View{}, readers.ErrTooBig },
		LoadByWindows: func(ctx context.Context) (*view.Session, view.View, error) {
			session, err := view.OpenWhole(ctx, view.CommandLine{Source: shipped("faults/inversion.dat")}, 100<<10)
			return session, view.View{}, err
		},
	}, canvas.ThemeFor(termenv.ANSI256, true), &d.written)
	d.resize(140, 50)
	d.sees("windows", "inversion", "estimates: each p99").lacks("[only")
	whole := d.session

	d.keys("enter").sees("timeline", "[only")
	d.keys("esc").sees("estimates: each p99").lacks("[only")
	if d.session != whole {
		t.Error("going back has not dropped the window")
	}
	for _, key := range []string{"x", "p", "H", "e"} {
		d.keys(key).sees("[only").keys("esc").lacks("[only")
	}
	d.row("wakeup").keys("enter").sees("wakeup", "[only", "comm")
}
