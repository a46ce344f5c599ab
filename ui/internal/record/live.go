package record

import (
	"context"
	"time"

	"tracetui/readers/tracefs"
	"tracetui/ui/internal/view"
)

// Live records until ctx ends, and hands show the last stretch again and again. It works a third of the time at most.
func Live(ctx context.Context, machine tracefs.Machine, options tracefs.Options, show func(*view.Session) error) error {
	recorder, err := machine.Start(options)
	if err != nil {
		return err
	}
	defer closeOnExit(recorder, options.Warn)()
	for rest := firstLook; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-recorder.Failed():
			return recorder.Stop()
		case <-time.After(rest):
		}
		began, from := time.Now(), recorder.Now()-int64(options.Keep)
		recorder.Forget(from)
		window, err := recorder.Since(from)
		if err != nil {
			return err
		}
		trace, err := window.Load(ctx, nil)
		if err != nil {
			return err
		}
		// The commands that the explorer gives work once the trace is saved under this name.
		if err := show(view.NewSession(view.Source{Path: "live.dat"}, trace)); err != nil {
			return err
		}
		rest = max(time.Second, 2*time.Since(began))
	}
}
