package export

import (
	"bytes"
	"context"
	"encoding/csv"
	"io"
	"strings"

	"tracetui/teval/sheet"
	"tracetui/ui/internal/view"
)

type csvEncoder struct{ Options }

func writeCSV(ctx context.Context, w io.Writer, r *view.Report, options Options) error {
	return writeRows(ctx, w, r, csvEncoder{options})
}

// inert keeps a spreadsheet from running a text as a formula.
func (e csvEncoder) inert(s string) string {
	if s != "" && strings.IndexByte("=+-@\t\r", s[0]) >= 0 {
		s = "'" + s
	}
	return e.cellText(s)
}

// appendRecords cannot fail, as it writes to memory.
func appendRecords(dst []byte, count, width int, cell func(row, column int) string) []byte {
	buffer := bytes.NewBuffer(dst)
	w, record := csv.NewWriter(buffer), make([]string, width)
	for row := range count {
		for column := range record {
			record[column] = cell(row, column)
		}
		_ = w.Write(record)
	}
	w.Flush()
	return buffer.Bytes()
}

func (e csvEncoder) opening(dst []byte, r *view.Report) []byte {
	return appendRecords(dst, 1, len(r.Sheet.Columns), func(_, column int) string { return e.inert(columnName(r, r.Sheet.Columns[column])) })
}

func (e csvEncoder) rows(dst []byte, r *view.Report, from, to int, _ bool) []byte {
	var digits []byte
	return appendRecords(dst, to-from, len(r.Sheet.Columns), func(row, column int) string {
		cell, unit := r.Sheet.At(from+row, column), r.Sheet.Columns[column].Unit
		if unit == sheet.Text || !cell.Valid {
			return e.inert(cell.Text)
		}
		digits = view.Exact(digits[:0], unit, cell.Number)
		return string(digits)
	})
}

func (csvEncoder) closing(dst []byte) []byte { return dst }
