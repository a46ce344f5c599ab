package export

import (
	"slices"

	"tracetui/model"
	"tracetui/ui/internal/export/fleet"
	"tracetui/ui/internal/export/parquet"
)

// eventColumns has what all events have, then a type's own fields, and then the numbers behind those that are decoded.
// Numbers such as a task's state change between kernels, and so a field's own name goes to its text.
func eventColumns(trace *model.Trace, typ *model.Type, event func(row int) model.Event) []typedColumn {
	natural := func(name string, number func(model.Event) int) typedColumn {
		return intColumn(name, parquet.Int64, func(row int) (int64, bool) {
			n := number(event(row))
			return int64(n), n >= 0
		})
	}
	columns := []typedColumn{
		intColumn("ts", parquet.Int64, func(row int) (int64, bool) { return event(row).Time(), true }),
		natural("cpu", model.Event.CPU),
		natural("common_pid", model.Event.PID),
		textColumn("common_comm", func(row int) string { return event(row).Comm() }),
		textColumn("event", func(int) string { return typ.Name() }),
		textColumn("buffer", func(row int) string { return event(row).Buffer() }),
		stackColumn(trace, event),
	}
	reserved := []string{fleet.TraceColumn}
	for _, c := range columns {
		reserved = append(reserved, c.Name)
	}
	var raw []typedColumn
	for _, field := range typ.Fields() {
		name := field.Name()
		if slices.Contains(reserved, name) {
			name = "field." + name
		}
		if field.IsDecoded() && field.Kind() != model.Text {
			columns = append(columns, fieldText(name, field, event))
			raw = append(raw, fieldColumn(name+fleet.RawSuffix, field, event))
		} else {
			columns = append(columns, fieldColumn(name, field, event))
		}
	}
	return append(columns, raw...)
}

func stackColumn(trace *model.Trace, event func(row int) model.Event) typedColumn {
	if !trace.HasStacks() {
		return textColumn("stack", func(int) string { return "" })
	}
	return typedColumn{parquet.Column{Name: "stack"}, func(values *parquet.Values, row int) {
		stack := event(row).Stack()
		if stack == model.NoStack {
			values.Null()
			return
		}
		values.Keyed(uint32(stack), func() string { return trace.Folded(stack) })
	}}
}

func fieldText(name string, field *model.Field, event func(row int) model.Event) typedColumn {
	return textColumn(name, func(row int) string {
		text, _ := field.Text(event(row))
		return text
	})
}

func fieldColumn(name string, field *model.Field, event func(row int) model.Event) typedColumn {
	number := func(row int) (int64, bool) { return field.Int(event(row)) }
	switch field.Kind() {
	case model.Int:
		return intColumn(name, parquet.Int64, number)
	case model.Uint, model.Pointer:
		return intColumn(name, parquet.Uint64, number)
	case model.Float:
		return doubleColumn(name, func(row int) (float64, bool) { return field.Float(event(row)) })
	case model.Array:
		return arrayColumn(name, field, event)
	}
	return fieldText(name, field, event)
}

func arrayColumn(name string, field *model.Field, event func(row int) model.Event) typedColumn {
	column := parquet.Column{Name: name, Kind: parquet.Uint64, List: true}
	if _, signed, _ := field.Elements(event(0)); signed {
		column.Kind = parquet.Int64
	}
	return typedColumn{column, func(values *parquet.Values, row int) {
		if elements, _, known := field.Elements(event(row)); known {
			values.Ints(elements)
		} else {
			values.Null()
		}
	}}
}
