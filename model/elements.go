package model

import (
	"strconv"
	"strings"

	"tracetui/internal/expr"
	"tracetui/internal/store"
)

// Element returns one number of an Array, or of a list that a trace in text has in its place.
func (f *Field) Element(e Event, index int) (int64, bool) {
	if f == nil {
		return 0, false
	}
	return f.described.Element(e.payload(), index)
}

// elementAttribute reads a name such as args[0]. It is nil for any other.
func (t *Trace) elementAttribute(name string, types []*Type) *Attribute {
	list, subscript, _ := strings.Cut(strings.TrimPrefix(name, "field."), "[")
	digits, closed := strings.CutSuffix(subscript, "]")
	index, err := strconv.ParseUint(digits, 10, 16)
	if !closed || err != nil {
		return nil
	}
	fields := make([]*Field, len(t.types))
	var a *Attribute
	for _, typ := range types {
		if f := typ.Field(list); f != nil && (f.Kind() == Array || f.Kind() == Text && f.described.Place == store.Slot) {
			fields[typ.id], a = f, &Attribute{kind: Int}
		}
	}
	if a != nil {
		a.operand.Number = func(e Event) (expr.Number, bool) {
			n, ok := fields[e.Type().id].Element(e, int(index))
			return expr.Number{Bits: n}, ok
		}
	}
	return a
}
