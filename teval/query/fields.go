package query

import (
	"slices"
	"strings"

	"tracetui/internal/expr"
	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

// An End is one of an instance's two events.
type End uint8

// The ends.
const (
	AtStart End = iota
	AtStop
)

// Row returns the event at that end of an instance, or NoRow.
func (end End) Row(in *Instance) int {
	if end == AtStop {
		return int(in.StopRow)
	}
	return int(in.StartRow)
}

// fieldKey reads an attribute of the event at one end.
func (s Scope) fieldKey(name, field string, end End) (Key, error) {
	types := s.Set.Starts
	if end == AtStop {
		types = s.Set.Stops
	}
	attribute, err := s.Trace.Attribute(field, types...)
	if err != nil {
		return Key{}, err
	}
	k := AttributeKey(s.Trace, name, attribute, end)
	bare := strings.TrimPrefix(field, "field.")
	lacking := slices.DeleteFunc(slices.Clone(types), func(typ *model.Type) bool { return typ.Field(bare) != nil })
	switch {
	case field == "ts":
		own := k.Cell
		k.Unit, k.Cell = sheet.Timestamp, func(in *Instance) sheet.Cell {
			cell := own(in)
			return sheet.Maybe(cell.Number+s.shift, cell.Valid)
		}
	case k.Unit != sheet.Text || field == "buffer" || field == "common_comm":
	case field == "info" || len(lacking) == 0:
		k.IDs = s.recordIDs(end, nil)
	case !s.knows(field, lacking[0]):
		k.IDs = s.recordIDs(end, scan.SetOf(lacking))
	}
	return k, nil
}

// hasRoleField reports whether a field is of a program's own events. The kernel's markers have theirs at both ends, and they differ.
func hasRoleField(types []*model.Type, name string) bool {
	return slices.ContainsFunc(types, func(t *model.Type) bool { return t.Role() != store.NoRole && t.Field(name) != nil })
}

// sharedKey reads a field that either end may give. Where both do, it is the last word that counts.
func (s Scope) sharedKey(name string) (Key, error) {
	attribute, err := s.Trace.Attribute(name, slices.Concat(s.Set.Starts, s.Set.Stops)...)
	if err != nil {
		return Key{}, err
	}
	return attributeKey(s.Trace, name, attribute, func(in *Instance) int {
		if in.StopRow != NoRow {
			if _, given := attribute.Text(s.Trace.Event(int(in.StopRow))); given {
				return int(in.StopRow)
			}
		}
		return int(in.StartRow)
	}), nil
}

// knows reports whether a name means something for a type, as comm does even where it is no field.
func (s Scope) knows(name string, typ *model.Type) bool {
	_, err := s.Trace.Attribute(name, typ)
	return err == nil
}

// recordIDs are those of a text that is the record's own, as records repeat. It is empty for some types.
func (s Scope) recordIDs(end End, empty scan.TypeSet) func([]Instance, []int64) {
	const noText = -1
	return func(batch []Instance, ids []int64) {
		for i := range batch {
			ids[i] = noText
			if row := end.Row(&batch[i]); row != NoRow && !empty.Has(s.Trace.Event(row)) {
				ids[i] = int64(s.Trace.Event(row).Fingerprint())
			}
		}
	}
}

// AttributeColumn says how an attribute of events is shown: as text if it is decoded or no whole number.
func AttributeColumn(attribute *model.Attribute) (sheet.Unit, func(model.Event) sheet.Cell) {
	if unit := numberUnit(attribute); unit != sheet.Text && !attribute.IsDecoded() {
		return unit, numberOf(attribute)
	}
	return sheet.Text, func(e model.Event) sheet.Cell {
		text, _ := attribute.Text(e)
		return sheet.TextCell(text)
	}
}

func numberOf(attribute *model.Attribute) func(model.Event) sheet.Cell {
	return func(e model.Event) sheet.Cell { return sheet.Maybe(attribute.Int(e)) }
}

func numberUnit(attribute *model.Attribute) sheet.Unit {
	return map[model.Kind]sheet.Unit{model.Int: sheet.ID, model.Uint: sheet.Unsigned, model.Pointer: sheet.Address}[attribute.Kind()]
}

// AttributeKey makes a key of an attribute of the event at one end.
func AttributeKey(trace *model.Trace, name string, attribute *model.Attribute, end End) Key {
	return attributeKey(trace, name, attribute, end.Row)
}

func attributeKey(trace *model.Trace, name string, attribute *model.Attribute, rowOf func(*Instance) int) Key {
	at := func(unit sheet.Unit, cell func(model.Event) sheet.Cell) Key {
		return Key{Name: name, Unit: unit, Cell: func(in *Instance) sheet.Cell {
			if rowOf(in) == NoRow {
				return sheet.Cell{}
			}
			return cell(trace.Event(rowOf(in)))
		}}
	}
	k := at(AttributeColumn(attribute))
	if k.Unit != sheet.Text {
		return k
	}
	operand := k.FilterOperand()
	// A decoded field is compared with numbers too.
	operand.Number = at(numberUnit(attribute), numberOf(attribute)).FilterOperand().Number
	if attribute.Kind() == model.Float {
		operand.Kind = store.Float
		operand.Number = func(in *Instance) (expr.Number, bool) {
			if rowOf(in) == NoRow {
				return expr.Number{}, false
			}
			v, ok := attribute.Float(trace.Event(rowOf(in)))
			return expr.FloatNumber(v), ok
		}
	}
	operand.Specialize = func(match func(string) bool) func(*Instance) bool {
		test, matchesNothing := attribute.Match(match), match("")
		return func(in *Instance) bool {
			if matchesNothing && !k.Cell(in).Valid {
				return true
			}
			return rowOf(in) != NoRow && test(trace.Event(rowOf(in)))
		}
	}
	k.Operand = &operand
	return k
}
