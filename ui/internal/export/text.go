package export

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"tracetui/teval/sheet"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

const (
	// measuredRows is how many rows decide the widths. A wider cell elsewhere pushes its row along.
	measuredRows = 2000
	// widestColumn keeps one long text from widening a whole column.
	widestColumn = 48
	barWidth     = 30
	gutter       = 2
)

type textEncoder struct {
	ascii   bool
	columns []int // those that are printed
	widths  []int
	after   []string
}

func writeText(ctx context.Context, w io.Writer, r *view.Report, options Options) error {
	return writeRows(ctx, w, r.Digest(), &textEncoder{ascii: options.ASCII})
}

func (e *textEncoder) lines(dst []byte, lines []string) []byte {
	start := len(dst)
	for _, line := range lines {
		dst = append(append(dst, text.Safe(line)...), '\n')
	}
	return e.finish(dst, start)
}

func (e *textEncoder) finish(dst []byte, start int) []byte {
	if !e.ascii {
		return dst
	}
	return append(dst[:start], text.ASCII(string(dst[start:]))...)
}

func (e *textEncoder) opening(dst []byte, r *view.Report) []byte {
	dst, e.after = e.lines(dst, r.Heading), r.Closing
	if r.Health != nil || r.View.Subject == view.Findings {
		return dst
	}
	if len(r.Heading) > 0 {
		dst = append(dst, '\n')
	}
	e.columns, e.widths = chooseColumns(r)
	start := len(dst)
	dst = e.line(dst, r, func(dst []byte, column int) ([]byte, int) {
		title := view.Title(r.Sheet.Columns[column])
		return append(dst, title...), text.Width(title)
	})
	return e.finish(append(trimSpaces(dst), '\n'), start)
}

// chooseColumns leaves out minor and empty columns, and measures the rest.
func chooseColumns(r *view.Report) (columns, widths []int) {
	rows := r.ForPeople()
	columns = slices.DeleteFunc(view.Arrangement(rows), func(column int) bool {
		name := rows.Columns[column].Name
		sorted := slices.ContainsFunc(r.View.Sort, func(level string) bool { return strings.Contains(level, name) })
		return view.Importance(rows, column) < view.Minor && !sorted || name == "info" && r.View.Fields != nil && !slices.Contains(r.View.Fields, "info")
	})
	widths = make([]int, len(rows.Columns))
	columns = slices.DeleteFunc(columns, func(column int) bool {
		c := rows.Columns[column]
		for row := range view.Sample(rows, measuredRows) {
			widths[column] = max(widths[column], text.Width(view.CellText(r.Clock, c, rows.At(row, column))))
		}
		empty := widths[column] == 0 && rows.Rows > 0 && rows.Rows <= measuredRows && !c.Key && r.View.Fields == nil
		widths[column] = max(min(widths[column], widestColumn), text.Width(view.Title(c)))
		return empty
	})
	return columns, widths
}

var spaces = bytes.Repeat([]byte(" "), 256)

// line writes a row's cells, each followed by a gutter: texts to the left of their columns, and numbers to the right.
func (e *textEncoder) line(dst []byte, r *view.Report, cell func(dst []byte, column int) ([]byte, int)) []byte {
	columns, widths, last := r.Sheet.Columns, e.widths, len(e.columns)-1
	for i, column := range e.columns {
		start, isText, width := len(dst), columns[column].Unit == sheet.Text, 0
		if dst, width = cell(dst, column); isText && i == last && r.Bar == nil {
			break
		}
		end, short := len(dst), min(max(widths[column]-width, 0), len(spaces)-gutter)
		if dst = append(dst, spaces[:short+gutter]...); !isText && short > 0 {
			copy(dst[start+short:], dst[start:end])
			copy(dst[start:], spaces[:short])
		}
	}
	return dst
}

func trimSpaces(line []byte) []byte { return bytes.TrimRight(line, " ") }

func (e *textEncoder) rows(dst []byte, r *view.Report, from, to int, _ bool) []byte {
	id, clock, columns, cellOf := 0, r.Clock, r.Sheet.Columns, r.ForPeople().Cell
	cell := func(dst []byte, column int) ([]byte, int) {
		return view.AppendCell(dst, clock, &columns[column], cellOf(id, column))
	}
	for row := from; row < to && r.Health == nil; row++ {
		id = r.Sheet.ID(row)
		if dst = e.line(dst, r, cell); r.Bar != nil {
			dst = append(dst, text.Bar(r.Bar(id), barWidth)...)
		}
		if r.Buckets != nil {
			if marks := r.Buckets.MarksIn(id); marks != nil {
				dst = append(dst, " ◂ "+strings.Join(marks, " ")...)
			}
		}
		dst = append(trimSpaces(dst), '\n')
	}
	return e.finish(dst, 0)
}

func (e *textEncoder) closing(dst []byte) []byte {
	if e.after == nil {
		return dst
	}
	return e.lines(append(dst, '\n'), e.after)
}
