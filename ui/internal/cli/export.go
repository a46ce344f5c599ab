package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"tracetui/internal/memory"
	"tracetui/internal/units"
	"tracetui/readers"
	"tracetui/ui/internal/export"
	"tracetui/ui/internal/view"
)

func newExport(in *invocation) *cobra.Command {
	return &cobra.Command{
		Use: "export FILE... -o DIR", Short: "Write whole traces as Parquet, for DuckDB or Spark",
		Long: `Write each table's instances to DIR/tables/TABLE/ and each type of event to
DIR/events/EVENT/, as Parquet files with a trace column. A trace is known by its
content, so the folder has each once, whatever its name, and the others stay.`,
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
	case in.Source.Options.Clock != "":
		return errors.New("a trace of a folder has one clock: save the other's events with -o part.dat, and export that")
	case in.format != "" && in.format != "parquet":
		return errors.New("export writes only Parquet: for another format, name a view, as in tracetui table FILE NAME")
	}
	if err := in.settle(cmd, view.Kind{Name: "export", Subject: view.Events}, export.Text); err != nil {
		return err
	}
	if err := os.MkdirAll(in.output, 0o777); err != nil {
		return failed(err)
	}
	// Each trace has a guard of its own, so that a shortage of memory ends only that one.
	memory.StopGuard(cmd.Context())
	bad, misused := 0, 0
	for _, path := range paths {
		err := memory.Guard(cmd.Context(), nil, func(ctx context.Context) error { return in.exportOne(ctx, path) })
		if view.IsTooLarge(err) && readers.HasWindows(path) {
			err = in.exportByWindows(cmd.Context(), err)
		}
		if shortage, short := errors.AsType[*memory.Shortage](err); short {
			err = failed(shortage)
		}
		// The next trace is refused if it seems not to fit.
		debug.FreeOSMemory()
		if err == nil {
			continue
		}
		if len(paths) == 1 {
			return err
		}
		bad++
		if _, isFailure := errors.AsType[failure](err); !isFailure {
			misused++
		}
		in.reportLeftOut(path, err)
	}
	err := fmt.Errorf("%d of %s could not be exported", bad, units.Plural(len(paths), "trace"))
	switch {
	case bad == 0:
		return nil
	// A flag that no trace could take is wrong usage.
	case misused == len(paths):
		return err
	}
	return failed(err)
}

func (in *invocation) exportOne(ctx context.Context, path string) error {
	in.Source.Path, in.Source.Options.Hash = path, sha256.New()
	session, v, err := in.load(ctx)
	if err != nil {
		return err
	}
	notes, err := export.ToFolder(ctx, in.output, session, v.Query.Bounds())
	return in.exported(append(session.Warnings(), notes...), err)
}

func (in *invocation) exportByWindows(ctx context.Context, refusal error) error {
	if options := in.Source.Options; in.From+in.To+options.From+options.To != "" || options.Events != nil {
		return failed(fmt.Errorf("%v. All of such a file can be exported window by window, but a part must fit", refusal))
	}
	in.Source.Options.Hash = sha256.New()
	ctx, finish := in.showProgress(ctx)
	notes, err := export.ToFolderByWindows(ctx, in.output, in.Source, view.WindowSize())
	finish()
	return in.exported(notes, err)
}

// exported names the trace in what there is to say of it.
func (in *invocation) exported(warnings []string, err error) error {
	for _, warning := range warnings {
		in.warn([]string{in.Source.Path + ": " + warning})
	}
	if err != nil {
		return failed(fmt.Errorf("%s: %w", in.Source.Path, err))
	}
	return nil
}
