package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"tracetui/internal/progress"
	"tracetui/readers"
	"tracetui/ui/internal/export"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

// renderByWindows is for a trace.dat that was refused for its size. If the view cannot be made that way, the refusal stands.
func (in *invocation) renderByWindows(ctx context.Context, format export.Format, refusal error) (*view.Report, error) {
	obstacle := in.CheckWindows()
	if obstacle == nil && format.ReadsTrace() {
		obstacle = fmt.Errorf("the format %s", format)
	}
	if obstacle != nil {
		return nil, failed(fmt.Errorf("%v. The overview, findings and most tables go through such a file window by window, but %v cannot", refusal, obstacle))
	}
	ctx, finish := in.showProgress(ctx)
	report, err := view.RenderByWindows(ctx, in.CommandLine, view.WindowSize())
	finish()
	if _, unread := errors.AsType[view.LoadError](err); unread {
		return nil, failed(err)
	} else if err != nil {
		return nil, classify(err)
	}
	in.warn(report.Notes)
	return report, nil
}

// windowsLoader returns nil unless the explorer can show what the command line asks for window by window.
func (in *invocation) windowsLoader() func(context.Context) (*view.Session, view.View, error) {
	if in.View.Subject == view.Table || in.CheckWindows() != nil || !readers.HasWindows(in.Source.Path) {
		return nil
	}
	return func(ctx context.Context) (*view.Session, view.View, error) {
		session, err := view.OpenWhole(ctx, in.CommandLine, view.WindowSize())
		return session, in.View, failed(err)
	}
}

// showProgress draws a bar for the work of the context that it returns, if errors go to a terminal. finish wipes it.
func (in *invocation) showProgress(ctx context.Context) (_ context.Context, finish func()) {
	const width, period, wipe = 30, 100 * time.Millisecond, "\r\x1b[K"
	if !isTerminal(in.stderr) {
		return ctx, func() {}
	}
	meter, done := new(progress.Meter), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for {
			bar := text.Bar(meter.Done(), width)
			if bar += strings.Repeat("·", width-text.Width(bar)); in.ascii {
				bar = text.ASCII(bar)
			}
			fmt.Fprintf(in.stderr, "%sreading window by window %s %3.0f%%", wipe, bar, 100*meter.Done())
			select {
			case <-done:
				fmt.Fprint(in.stderr, wipe)
				return
			case <-time.After(period):
			}
		}
	})
	return progress.With(ctx, meter), func() {
		close(done)
		drawing.Wait()
	}
}
