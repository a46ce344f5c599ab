package tracejson

import (
	"bytes"
	"slices"

	"tracetui/internal/store"
)

// Limits on the arguments that become fields. The others are still in the event's text.
const (
	maxArguments = 64
	maxName      = 128
)

// The slots of a payload. Arguments follow them.
const (
	textSlot = iota
	nameSlot
	numberSlot // a slice's duration, a counter's value, a sample's weight, or the run of a begin or an end
	cookieSlot
	categorySlot
	firstArgumentSlot
)

func slotField(name string, kind store.Kind, slot int) store.Field {
	return store.Field{Name: name, Kind: kind, Place: store.Slot, Offset: slot}
}

var (
	textField     = slotField("", store.Text, textSlot)
	nameField     = slotField("name", store.Text, nameSlot)
	durationField = slotField("duration_ns", store.Int, numberSlot)
	valueField    = slotField("value", store.Float, numberSlot)
	cookieField   = slotField("cookie", store.Text, cookieSlot)
	phaseField    = slotField("phase", store.Text, cookieSlot)
	categoryField = slotField("category", store.Text, categorySlot)
	runField      = store.Field{Name: store.RolePrefix + "run", Kind: store.Int, Place: store.Slot, Offset: numberSlot, Hidden: true}
)

// roles gives the name of each role's event type, and the fields that it has beside a name and a category.
var roles = [...]struct {
	name   string
	fields []store.Field
}{
	store.NoRole:     {"other", []store.Field{phaseField}},
	store.SliceBegin: {"begin", []store.Field{runField}},
	store.SliceEnd:   {"end", []store.Field{runField}},
	store.Slice:      {"slice", []store.Field{durationField}},
	store.AsyncBegin: {"async_begin", []store.Field{cookieField, runField}},
	store.AsyncEnd:   {"async_end", []store.Field{cookieField, runField}},
	store.Counter:    {"counter", []store.Field{valueField}},
	store.Instant:    {"instant", nil},
}

func roleOf(phase byte) store.Role {
	switch phase {
	case 'B':
		return store.SliceBegin
	case 'E':
		return store.SliceEnd
	case 'X':
		return store.Slice
	case 'b', 'S':
		return store.AsyncBegin
	case 'e', 'F':
		return store.AsyncEnd
	case 'C':
		return store.Counter
	case 'i', 'I', 'R', 'n', 'T', 'p':
		return store.Instant
	}
	return store.NoRole
}

// reserved are the names that mean something else in a filter or a key.
var reserved = []string{
	"name", "category", "duration_ns", "duration", "cookie", "phase",
	"ts", "cpu", "buffer", "event", "pid", "tgid", "comm", "system", "info", "stack",
}

// An eventType is a store.Type whose arguments are still being met.
type eventType struct {
	id        store.TypeID
	stored    *store.Type
	arguments map[string]*argument
}

// An argument is a field whose kind is settled at the end.
type argument struct {
	store.Field
	shapes shapes
	index  int // among the type's fields
}

func newEventType(b *store.Builder, name string, role store.Role, own ...store.Field) (*eventType, error) {
	fields := slices.Concat([]store.Field{nameField}, own, []store.Field{categoryField})
	stored := &store.Type{System: "json", Name: name, Role: role, Fields: fields, Print: printText}
	id, err := b.AddType(stored)
	return &eventType{id: id, stored: stored, arguments: map[string]*argument{}}, err
}

func printText(dst, payload []byte) ([]byte, bool) {
	text, ok := textField.Bytes(payload)
	return append(dst, text...), ok
}

// argument returns nil beyond the limits.
func (t *eventType) argument(name []byte) *argument {
	a := t.arguments[string(name)]
	if a != nil || len(t.arguments) == maxArguments || len(name) > maxName {
		return a
	}
	a = &argument{Field: slotField(t.fieldName(name), store.Text, firstArgumentSlot+len(t.arguments)), index: len(t.stored.Fields)}
	t.arguments[string(name)], t.stored.Fields = a, append(t.stored.Fields, a.Field)
	return a
}

// settleKinds gives each argument the kind that holds all its values. One key reads the fields of a name in all types,
// so where one of them needs all 64 bits they must agree.
func settleKinds(types []*eventType) {
	byName := map[string]shapes{}
	for _, t := range types {
		for _, a := range t.arguments {
			byName[a.Name] |= a.shapes
		}
	}
	for _, t := range types {
		for _, a := range t.arguments {
			if all := byName[a.Name]; all&unsigned != 0 {
				a.shapes = all
			}
			t.stored.Fields[a.index].Kind = a.shapes.kind()
		}
	}
}

// fieldName makes a word that a filter can use, and that nothing else has.
func (t *eventType) fieldName(argument []byte) string {
	name := string(bytes.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, argument))
	taken := func(f store.Field) bool { return f.Name == name }
	for name == "" || name[0] <= '9' || slices.Contains(reserved, name) || slices.ContainsFunc(t.stored.Fields, taken) {
		name = "arg_" + name
	}
	return name
}
