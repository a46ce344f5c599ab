package tui

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tracetui/internal/memory"
	"tracetui/internal/progress"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

const (
	// patience is how long a job runs before it shows a progress bar, so that quick ones do not flicker.
	patience   = 120 * time.Millisecond
	tickPeriod = 60 * time.Millisecond
)

// A job is slow work. It touches no screen: it posts functions, which the app runs between keys.
type job struct {
	app *app
	// wanted ends when the app cancels the job. ctx is for the work, and also ends when memory runs out.
	wanted, ctx context.Context
	stop        context.CancelFunc
	meter       progress.Meter
	started     time.Time
	// declined is set once it has run out of memory.
	declined bool
}

type (
	delivery func()
	tick     struct{}
)

// start runs work in a slot, in place of whatever ran there: the newest wins.
// The function that work returns is run by the app, unless the job was cancelled.
func (a *app) start(slot **job, work func(*job) func()) {
	(*slot).cancel()
	j := &job{app: a, started: time.Now()}
	j.wanted, j.stop = context.WithCancel(progress.With(a.ctx, &j.meter))
	*slot = j
	go j.run(work, a.session)
}

func (j *job) run(work func(*job) func(), session *view.Session) {
	defer func() {
		if cause := recover(); cause != nil {
			// Run restores the terminal after a panic, but only on its own goroutine.
			report := fmt.Sprintf("%v\n%s", cause, debug.Stack())
			j.app.inbox <- func() { panic(report) }
		}
	}()
	var finish func()
	shortage := memory.Guard(j.wanted, func() { forget(session) }, func(ctx context.Context) error {
		j.ctx = ctx
		finish = work(j)
		return nil
	})
	if shortage != nil {
		finish = func() { j.app.decline(j, shortage) }
	}
	j.deliver(func() {
		j.cancel()
		finish()
	})
}

// forget drops the tables that a session keeps. There is none while the trace is loading.
func forget(session *view.Session) {
	if session == nil {
		return
	}
	session.Forget()
	if session.Baseline != nil {
		session.Baseline.Forget()
	}
}

// decline gives up a job that ran out of memory, and its screen if that has nothing else to show.
func (a *app) decline(j *job, shortage error) {
	j.declined = true
	if a.isOpening(j) && a.startOverByWindows() {
		return
	}
	if a.session == nil {
		a.fail(shortage)
		return
	}
	if top, isViewer := a.top().(interface{ failed(error) }); isViewer && a.top().state().job == j {
		top.failed(shortage)
	}
	a.message = message{}
	a.overlay = &widget.Notice{Title: "not enough memory", Paragraphs: []string{shortage.Error()}}
}

// post has the app run a function, if the job is still wanted by then. It drops what cancelled work has to say.
func (j *job) post(apply func()) {
	if j.ctx.Err() == nil {
		j.deliver(apply)
	}
}

func (j *job) deliver(apply func()) {
	select {
	case j.app.inbox <- func() {
		if j.running() {
			apply()
		}
	}:
	case <-j.wanted.Done():
	}
}

func (j *job) running() bool     { return j != nil && j.wanted.Err() == nil }
func (j *job) wasDeclined() bool { return j != nil && j.declined }
func (j *job) isSlow() bool      { return j.running() && time.Since(j.started) >= patience }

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
