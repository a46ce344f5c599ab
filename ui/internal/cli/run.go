package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"tracetui/internal/memory"
	"tracetui/internal/units"
	"tracetui/readers"
	"tracetui/teval/tables"
	"tracetui/ui/internal/export"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui"
	"tracetui/ui/internal/view"
)

func (in *invocation) run(cmd *cobra.Command, kind view.Kind, path string) error {
	ctx := cmd.Context()
	in.Source.Path = path
	options, err := in.exportOptions()
	if err != nil {
		return err
	}
	if err := in.settle(cmd, kind, options.Format); err != nil {
		return err
	}
	if _, err := export.Check(in.output, in.Source.Inputs()); err != nil {
		return failed(err)
	}
	if in.open {
		return in.explore(ctx)
	}
	in.loadOnlyWhatIsNeeded(options.Format)
	// Each step has a guard of its own, so that another way can be tried after a shortage.
	memory.StopGuard(ctx)
	var report *view.Report
	err = memory.Guard(ctx, nil, func(ctx context.Context) (err error) {
		report, err = in.renderAtOnce(ctx, options)
		return err
	})
	if view.IsTooLarge(err) && readers.HasWindows(path) {
		// What there is of it holds the trace.
		report = nil
		report, err = in.renderByWindows(ctx, options.Format, err)
	}
	if err != nil {
		return err
	}
	return memory.Guard(ctx, nil, func(ctx context.Context) error { return in.present(ctx, report, options) })
}

func (in *invocation) renderAtOnce(ctx context.Context, options export.Options) (*view.Report, error) {
	session, v, err := in.load(ctx)
	if err != nil {
		return nil, err
	}
	report, err := options.Format.Render(ctx, session, v)
	// The health lists the warnings itself, so a terminal would show them twice.
	if (report.Health == nil || !options.Terminal) && ctx.Err() == nil {
		in.warn(slices.Concat(session.Warnings(), report.Notes))
	}
	return report, classify(err)
}

// present writes a report, and applies the gates to it.
func (in *invocation) present(ctx context.Context, report *view.Report, options export.Options) error {
	if in.FailAbove != nil && !slices.ContainsFunc(report.Comparison.Rows, func(rows [2]int) bool { return rows[0] >= 0 && rows[1] >= 0 }) {
		in.warn([]string{"no row is in both traces, so --fail-above has nothing to check"})
	}
	var breaches []string
	if in.FailAbove != nil {
		rows, err := report.Comparison.Breaches(strings.Join(in.FailAbove, ","))
		if err != nil {
			return err
		}
		for _, row := range rows {
			breaches = append(breaches, text.Safe(row))
		}
	}
	if in.Fail && len(report.Findings) > 0 {
		breaches = []string{"--fail: " + units.Plural(len(report.Findings), "finding")}
	}
	err := in.write(ctx, report, options)
	// A gate must fail even if nobody reads the table to its end.
	if breaches != nil && (err == nil || errors.Is(err, syscall.EPIPE)) {
		return failure{advice{errors.New(strings.Join(breaches, "\ntracetui: "))}, exitLimit}
	}
	return err
}

func (in *invocation) loadOnlyWhatIsNeeded(format export.Format) {
	// Times may count from the first event of any kind.
	if in.From == "" && in.To == "" && !format.ReadsTrace() {
		in.Source.Options.Needed = in.View.Needs()
	}
}

// classify tells a question that this trace cannot answer from one that is badly put.
func classify(err error) error {
	switch {
	case errors.Is(err, tables.ErrUnsupported):
		return failed(advice{err})
	case errors.Is(err, view.ErrNothing):
		return failed(err)
	}
	return err
}

func (in *invocation) load(ctx context.Context) (*view.Session, view.View, error) {
	session, err := view.Open(ctx, in.Source)
	if errors.Is(err, readers.ErrOption) {
		return nil, view.View{}, err
	} else if err != nil {
		return nil, view.View{}, failed(err)
	}
	v, err := session.ViewOf(&in.CommandLine)
	return session, v, err
}

func (in *invocation) explore(ctx context.Context) error {
	err := tui.Run(ctx, tui.Config{Name: in.Source.Name(), Load: in.load, LoadByWindows: in.windowsLoader(), ASCII: in.ascii, Mouse: in.mouse, Warnings: in.ignored})
	if view.IsTooLarge(err) && readers.HasWindows(in.Source.Path) && in.windowsLoader() == nil {
		return failed(fmt.Errorf("%v; or open its overview with no options, which goes through it window by window", err))
	}
	if errors.Is(err, tui.ErrTerminal) {
		return failed(err)
	}
	return classify(err)
}

func (in *invocation) warn(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(in.stderr, "tracetui: warning:", text.Safe(warning))
	}
}

// write sends a report where -o says.
func (in *invocation) write(ctx context.Context, report *view.Report, options export.Options) error {
	output := func(w io.Writer) error { return export.Write(ctx, w, report, options) }
	if in.toStdout() {
		return failed(output(in.stdout))
	}
	return failed(options.Format.ToFile(in.output, in.Source.Inputs(), output))
}
