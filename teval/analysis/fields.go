package analysis

import (
	"math"

	"tracetui/internal/expr"
	"tracetui/internal/store"
	"tracetui/model"
)

// fieldKey reads an attribute of the event at one end.
func (s scope) fieldKey(name, field string, atStop bool) (key, error) {
	types, row := s.set.starts, func(in *instance) int32 { return in.startRow }
	if atStop {
		types, row = s.set.stops, func(in *instance) int32 { return in.stopRow }
	}
	attribute, err := s.trace.Attribute(field, types...)
	if err != nil {
		return key{}, err
	}
	k := s.attributeKey(name, attribute, row)
	if field == "ts" {
		k.unit = Timestamp
	}
	return k, nil
}

// AttributeColumn says how an attribute of events is shown: as text if it is decoded or no whole number.
func AttributeColumn(attribute *model.Attribute) (Unit, func(model.Event) Cell) {
	if unit := numberUnit(attribute); unit != Text && !attribute.IsDecoded() {
		return unit, func(e model.Event) Cell { return maybe(attribute.Int(e)) }
	}
	return Text, func(e model.Event) Cell {
		text, _ := attribute.Text(e)
		return TextCell(text)
	}
}

func numberUnit(attribute *model.Attribute) Unit {
	return map[model.Kind]Unit{model.Int: ID, model.Uint: Unsigned, model.Pointer: Address}[attribute.Kind()]
}

func (a *Analyzer) attributeKey(name string, attribute *model.Attribute, row func(*instance) int32) key {
	at := func(unit Unit, cell func(model.Event) Cell) key {
		return key{name: name, unit: unit, cell: func(in *instance) Cell {
			if row(in) == noRow {
				return Cell{}
			}
			return cell(a.trace.Event(int(row(in))))
		}}
	}
	k := at(AttributeColumn(attribute))
	if k.unit != Text {
		return k
	}
	// A decoded field is compared with numbers too.
	asNumber := at(numberUnit(attribute), func(e model.Event) Cell { return maybe(attribute.Int(e)) }).filterOperand()
	operand := k.filterOperand()
	operand.Number = asNumber.Number
	if attribute.Kind() == model.Float {
		operand.Number = func(in *instance) (expr.Number, bool) {
			if row(in) == noRow {
				return expr.Number{}, false
			}
			v, ok := attribute.Float(a.trace.Event(int(row(in))))
			return expr.Number{Bits: int64(math.Float64bits(v)), Kind: store.Float}, ok
		}
	}
	operand.Specialize = func(match func(string) bool) func(*instance) bool {
		test, matchesNothing := attribute.Match(match), match("")
		return func(in *instance) bool {
			if matchesNothing && !k.cell(in).Valid {
				return true
			}
			return row(in) != noRow && test(a.trace.Event(int(row(in))))
		}
	}
	k.operand = &operand
	return k
}
