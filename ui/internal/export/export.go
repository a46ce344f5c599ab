// Package export writes a report in one of the formats that formats.go declares.
package export

import (
	"cmp"
	"context"
	"io"
	"strings"

	"tracetui/teval/sheet"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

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
// A format that has no rows takes a single report.
type Stream interface {
	// Add writes a report's rows. Only the last report may have none.
	Add(context.Context, *view.Report) error
	// Close writes what follows the rows.
	Close() error
}

// NewStream returns a Stream that has written nothing.
func NewStream(w io.Writer, options Options) Stream {
	return options.Format.declaration().open(w, options)
}

// A documentWriter writes a whole report, in a format that has no rows.
type documentWriter func(context.Context, io.Writer, *view.Report, Options) error

// A document is the Stream of such a format.
type document struct {
	w       io.Writer
	options Options
	write   documentWriter
}

// Add fails once ctx is done, as a writer may then have stopped early.
func (d document) Add(ctx context.Context, r *view.Report) error {
	return cmp.Or(d.write(ctx, d.w, r, d.options), ctx.Err())
}

func (document) Close() error { return nil }

// whole declares a format by a function that writes a whole report.
func whole(write documentWriter) func(io.Writer, Options) Stream {
	return func(w io.Writer, options Options) Stream { return document{w, options, write} }
}

func (o Options) cellText(s string) string {
	if o.Terminal {
		return text.Safe(s)
	}
	return s
}

// ofValue reports whether a column is a figure of --value. Those have the same names whatever is measured.
func ofValue(r *view.Report, c sheet.Column) bool {
	if r.View.Query.Value == "" || c.Key {
		return false
	}
	switch r.View.Show {
	case view.Explain, view.Path:
		return false
	case view.Instances:
		return c.Name == "value"
	}
	return true
}

// columnName adds the unit that a duration is in. An expression, as a key, is named as it was written.
func columnName(r *view.Report, c sheet.Column) string {
	switch {
	case c.Unit.Kind() != sheet.Duration, ofValue(r, c), c.Key && strings.ContainsAny(c.Name, "()+-*/%"):
		return c.Name
	case r.Clock.Ticks:
		return c.Name + "_ticks"
	}
	return c.Name + "_ns"
}
