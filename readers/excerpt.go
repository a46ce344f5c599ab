package readers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/readers/internal/source"
	"tracetui/readers/internal/tracedat"
)

// keptPipe is the most that stays in memory of a trace.dat that cannot be opened again.
const keptPipe = 256 << 20

// excerptWriter saves windows of the trace.dat that is being loaded from a path.
func excerptWriter(path string, in *source.Input, clock string) store.ExcerptWriter {
	var kept source.File
	loaded, err := os.Stat(path)
	once := path == "-" || err != nil || !loaded.Mode().IsRegular()
	if once && in.Size <= keptPipe {
		kept = in.File
	}
	return func(ctx context.Context, w io.Writer, excerpt store.Excerpt) error {
		file := kept
		if !once {
			if err := checkUnchanged(path, loaded); err != nil {
				return err
			}
			again, opened, err := source.Open(path)
			if err != nil {
				return err
			}
			defer opened.Close()
			file = again.File
		} else if kept.Size == 0 {
			return errors.New("a pipe of more than " + units.Bytes(keptPipe) + " is not kept: save it as a file and open that")
		}
		contents, err := tracedat.ReadContents(ctx, file, excerpt.From, excerpt.To)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		contents.Buffers = slices.DeleteFunc(contents.Buffers, func(buf tracedat.Buffer) bool {
			return buf.CPUs != nil && !tracedat.AgreeInTime(buf.Clock, clock)
		})
		return contents.WriteExcerpt(ctx, w, excerpt)
	}
}

func checkUnchanged(path string, loaded os.FileInfo) error {
	if now, err := os.Stat(path); err != nil || !os.SameFile(now, loaded) || !now.ModTime().Equal(loaded.ModTime()) {
		return fmt.Errorf("%s has changed since it was loaded", path)
	}
	return nil
}
