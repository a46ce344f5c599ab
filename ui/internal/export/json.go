package export

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"

	"tracetui/model"
	"tracetui/teval/sheet"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

type jsonEncoder struct {
	Options
	names [][]byte
}

// writeJSON writes an array of rows, or one object for a file's health.
func writeJSON(ctx context.Context, w io.Writer, r *view.Report, options Options) error {
	if r.Health != nil {
		return writeObject(w, r.Health, options)
	}
	return writeRows(ctx, w, r, &jsonEncoder{Options: options})
}

// appendString cannot fail: every string has a JSON form.
func (o Options) appendString(dst []byte, s string) []byte {
	if text.IsPlain(s) && !strings.ContainsAny(s, `"\`) {
		return append(append(append(dst, '"'), s...), '"')
	}
	buffer := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(o.cellText(s))
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

func writeObject(w io.Writer, health *view.Health, options Options) error {
	object, err := json.MarshalIndent(health, "", "  ")
	for line := range strings.SplitSeq(string(object), "\n") {
		if err == nil {
			_, err = io.WriteString(w, options.cellText(line)+"\n")
		}
	}
	return err
}

func (e *jsonEncoder) opening(dst []byte, r *view.Report) []byte {
	for _, c := range r.Sheet.Columns {
		e.names = append(e.names, append(e.appendString(nil, columnName(r, c)), ':'))
	}
	return append(dst, '[')
}

func (e *jsonEncoder) rows(dst []byte, r *view.Report, from, to int, first bool) []byte {
	for row := from; row < to; row++ {
		if !first || row > from {
			dst = append(dst, ',')
		}
		dst = append(dst, "\n{"...)
		for column, c := range r.Sheet.Columns {
			dst = append(e.appendCell(append(dst, e.names[column]...), c.Unit, r.Sheet.At(row, column)), ',')
		}
		if r.Events != nil {
			dst = e.appendFields(dst, r.Events.Event(r.Sheet.ID(row)))
		}
		dst = closeList(dst, '}')
	}
	return dst
}

// closeList ends an object or array each of whose members was followed by a comma.
func closeList(dst []byte, end byte) []byte { return append(bytes.TrimSuffix(dst, []byte(",")), end) }

func (e *jsonEncoder) appendCell(dst []byte, unit sheet.Unit, cell sheet.Cell) []byte {
	switch {
	case unit == sheet.Text:
		return e.appendString(dst, cell.Text)
	case !cell.Valid:
		return append(dst, "null"...)
	case unit == sheet.Address:
		return append(view.Exact(append(dst, '"'), unit, cell.Number), '"')
	}
	return view.Exact(dst, unit, cell.Number)
}

// appendFields gives each field as it was recorded, and then the names of those that have one.
func (e *jsonEncoder) appendFields(dst []byte, event model.Event) []byte {
	var decoded []byte
	dst = append(dst, `"fields":{`...)
	for _, field := range event.Type().Fields() {
		shown, present := field.Text(event)
		if !present {
			continue
		}
		name := len(dst)
		dst = append(e.appendString(dst, field.Name()), ':')
		if field.IsDecoded() {
			decoded = append(e.appendString(append(decoded, dst[name:]...), shown), ',')
		}
		dst = append(e.appendField(dst, field, event, shown), ',')
	}
	if dst = closeList(dst, '}'); decoded != nil {
		dst = closeList(append(append(dst, `,"decoded":{`...), decoded...), '}')
	}
	return dst
}

func (e *jsonEncoder) appendField(dst []byte, field *model.Field, event model.Event, shown string) []byte {
	number := func(dst []byte, n int64, signed bool) []byte {
		if signed {
			return strconv.AppendInt(dst, n, 10)
		}
		return strconv.AppendUint(dst, uint64(n), 10)
	}
	if values, signed, ok := field.Elements(event); ok {
		dst = append(dst, '[')
		for _, v := range values {
			dst = append(number(dst, v, signed), ',')
		}
		return closeList(dst, ']')
	}
	if v, ok := field.Float(event); ok && !math.IsNaN(v) && !math.IsInf(v, 0) {
		return append(dst, shown...)
	}
	if n, ok := field.Int(event); ok && field.Kind() < model.Float {
		return number(dst, n, field.Kind() == model.Int)
	}
	return e.appendString(dst, shown)
}

func (*jsonEncoder) closing(dst []byte) []byte { return append(dst, "\n]\n"...) }
