package scan

import "tracetui/model"

// Types returns the types of those names that have events.
func Types(trace *model.Trace, names ...string) []*model.Type {
	var found []*model.Type
	for _, name := range names {
		for _, typ := range trace.Lookup(name) {
			if typ.Count() > 0 {
				found = append(found, typ)
			}
		}
	}
	return found
}

// Count is the number of events of some types.
func Count(types []*model.Type) (count int) {
	for _, typ := range types {
		count += typ.Count()
	}
	return count
}

// A Field reads the field of one name from events of several types.
type Field []*model.Field

// FieldOf takes, for each type, the first of the names that it has.
func FieldOf(types []*model.Type, names ...string) Field {
	var fields Field
	for _, typ := range types {
		if typ.ID() >= len(fields) {
			fields = append(fields, make(Field, typ.ID()+1-len(fields))...)
		}
		for _, name := range names {
			if fields[typ.ID()] == nil {
				fields[typ.ID()] = typ.Field(name)
			}
		}
	}
	return fields
}

// Of returns the field of an event's type, or nil.
func (f Field) Of(e model.Event) *model.Field {
	if id := e.TypeID(); id < len(f) {
		return f[id]
	}
	return nil
}

// Int is model.Field.Int.
func (f Field) Int(e model.Event) (int64, bool) { return f.Of(e).Int(e) }

// Text is model.Field.Text, with "" for a value that is not there.
func (f Field) Text(e model.Event) string {
	text, _ := f.Of(e).Text(e)
	return text
}

// A TypeSet tells whether an event is of one of some types.
type TypeSet []bool

// SetOf makes a TypeSet.
func SetOf(types []*model.Type) TypeSet {
	var set TypeSet
	for _, typ := range types {
		if typ.ID() >= len(set) {
			set = append(set, make(TypeSet, typ.ID()+1-len(set))...)
		}
		set[typ.ID()] = true
	}
	return set
}

// Has reports whether the event's type is in the set.
func (s TypeSet) Has(e model.Event) bool {
	id := e.TypeID()
	return id < len(s) && s[id]
}
