package export

import (
	"context"
	"io"
	"strings"

	"tracetui/internal/parallel"
	"tracetui/teval/sheet"
	"tracetui/ui/internal/export/parquet"
	"tracetui/ui/internal/view"
)

// A typedColumn is a column of a Parquet file, and the way to add each row's value to it.
type typedColumn struct {
	parquet.Column
	add func(values *parquet.Values, row int)
}

func textColumn(name string, text func(row int) string) typedColumn {
	return typedColumn{parquet.Column{Name: name}, func(values *parquet.Values, row int) {
		if s := text(row); s != "" {
			values.String(s)
		} else {
			values.Null()
		}
	}}
}

func intColumn(name string, kind parquet.Kind, number func(row int) (int64, bool)) typedColumn {
	return typedColumn{parquet.Column{Name: name, Kind: kind}, func(values *parquet.Values, row int) {
		if n, known := number(row); known {
			values.Int(n)
		} else {
			values.Null()
		}
	}}
}

func doubleColumn(name string, number func(row int) (float64, bool)) typedColumn {
	return typedColumn{parquet.Column{Name: name, Kind: parquet.Double}, func(values *parquet.Values, row int) {
		if f, known := number(row); known {
			values.Double(f)
		} else {
			values.Null()
		}
	}}
}

// sheetColumns has the names that CSV has, and takes the types from the units.
func sheetColumns(r *view.Report) (columns []typedColumn) {
	for i := range r.Sheet.Columns {
		columns = append(columns, sheetColumn(r, i))
	}
	return columns
}

func sheetColumn(r *view.Report, column int) typedColumn {
	rows := &r.Sheet
	name, kind := columnName(r, rows.Columns[column]), parquet.Int64
	unit := rows.Columns[column].Unit
	switch unit.Kind() {
	case sheet.Text:
		return textColumn(name, func(row int) string { return rows.At(row, column).Text })
	case sheet.Decimal, sheet.Percent:
		return doubleColumn(name, func(row int) (float64, bool) {
			cell := rows.At(row, column)
			return unit.Float(cell.Number), cell.Valid
		})
	case sheet.Unsigned, sheet.Address:
		kind = parquet.Uint64
	}
	return intColumn(name, kind, func(row int) (int64, bool) {
		cell := rows.At(row, column)
		return unit.Whole(cell.Number), cell.Valid
	})
}

// schemaOf makes the names valid text, and unique whatever their case, as SQL needs them.
func schemaOf(columns []typedColumn) (schema []parquet.Column) {
	taken := map[string]bool{}
	for _, c := range columns {
		c.Name = strings.ToValidUTF8(c.Name, "\uFFFD")
		for c.Name == "" || taken[strings.ToLower(c.Name)] {
			c.Name += "_"
		}
		taken[strings.ToLower(c.Name)] = true
		schema = append(schema, c.Column)
	}
	return schema
}

// A parquetStream starts its file when it is given the first columns.
type parquetStream struct {
	w    io.Writer
	file *parquet.Writer
}

func writeParquet(ctx context.Context, w io.Writer, r *view.Report, _ Options) error {
	s := &parquetStream{w: w}
	for part := range r.Parts() {
		if err := s.addRows(ctx, sheetColumns(part), part.Sheet.Rows, rowsAtOnce(part, parquet.GroupRows)); err != nil {
			return err
		}
	}
	return s.Close()
}

func (s *parquetStream) addRows(ctx context.Context, columns []typedColumn, rows, perGroup int) (err error) {
	schema := schemaOf(columns)
	if s.file == nil {
		if s.file, err = parquet.NewWriter(s.w, schema, ""); err != nil {
			return err
		}
	}
	groups := make([]parquet.Group, parallel.Workers())
	encode := func(worker, from, to int) {
		groups[worker].Encode(schema, to-from, func(values []parquet.Values) {
			// Sorted rows lie all over memory, so each is visited once, and not once for each column.
			for row := from; row < to; row++ {
				for i := range columns {
					columns[i].add(&values[i], row)
				}
			}
		})
	}
	return inBlocks(ctx, rows, perGroup, encode, func(worker int) error { return s.file.Write(&groups[worker]) })
}

func (s *parquetStream) Close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
