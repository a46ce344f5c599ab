package tui

// The live view is the overview, whose trace is replaced again and again. Freezing ends the recording, and keeps the trace that is shown.

import (
	"slices"
	"strings"

	"tracetui/teval/query"
	"tracetui/ui/internal/hints"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/view"
)

func (a *app) isLive() bool { return a.watching.running() }

func (a *app) watch() {
	// The recorder must have gone before the program does.
	a.exports.Add(1)
	a.start(&a.watching, func(j *job) func() {
		defer a.exports.Done()
		warn := func(warning string) {
			j.post(func() {
				// Each recorder has the same to say.
				if !slices.Contains(a.config.Warnings, warning) {
					a.config.Warnings = append(a.config.Warnings, warning)
					a.warn(strings.Join(a.config.Warnings, "; "))
				}
			})
		}
		err := a.config.Watch(j.ctx, j.showLive, warn)
		return func() { a.fail(err) }
	})
}

// showLive computes the whole overview before it shows any, so that the screen does not flicker.
func (j *job) showLive(session *view.Session) error {
	summaries, err := session.Survey(j.ctx, nil, nil)
	if err != nil {
		return err
	}
	found, err := session.FindingsIn(j.ctx, nil)
	if err != nil {
		return err
	}
	tables, deltas := session.Tables(), hints.Deltas(j.ctx, session.Trace)
	j.post(func() {
		a := j.app
		if a.session == nil {
			a.begin(view.View{Subject: view.Overview})
		}
		a.session, a.window, a.tracks = session, nil, new(sharedTracks)
		s := a.screens[0].(*overviewScreen)
		s.stop()
		s.loaded, s.window, s.current.Query.Window = true, nil, nil
		at, firstTable := s.cursor.At, s.firstTable()
		s.list(tables, deltas)
		for _, summary := range summaries {
			s.summaries[slices.IndexFunc(s.tables, func(t query.Table) bool { return t.Name == summary.Table.Name })] = &summary
		}
		s.listFindings(found)
		s.surveyed = true
		s.update()
		// A cursor that the user has moved stays on its table.
		if at > 0 && at >= firstTable {
			s.cursor.MoveTo(at - firstTable + s.firstTable())
		}
	})
	return nil
}

func (a *app) liveCommands() []keys.Command {
	switch {
	case a.isLive():
		return []keys.Command{keys.Freeze.Do("freeze", a.watching.cancel)}
	case a.config.Watch != nil && len(a.screens) == 1:
		return []keys.Command{keys.Freeze.Do("go live", a.watch)}
	}
	return nil
}

// freezeFor freezes the trace for any action that looks into it.
func (a *app) freezeFor(act keys.Action) {
	if act > keys.MoveLast && !slices.Contains([]keys.Action{keys.Freeze, keys.SwitchPane, keys.ShowHelp}, act) {
		a.watching.cancel()
	}
}

func (a *app) overviewTitle() string {
	switch {
	case a.isLive():
		return "live"
	case a.config.Watch != nil:
		return "frozen"
	}
	return a.session.Source.Name()
}
