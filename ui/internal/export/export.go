// Package export writes a report as text, CSV, JSON, folded stacks or pprof.
package export

import (
	"context"
	"errors"
	"io"

	"tracetui/internal/parallel"
	"tracetui/internal/progress"
	"tracetui/teval/analysis"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

// Format is a way of writing. Its values are those of --format.
type Format string

// The formats.
const (
	Text   Format = "text"
	CSV    Format = "csv"
	JSON   Format = "json"
	Folded Format = "folded"
	Pprof  Format = "pprof"
)

// Formats lists them.
var Formats = []Format{Text, CSV, JSON, Folded, Pprof}

// OfStacks reports whether the format holds call stacks, and nothing else.
func (f Format) OfStacks() bool { return f == Folded || f == Pprof }

// Options say how to write.
type Options struct {
	Format Format
	// Terminal spells out control codes in every format; a file gets texts as the trace has them.
	Terminal bool
	ASCII    bool
}

// Write writes a whole report.
func Write(ctx context.Context, w io.Writer, r *view.Report, options Options) error {
	s := NewStream(w, options)
	if err := s.Add(ctx, r); err != nil {
		return err
	}
	return s.Close()
}

// A Stream writes reports that have the same columns as if they were one, for output too long to hold.
type Stream struct {
	w       io.Writer
	options Options
	encoder encoder
}

// An encoder writes rows. Its rows method is called from many goroutines.
type encoder interface {
	opening(dst []byte, r *view.Report) []byte
	rows(dst []byte, r *view.Report, from, to int, first bool) []byte
	closing(dst []byte) []byte
}

// NewStream returns a Stream that has written nothing.
func NewStream(w io.Writer, options Options) *Stream { return &Stream{w: w, options: options} }

func (o Options) cellText(s string) string {
	if o.Terminal {
		return text.Safe(s)
	}
	return s
}

// Add writes a report's rows. Only the last report may have none.
func (s *Stream) Add(ctx context.Context, r *view.Report) error {
	first := s.encoder == nil
	switch {
	case !first:
	case s.options.Format.OfStacks() && r.View.Show != view.Flame:
		return errors.New("only the stacks of a table can be written as " + string(s.options.Format))
	case s.options.Format == Pprof:
		return writePprof(s.w, r)
	case s.options.Format == JSON && r.Health != nil:
		return writeObject(s.w, r.Health, s.options)
	default:
		s.encoder = map[Format]encoder{
			Text: &textEncoder{ascii: s.options.ASCII}, CSV: csvEncoder{s.options}, JSON: &jsonEncoder{Options: s.options}, Folded: foldedEncoder{},
		}[s.options.Format]
		if _, err := s.w.Write(s.encoder.opening(nil, r)); err != nil {
			return err
		}
	}
	return s.writeRows(ctx, r, first)
}

// writeRows has all cores word blocks of rows, each of which then waits its turn to write.
func (s *Stream) writeRows(ctx context.Context, r *view.Report, first bool) error {
	const blockRows = 4096
	turns := make([]chan error, parallel.Pieces(r.Sheet.Rows, blockRows)+1)
	for i := range turns {
		turns[i] = make(chan error, 1)
	}
	turns[0] <- nil
	buffers := make([][]byte, parallel.Workers())
	return parallel.For(ctx, len(turns)-1, func(worker, block int) (err error) {
		// Even a panic must pass the turn on.
		defer func() { turns[block+1] <- err }()
		from := block * blockRows
		buffers[worker] = s.encoder.rows(buffers[worker][:0], r, from, from+min(blockRows, r.Sheet.Rows-from), first && block == 0)
		if err = <-turns[block]; err == nil {
			_, err = s.w.Write(buffers[worker])
			progress.Report(ctx, from, r.Sheet.Rows)
		}
		return err
	})
}

// Close writes what follows the rows.
func (s *Stream) Close() (err error) {
	if s.encoder != nil {
		_, err = s.w.Write(s.encoder.closing(nil))
	}
	return err
}

// columnName adds the unit that a duration is in.
func columnName(r *view.Report, c analysis.Column) string {
	switch {
	case c.Unit != analysis.Duration:
		return c.Name
	case r.Clock.Ticks:
		return c.Name + "_ticks"
	}
	return c.Name + "_ns"
}
