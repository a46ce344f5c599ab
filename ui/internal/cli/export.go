package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"tracetui/internal/units"
	"tracetui/ui/internal/export"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

func newExport(in *invocation) *cobra.Command {
	return &cobra.Command{
		Use: "export FILE... -o DIR", Short: "Write whole traces as Parquet, for DuckDB or Spark",
		Long: `Write each table's instances to DIR/tables/TABLE/ and each type of event to
DIR/events/EVENT/, as Parquet files with a trace column. Other traces in the
folder stay, and a trace that is exported again replaces its own files.`,
		Example: `  tracetui export runs/*.dat -o fleet
  duckdb -c "select trace, max(duration_ns) from 'fleet/tables/wakeup/*.parquet' group by 1"`,
		RunE: in.exportAll,
	}
}

func (in *invocation) exportAll(cmd *cobra.Command, paths []string) error {
	switch {
	case len(paths) == 0 || in.toStdout():
		return fmt.Errorf("usage: %s (see %s --help)", cmd.UseLine(), cmd.CommandPath())
	case in.open:
		return errors.New("export has no view to open")
	case in.format != "" && in.format != "parquet":
		return errors.New("export writes only Parquet: for another format, name a view, as in tracetui table FILE NAME")
	}
	if err := in.settle(cmd, view.Kind{Name: "export", Subject: view.Events}, export.Text); err != nil {
		return err
	}
	if err := os.MkdirAll(in.output, 0o777); err != nil {
		return failed(err)
	}
	bad := 0
	for _, path := range paths {
		err := in.exportOne(cmd.Context(), path)
		_, isFailure := errors.AsType[failure](err)
		switch {
		// Wrong usage would be as wrong for the other traces.
		case err != nil && (!isFailure || len(paths) == 1):
			return err
		case err != nil:
			bad++
			fmt.Fprintln(in.stderr, "tracetui:", text.Safe(err.Error()))
		}
		// The next trace is refused if it seems not to fit.
		debug.FreeOSMemory()
	}
	if bad > 0 {
		return failed(fmt.Errorf("%d of %s could not be exported", bad, units.Plural(len(paths), "trace")))
	}
	return nil
}

func (in *invocation) exportOne(ctx context.Context, path string) error {
	in.Source.Path = path
	session, v, err := in.load(ctx)
	if err != nil {
		return err
	}
	warnings := session.Warnings()
	if session.Clock.Ticks {
		warnings = append(warnings, "its times are not nanoseconds, so its files go to the subfolder "+export.TicksFolder)
	}
	for _, warning := range warnings {
		in.warn([]string{path + ": " + warning})
	}
	if err := export.ToFolder(ctx, in.output, session, v.Query.Window); err != nil {
		return failed(fmt.Errorf("%s: %w", path, err))
	}
	return nil
}
