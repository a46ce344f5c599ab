// Package tui is the explorer: a stack of screens, each of which draws a view.
//
// Screens hold their state, list the commands that they accept, and draw on a
// canvas. The app routes keys to the top one, and runs slow work as jobs.
package tui

import (
	"context"
	"io"
	"slices"
	"strings"
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"tracetui/internal/units"
	"tracetui/teval/query"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// A screen is one place in the explorer.
type screen interface {
	state() *screenState
	// title is its part of the breadcrumb.
	title() string
	// view is what it shows, for exporting it and for reopening it.
	view() view.View
	// load starts computing what it shows: at first, and when the window has changed.
	load()
	// isReady reports whether it has something to show. Until then it is not drawn, and has no commands.
	isReady() bool
	draw(canvas.Region)
	commands() []keys.Command
}

// screenState is what the app keeps for every screen.
type screenState struct {
	app *app
	// job is the work that the screen waits for, and background the work that it does not.
	job, background *job
	loaded          bool
	window          *query.Window // that it was loaded for
	// ofWhole is set for a screen of a whole file that does not fit in memory, once a window has been opened over it.
	ofWhole bool
	// status is shown at the top right.
	status string
}

func (s *screenState) state() *screenState { return s }
func (s *screenState) isReady() bool       { return true }

func (s *screenState) stop() {
	s.job.cancel()
	s.background.cancel()
}

// Open, Warn, Clock and Work make a screen the host of its widgets.

func (s *screenState) Open(o widget.Overlay) { s.app.overlay = o }
func (s *screenState) Warn(message string)   { s.app.warn(message) }
func (s *screenState) Clock() units.Clock    { return s.app.session.Clock }

func (s *screenState) Work(work func(context.Context) func()) {
	s.app.start(&s.job, func(j *job) func() { return work(j.ctx) })
}

type app struct {
	ctx       context.Context
	config    Config
	theme     *canvas.Theme
	clipboard io.Writer // the terminal
	session   *view.Session
	failure   error

	canvas  canvas.Canvas
	screens []screen
	overlay widget.Overlay
	message message
	window  *query.Window
	tracks  *sharedTracks
	// whole is the session of a file that does not fit in memory, while that of one of its windows is shown.
	whole *view.Session
	// byWindows is set once loading the trace at once has been given up.
	byWindows bool
	// watching is the recording behind the live view.
	watching *job

	inbox    chan func()
	exports  sync.WaitGroup
	ticking  bool
	held     []tea.KeyMsg // keys that came while the screen was not ready for them
	outgoing []tea.Cmd
}

// A message replaces the footer until the next key.
type message struct {
	text  string
	style canvas.Style
}

func newApp(ctx context.Context, config Config, theme *canvas.Theme, clipboard io.Writer) *app {
	a := &app{ctx: ctx, config: config, theme: theme, clipboard: clipboard, tracks: new(sharedTracks), inbox: make(chan func(), 64)}
	a.canvas.Resize(80, 24)
	a.push(&loadingScreen{})
	return a
}

func (a *app) top() screen { return a.screens[len(a.screens)-1] }

// mostScreens bounds the stack, each of whose screens may hold a large report.
const mostScreens = 32

// push adds a screen. Past mostScreens it forgets the oldest but for the overview.
func (a *app) push(s screen) {
	if len(a.screens) == mostScreens {
		a.screens[1].state().stop()
		a.screens = slices.Delete(a.screens, 1, 2)
	}
	s.state().app = a
	a.screens = append(a.screens, s)
	a.refresh()
}

func (a *app) pop() {
	a.top().state().stop()
	if last := len(a.screens) - 1; last > 0 {
		a.screens = slices.Delete(a.screens, last, last+1)
	}
}

// refresh loads the top screen if it is new, or if the window has changed since.
func (a *app) refresh() {
	a.leaveWindow()
	if state := a.top().state(); !state.loaded || state.window != a.window {
		state.loaded, state.window = true, a.window
		a.top().load()
	}
}

func (a *app) tell(text string) { a.message = message{text, canvas.Good} }
func (a *app) warn(text string) { a.message = message{text, canvas.Warn} }
func (a *app) send(cmd tea.Cmd) { a.outgoing = append(a.outgoing, cmd) }

func (a *app) ask(p *widget.Prompt)  { a.overlay = p.Start() }
func (a *app) pick(p *widget.Picker) { a.overlay = p.Start() }

func (a *app) quit() { a.send(tea.Quit) }

func (a *app) Init() tea.Cmd {
	a.send(a.listen)
	return a.flush()
}

func (a *app) flush() tea.Cmd {
	a.keepTicking()
	defer func() { a.outgoing = nil }()
	return tea.Batch(a.outgoing...)
}

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 {
			a.canvas.Resize(msg.Width, msg.Height)
		}
	case tea.KeyMsg:
		for _, key := range separate(msg) {
			a.receive(key)
		}
	case tea.MouseMsg:
		a.point(msg)
	case delivery:
		msg()
		a.send(a.listen)
	case tick:
		a.ticking = false
	}
	a.refresh()
	a.release()
	return a, a.flush()
}

func (a *app) View() string {
	a.paint()
	return a.canvas.Render(a.theme, a.config.ASCII)
}

// showHowToRecord shows an error that says how to record what is missing.
func (a *app) showHowToRecord(err error) {
	a.overlay = &widget.Notice{Title: "not in this trace", Paragraphs: strings.Split(err.Error(), "\n")}
}
