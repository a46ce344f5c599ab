package tui

import (
	"context"
	"errors"

	"tracetui/internal/expr"
	"tracetui/teval/analysis"
	"tracetui/ui/internal/view"
)

// A viewer is the part of a screen that holds a view and its report.
type viewer struct {
	screenState
	current view.View
	report  *view.Report
	// name is the row or bucket that the screen is about, if it is about one.
	name string
	// The view's filter is scope, which drilling in gave, and filter, which the user typed.
	scope, filter string
	drilled       bool
	// fatal is set while the view is the one from the command line, whose failure ends the program.
	fatal bool
}

func (v *viewer) view() view.View { return v.current }
func (v *viewer) asked()          { v.fatal = true }

// isStale reports whether the screen has nothing that is true to show.
func (v *viewer) isStale() bool { return v.report == nil || v.current.Query.Window != v.app.window }

// request computes a view and, if that works, makes it the screen's. prepare
// runs in the job, and returns what the app then does with the screen.
func (v *viewer) request(next view.View, prepare func(context.Context, *view.Report) func()) {
	next.Query.Window = v.app.window
	session := v.app.session
	v.compute(func(ctx context.Context) (*view.Report, error) { return session.Render(ctx, next) }, prepare)
}

func (v *viewer) compute(render func(context.Context) (*view.Report, error), prepare func(context.Context, *view.Report) func()) {
	v.app.start(&v.job, func(j *job) func() {
		report, err := render(j.ctx)
		if err != nil {
			return func() { v.failed(err) }
		}
		// A first look at a cell may build an index, which must not happen between a key and its frame.
		for row := range view.Sample(report.Sheet, measuredRows) {
			for column := range report.Sheet.Columns {
				report.Sheet.At(row, column)
			}
		}
		adopt := prepare(j.ctx, report)
		return func() {
			v.current, v.report, v.fatal = report.View, report, false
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
	if errors.Is(err, analysis.ErrUnsupported) {
		a.teach(err)
	} else {
		a.warn(err.Error())
	}
}

// askFilter lets the user edit their part of the filter, and hands over the view that results.
func (v *viewer) askFilter(example string, names []string, check func(string) error, show func(view.View)) {
	p := &prompt{label: "filter", help: "such as " + example + "; empty for none", words: names, check: check}
	p.accept = func(text string) error {
		next := v.current
		v.filter, next.Query.Filter = text, expr.And(v.scope, text)
		show(next)
		return nil
	}
	v.app.ask(p)
	p.fill(v.filter)
}

// filterCommand is askFilter for a screen of instances.
func (v *viewer) filterCommand(show func(view.View)) command {
	return command{setFilter, "filter", func() {
		result := v.report.Result
		v.askFilter(`duration > 1ms && comm ~ "kworker*"`, append(result.KeyNames(), result.Value.Name, "start_ts", "stop_ts"), result.Check, show)
	}}
}

// drawCaption uses a region's first row for what the screen is of, and returns the rest.
func (v *viewer) drawCaption(r region, lead, rest string) region {
	line, x := r.inset(1), 0
	if lead != "" {
		x = line.put(x, 0, lead, plainStyle) + 2
	}
	if v.filter != "" {
		x = line.put(line.put(x, 0, "filter ", dimStyle), 0, v.filter, warnStyle) + 2
	}
	line.put(x, 0, rest, dimStyle)
	return r.rows(1, r.h)
}

// drawNotes puts the report's warnings at the foot of a region, and returns the rest.
func (v *viewer) drawNotes(r region) region {
	const mostNotes = 2
	notes := v.report.Notes[:min(len(v.report.Notes), mostNotes)]
	body, foot := r.split(r.h - len(notes))
	for y, note := range notes {
		foot.inset(1).put(0, y, "! "+note, warnStyle)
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
