package tui

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tracetui/internal/progress"
)

const (
	// patience is how long a job runs before it shows a progress bar, so that quick ones do not flicker.
	patience   = 120 * time.Millisecond
	tickPeriod = 60 * time.Millisecond
)

// A job is slow work. It touches no screen: it posts functions, which the app runs between keys.
type job struct {
	app     *app
	ctx     context.Context
	stop    context.CancelFunc
	meter   progress.Meter
	started time.Time
}

type (
	delivery func()
	tick     struct{}
)

// start runs work in a slot, in place of whatever ran there: the newest request wins.
// The function that work returns is run by the app, unless the job was cancelled.
func (a *app) start(slot **job, work func(*job) func()) {
	(*slot).cancel()
	j := &job{app: a, started: time.Now()}
	j.ctx, j.stop = context.WithCancel(progress.With(a.ctx, &j.meter))
	*slot = j
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				// Run restores the terminal after a panic, but only on its own goroutine.
				report := fmt.Sprintf("%v\n%s", cause, debug.Stack())
				a.inbox <- func() { panic(report) }
			}
		}()
		finish := work(j)
		j.post(func() {
			j.cancel()
			finish()
		})
	}()
}

// post has the app run a function, if the job is still wanted by then.
func (j *job) post(apply func()) {
	select {
	case j.app.inbox <- func() {
		if j.running() {
			apply()
		}
	}:
	case <-j.ctx.Done():
	}
}

func (j *job) running() bool { return j != nil && j.ctx.Err() == nil }
func (j *job) isSlow() bool  { return j.running() && time.Since(j.started) >= patience }

func (j *job) cancel() {
	if j != nil {
		j.stop()
	}
}

func (a *app) listen() tea.Msg {
	select {
	case apply := <-a.inbox:
		return delivery(apply)
	case <-a.ctx.Done():
		return nil
	}
}

// keepTicking moves the progress bar. With nothing to wait for there is no tick, and so no redraw.
func (a *app) keepTicking() {
	if !a.ticking && a.top().state().job.running() {
		a.ticking = true
		a.send(tea.Tick(tickPeriod, func(time.Time) tea.Msg { return tick{} }))
	}
}
