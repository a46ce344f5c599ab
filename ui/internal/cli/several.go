package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tracetui/internal/units"
	"tracetui/readers"
	"tracetui/teval/tables"
	"tracetui/ui/internal/export"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

// runSeveral prints one table of several traces. A file that fails is reported and left out, and the exit status then tells of it.
func (in *invocation) runSeveral(cmd *cobra.Command, kind view.Kind, paths []string) error {
	ctx := cmd.Context()
	options, err := in.exportOptions()
	if err != nil {
		return err
	}
	if err := cmp.Or(in.settle(cmd, kind, options.Format), in.checkSeveral(options.Format)); err != nil {
		return err
	}
	in.Source.Others = paths
	if _, err := export.Check(in.output, in.Source.Inputs()); err != nil {
		return failed(err)
	}
	in.loadOnlyWhatIsNeeded(options.Format)
	several := view.NewSeveral(in.CommandLine)
	left, err := in.addAll(ctx, several, paths)
	if err != nil {
		return err
	}
	report, err := several.Report(ctx)
	if err != nil {
		return err
	}
	in.warn(report.Notes)
	err = in.write(ctx, report, options)
	if err == nil && left > 0 {
		return failed(fmt.Errorf("the answer leaves out %d of %s", left, units.Plural(len(paths), "file")))
	}
	return err
}

func (in *invocation) checkSeveral(format export.Format) error {
	switch v := in.View; {
	case in.open:
		return errors.New("the explorer opens one trace: leave out --open, or name one file")
	case in.Source.Baseline != "":
		return errors.New("--baseline compares one trace with another; for more, group them with --by trace")
	case !v.Show.Pools():
		return fmt.Errorf("several traces can be shown as stats, instances or histogram, and not as %s", v.Show)
	case v.Show == view.Instances && v.Query.Having != "":
		return errors.New("with several traces, --having goes with --show stats or histogram")
	}
	fitted, err := format.FitSeveral(in.View)
	in.View = fitted
	return err
}

// addAll returns how many files it left out. It fails only if that is all of them.
func (in *invocation) addAll(ctx context.Context, several *view.Several, paths []string) (left int, err error) {
	none := errors.New("none of the files gave an answer")
	// A question that a trace was read for and could not take is wrong usage, if no other took it.
	ifNone := failed(none)
	for _, path := range paths {
		warnings, err := several.Add(ctx, path)
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
		for _, warning := range warnings {
			in.warn([]string{path + ": " + warning})
		}
		if err == nil {
			continue
		}
		left++
		in.reportLeftOut(path, err)
		_, unread := errors.AsType[view.LoadError](err)
		if errors.Is(err, readers.ErrOption) || !unread && !errors.Is(err, tables.ErrUnsupported) {
			ifNone = none
		}
	}
	if left == len(paths) {
		return left, ifNone
	}
	return left, nil
}

func (in *invocation) reportLeftOut(path string, err error) {
	why := strings.TrimPrefix(err.Error(), path+": ")
	if errors.Is(err, tables.ErrUnsupported) {
		why, _, _ = strings.Cut(why, "; record with:")
	}
	fmt.Fprintf(in.stderr, "tracetui: left out %s: %s\n", text.Safe(path), text.Safe(why))
}
