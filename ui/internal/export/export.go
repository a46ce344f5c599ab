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

// Write writes a report. It fails once ctx is done, as a writer may then have stopped early.
func Write(ctx context.Context, w io.Writer, r *view.Report, options Options) error {
	return cmp.Or(options.Format.declaration().write(ctx, w, r, options), ctx.Err())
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
