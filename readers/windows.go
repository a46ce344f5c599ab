package readers

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers/internal/source"
	"tracetui/readers/internal/tracedat"
)

// A window also loads these shares of its size before and after its own time, so that its first and last instances have their surroundings.
const behindShare, aheadShare = 8, 16

// Windows loads a trace.dat a part at a time. It is not promised to other programs.
type Windows struct {
	path    string
	options Options
	file    os.FileInfo
	outline *tracedat.Outline
}

// HasWindows reports whether a path is of a trace.dat that can be read again and again: a regular file with no gzip or zstd around it.
func HasWindows(path string) bool {
	if file, err := os.Stat(path); path == "-" || err != nil || !file.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, source.HeadSize))
	return err == nil && tracedat.Sniff(head)
}

// OpenWindows prepares a file that HasWindows for windows with about so many bytes of pages. A Hash is given the file now, and not by each load.
func OpenWindows(ctx context.Context, path string, options Options, size int64) (*Windows, error) {
	file, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	in, opened, err := source.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	defer opened.Close()
	outline, err := tracedat.ReadOutline(store.NewBuilder(ctx, store.Options{From: options.From, To: options.To, Clock: options.Clock}), in, size)
	if err == nil && options.Hash != nil {
		err, options.Hash = in.Tee(options.Hash), nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Windows{path: path, options: options, file: file, outline: outline}, nil
}

// First returns the first window, which has yet to be given a size.
func (w *Windows) First() model.Window {
	first := store.WholeFile
	first.From = w.outline.From
	return first
}

// Sized ends a window after about so many bytes of its own.
func (w *Windows) Sized(window model.Window, size int64) model.Window {
	marks, count := w.outline.Marks, w.marksIn(size)
	window.OwnTo, window.To = math.MaxInt64, w.outline.To
	end := w.markAt(window.OwnFrom) + count
	if ahead := end + count/aheadShare + 1; ahead < len(marks) {
		window.OwnTo, window.To = marks[end]-1, marks[ahead]
	}
	return window
}

// After returns the window that follows one which is not the last. It has yet to be given a size, and what it carries.
func (w *Windows) After(window model.Window) model.Window {
	first, end := w.markAt(window.OwnFrom), w.markAt(window.OwnTo+1)
	next := store.WholeFile
	next.OwnFrom, next.From = window.OwnTo+1, w.outline.Marks[end-(end-first)/behindShare-1]
	return next
}

// Before says how much of the file lies before a time.
func (w *Windows) Before(ts int64) (part, all int) { return w.markAt(ts), len(w.outline.Marks) }

func (w *Windows) marksIn(size int64) int {
	return int(min(max(size/w.outline.Step, 1), math.MaxInt32/2))
}

func (w *Windows) markAt(ts int64) int {
	i, _ := slices.BinarySearch(w.outline.Marks, ts)
	return i
}

// Load reads a window as an ordinary trace. The same window always gives the same rows and threads.
func (w *Windows) Load(ctx context.Context, window model.Window) (*model.Trace, error) {
	if err := checkUnchanged(w.path, w.file); err != nil {
		return nil, err
	}
	options := w.options
	options.window, options.outline = &window, w.outline
	return Open(ctx, w.path, options)
}
