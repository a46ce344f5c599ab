package tui

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"tracetui/internal/units"
	"tracetui/ui/internal/export"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

var awkwardInName = regexp.MustCompile(`[^\pL\pN_.]+`)

// exportName suggests a file in the current folder: "shop-wakeup-histogram.csv".
func exportName(source view.Source, v view.View) string {
	what := cmp.Or(v.Query.Table, string(v.Subject), "overview")
	if v.Query.Pair != nil {
		what = "delta"
	}
	if cmp.Or(v.Show, view.Stats) != view.Stats {
		what += "-" + string(v.Show)
	}
	stem := strings.TrimSuffix(source.Name(), filepath.Ext(source.Name()))
	return strings.TrimLeft(awkwardInName.ReplaceAllString(stem+"-"+what, "-"), "-.") + ".csv"
}

func (a *app) askExport() {
	v, inputs := a.top().view(), a.session.Source.Inputs()
	table, isTable := a.top().(interface{ lacksStacks() bool })
	endings := export.Endings(v, isTable && table.lacksStacks())
	endings = slices.DeleteFunc(endings, func(ending string) bool { return ending == ".dat" && !a.session.Trace.CanWriteWindow() })
	name := exportName(a.session.Source, v)
	if a.config.Watch != nil {
		// A frozen trace is read from no file, and is gone unless it is saved.
		if inputs = nil; v.Subject == view.Overview {
			name = a.session.Source.Path
		}
	}
	p := &widget.Prompt{Label: "export to", Text: name, Help: "end it in " + strings.Join(endings, " ")}
	p.Accept = func(path string) error {
		path = strings.TrimSpace(path)
		if path == "" {
			return errors.New("name a file")
		}
		format, _ := export.Choose("", path)
		format = cmp.Or(format, export.CSV)
		v, err := format.Force(v)
		if err != nil {
			return err
		}
		exists, err := export.Check(path, inputs)
		if err != nil {
			return err
		}
		if exists {
			a.overlay = &widget.Notice{Title: "overwrite?", Paragraphs: []string{path + " already exists."}, Yes: func() { a.export(v, format, path) }}
		} else {
			a.export(v, format, path)
		}
		return nil
	}
	a.ask(p)
}

// export computes the view again, by the same code as the command line, so that the two agree.
func (a *app) export(v view.View, format export.Format, path string) {
	session, save := a.session, a.config.Save
	if save == nil {
		save = func(path string, write func(io.Writer) error) error {
			return format.ToFile(path, session.Source.Inputs(), write)
		}
	}
	if format == export.Dat {
		// A timeline's own times are only what is in view.
		v.Query.Window = a.window
	}
	a.exports.Add(1)
	a.start(&a.top().state().job, func(j *job) func() {
		defer a.exports.Done()
		report, err := format.Render(j.ctx, session, v)
		if err == nil {
			err = save(path, func(w io.Writer) error {
				return export.Write(j.ctx, w, report, export.Options{Format: format, ASCII: a.config.ASCII})
			})
		}
		return func() {
			switch {
			case err != nil:
				a.message = message{"export failed: " + err.Error(), canvas.Bad}
			case format.ReadsTrace():
				a.tell("wrote " + path)
			default:
				a.tell("wrote " + units.Plural(report.Sheet.Rows, "row") + " to " + path)
			}
		}
	})
}

// copyCommand also shows the line, because a terminal does not say whether it took it.
func (a *app) copyCommand() {
	words := a.session.Command(a.top().view())
	a.overlay = &widget.Notice{Title: "copied, if your terminal allows it", Command: words}
	a.send(func() tea.Msg {
		// If this fails the terminal is gone, which Bubble Tea will find out.
		_, _ = io.WriteString(a.clipboard, ansi.SetSystemClipboard(strings.Join(words, " ")))
		return nil
	})
}
