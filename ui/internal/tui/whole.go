package tui

// A file that does not fit in memory has an overview and findings of all of it. A key that
// looks into one of their items loads that item's window, and going back to them drops it.

import (
	"slices"

	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// isOpening reports whether a job is one that the first screen cannot do without.
func (a *app) isOpening(j *job) bool {
	first := a.screens[0].state()
	return j == first.job || j == first.background
}

// startOverByWindows drops the trace and its screens, unless there is no other way to load it.
func (a *app) startOverByWindows() bool {
	if a.config.LoadByWindows == nil || a.byWindows {
		return false
	}
	for _, s := range a.screens {
		s.state().stop()
	}
	a.byWindows, a.session, a.screens, a.window, a.overlay, a.tracks = true, nil, nil, nil, nil, new(sharedTracks)
	a.push(&loadingScreen{})
	return true
}

// inWindow has commands, each of which opens a screen, first load a window.
func (a *app) inWindow(window *model.Window, commands []keys.Command) []keys.Command {
	whole := a.session
	for i, command := range commands {
		commands[i].Run = func() {
			a.start(&a.top().state().job, func(j *job) func() {
				session, err := whole.Whole.OpenWindow(j.ctx, window)
				return func() {
					if err != nil {
						a.warn(err.Error())
						return
					}
					a.enterWindow(session)
					command.Run()
				}
			})
		}
	}
	return commands
}

func (a *app) enterWindow(session *view.Session) {
	for _, s := range a.screens {
		s.state().ofWhole = true
	}
	a.whole, a.session, a.tracks = a.session, session, new(sharedTracks)
}

// leaveWindow drops a window once the last of its screens has gone.
func (a *app) leaveWindow() {
	if a.whole != nil && a.top().state().ofWhole {
		a.session, a.whole, a.window, a.tracks = a.whole, nil, nil, new(sharedTracks)
	}
}

// loadedWindowText says that a screen's figures are not those of the whole file.
func (a *app) loadedWindowText() string {
	if a.whole == nil {
		return ""
	}
	window, clock := a.session.Trace.Window(), a.session.Clock
	from, to := a.whole.Bounds(&query.Window{From: window.OwnFrom, To: window.OwnTo})
	return "[only " + clock.TimeAt(from, (to-from)/100) + " … " + clock.TimeAt(to, (to-from)/100) + "]"
}

// wholeCommands are those of every screen that need no events.
func (a *app) wholeCommands() []keys.Command {
	showNotes := func() {
		a.overlay = &widget.Notice{Title: "health", Paragraphs: slices.Concat([]string{a.session.Headline()}, a.session.Warnings(), a.session.SurveyNotes())}
	}
	return append(keys.When(len(a.screens) > 1, keys.GoBack.Do("back", a.pop)),
		keys.ShowHealth.Do("health", showNotes),
		keys.CopyCommand.Do("copy command", a.copyCommand),
		keys.ShowHelp.Do("help", a.showHelp),
		keys.Quit.Do("quit", a.quit))
}

// windowCommands open a table of the whole file in the window that has its worst instance.
func (s *overviewScreen) windowCommands(t query.Table, summary *query.Summary) []keys.Command {
	open := view.View{Subject: view.Table, Query: query.Query{Table: t.Name}}
	label := "open a window"
	if summary != nil && summary.Max.Valid {
		open.Sort, label = []string{"-max"}, "open the worst window"
	}
	commands := append([]keys.Command{keys.Drill.Do(label, func() { s.app.open(open) })}, s.worstCommands(summary)...)
	return s.app.inWindow(s.app.session.Whole.WindowOf(t.Name), commands)
}
