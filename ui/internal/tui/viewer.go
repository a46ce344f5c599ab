package tui

import (
	"context"
	"errors"

	"tracetui/internal/expr"
	"tracetui/teval/query"
	"tracetui/teval/tables"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// A viewer is the part of a screen that holds a view and its report.
type viewer struct {
	screenState
	current view.View
	report  *view.Report
	// name is the row or bucket that the screen is about, if it is about one.
	name string
	// subject is the instance that the screen is about, unless its view picks one or it has none. pickedFrom is the query that it came from.
	subject    *query.Subject
	pickedFrom query.Query
	// The view's filter is scope, which drilling in gave, and filter, which the user typed.
	scope, filter string
	drilled       bool
	// typed is the filter that the user last asked for. It becomes filter with its report, and so never if that is cancelled.
	typed string
	// fatal is set while the view is the one from the command line, whose failure ends the program.
	fatal bool
}

func (v *viewer) view() view.View { return v.current }
func (v *viewer) isReady() bool   { return v.report != nil }

func (v *viewer) lacksStacks() bool {
	return v.report != nil && v.report.Result != nil && !v.report.Result.HasStacks()
}

// isStale reports whether the screen has nothing that is true to show.
func (v *viewer) isStale() bool { return v.report == nil || v.current.Query.Window != v.app.window }

// render computes a view and, if that works, makes it the screen's. prepare
// runs in the job, and returns what the app then does with the screen.
func (v *viewer) render(next view.View, prepare func(context.Context, *view.Report) func()) {
	next.Query.Window = v.app.window
	session := v.app.session
	v.compute(func(ctx context.Context) (*view.Report, error) { return session.Render(ctx, next) }, prepare)
}

// display is render for a screen that has nothing to prepare.
func (v *viewer) display(next view.View, adopt func(*view.Report)) {
	v.render(next, func(_ context.Context, r *view.Report) func() { return func() { adopt(r) } })
}

func (v *viewer) compute(render func(context.Context) (*view.Report, error), prepare func(context.Context, *view.Report) func()) {
	v.app.start(&v.job, func(j *job) func() {
		report, err := render(j.ctx)
		if err != nil {
			return func() { v.failed(err) }
		}
		// A first look at a cell may build an index, which must not happen between a key and its frame.
		for row := range view.Sample(report.Sheet, widget.MeasuredRows) {
			for column := range report.Sheet.Columns {
				report.Sheet.At(row, column)
			}
		}
		adopt := prepare(j.ctx, report)
		return func() {
			v.current, v.report, v.fatal = report.View, report, false
			if v.subject == nil && v.current.Subject == view.Table {
				v.pickedFrom = v.current.Query
			}
			if report.View.Query.Filter == expr.And(v.scope, v.typed) {
				v.filter = v.typed
			}
			adopt()
		}
	})
}

// failed keeps what the screen showed before, or leaves the screen if that is nothing.
func (v *viewer) failed(err error) {
	a := v.app
	if v.fatal {
		a.fail(err)
		return
	}
	if v.report == nil && a.top().state() == &v.screenState {
		a.pop()
	}
	if errors.Is(err, tables.ErrUnsupported) {
		a.showHowToRecord(err)
	} else {
		a.warn(err.Error())
	}
}

// askFilter lets the user edit their part of the filter, and hands over the view that results.
func (v *viewer) askFilter(example string, names []string, check func(string) error, show func(view.View)) {
	p := &widget.Prompt{Label: "filter", Text: v.filter, Help: "such as " + example + "; empty for none", Words: names, Check: check}
	p.Accept = func(text string) error {
		next := v.current
		v.typed, next.Query.Filter = text, expr.And(v.scope, text)
		show(next)
		return nil
	}
	v.app.ask(p)
}

// filterCommand is askFilter for a screen of instances.
func (v *viewer) filterCommand(show func(view.View)) keys.Command {
	return keys.SetFilter.Do("filter", func() {
		result := v.report.Result
		v.askFilter(`duration > 1ms && comm ~ "kworker*"`, result.Names(), result.CheckFilter, show)
	})
}

// drawCaption uses a region's first row for what the screen is of, and returns the rest.
func (v *viewer) drawCaption(r canvas.Region, lead, rest string) canvas.Region {
	line, x := r.Inset(1), 0
	if lead != "" {
		x = line.Put(x, 0, lead, canvas.Plain) + 2
	}
	if v.filter != "" {
		x = line.Put(line.Put(x, 0, "filter ", canvas.Dim), 0, v.filter, canvas.Warn) + 2
	}
	line.Put(x, 0, rest, canvas.Dim)
	return r.Rows(1, r.H)
}

// drawNotes puts the report's warnings at the foot of a region, and returns the rest.
func (v *viewer) drawNotes(r canvas.Region) canvas.Region {
	const mostNotes = 2
	notes := v.report.Notes[:min(len(v.report.Notes), mostNotes)]
	body, foot := r.Split(r.H - len(notes))
	for y, note := range notes {
		foot.Inset(1).Put(0, y, "! "+note, canvas.Warn)
	}
	return body
}

// named joins the screen's name, if it has one, to a word for its kind.
func (v *viewer) named(kind string) string {
	switch {
	case v.name != "":
		return v.name + " " + kind
	case !v.drilled && v.current.Query.Table != "":
		return v.current.Query.Table + " " + kind
	}
	return kind
}
