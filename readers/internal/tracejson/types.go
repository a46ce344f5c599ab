package tracejson

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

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
	numberSlot // a slice's duration, or a counter's value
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
)

// roles gives the name of each role's event type, and the fields that it has beside a name and a category.
var roles = [...]struct {
	name   string
	fields []store.Field
}{
	store.NoRole:     {"other", []store.Field{phaseField}},
	store.SliceBegin: {"begin", nil},
	store.SliceEnd:   {"end", nil},
	store.Slice:      {"slice", []store.Field{durationField}},
	store.AsyncBegin: {"async_begin", []store.Field{cookieField}},
	store.AsyncEnd:   {"async_end", []store.Field{cookieField}},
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
	arguments map[string]int // the index of each one's field
	fixed     int            // the number of other fields
}

func newEventType(b *store.Builder, role store.Role) (*eventType, error) {
	fields := slices.Concat([]store.Field{nameField}, roles[role].fields, []store.Field{categoryField})
	stored := &store.Type{System: "json", Name: roles[role].name, Role: role, Fields: fields, Print: printText}
	id, err := b.AddType(stored)
	return &eventType{id: id, stored: stored, arguments: map[string]int{}, fixed: len(fields)}, err
}

func printText(dst, payload []byte) ([]byte, bool) {
	text, ok := textField.Bytes(payload)
	return append(dst, text...), ok
}

// argument returns the field for a value, widened to hold it, or nil beyond the limits.
func (t *eventType) argument(name []byte, value jsontext.Value) *store.Field {
	index, known := t.arguments[string(name)]
	if !known {
		if len(t.arguments) == maxArguments || len(name) > maxName {
			return nil
		}
		index = len(t.stored.Fields)
		t.arguments[string(name)] = index
		t.stored.Fields = append(t.stored.Fields, slotField(t.fieldName(name), store.Int, firstArgumentSlot+index-t.fixed))
	}
	field := &t.stored.Fields[index]
	const int64Digits = 18
	switch {
	case value.Kind() != '0':
		field.Kind = store.Text
	case field.Kind == store.Int && (len(value) > int64Digits+1 || bytes.ContainsAny(value, ".eE")):
		field.Kind = store.Float
	}
	return field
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

// A record is the payload being made for one event: its text, "NAME field=value ...", with a slot on each value.
type record struct {
	text  []byte
	marks []mark
	slots store.Slots
}

type mark struct{ slot, from, to int }

func (r *record) begin(name []byte) {
	r.text = append(r.text[:0], name...)
	r.marks = append(r.marks[:0], mark{nameSlot, 0, len(name)})
}

// add leaves out a value that is empty.
func (r *record) add(field *store.Field, value []byte) {
	if len(value) > 0 {
		r.show(field.Name, value)
		r.marks = append(r.marks, mark{field.Offset, len(r.text) - len(value), len(r.text)})
	}
}

// show puts a value in the text only.
func (r *record) show(name string, value []byte) {
	if len(r.text) > 0 {
		r.text = append(r.text, ' ')
	}
	r.text = append(append(append(r.text, name...), '='), value...)
}

func (r *record) payload() []byte {
	r.slots.Reset(r.text)
	r.slots.Mark(textSlot, 0, len(r.text))
	for _, m := range r.marks {
		r.slots.Mark(m.slot, m.from, m.to)
	}
	return r.slots.Payload()
}
