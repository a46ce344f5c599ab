// Package marks stores the events with which a program marks its work, as Trace Event JSON and Perfetto's track events have them:
// a type for each role, whose fields are a name, a category and whatever arguments the program gave.
package marks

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
	trackSlot
	firstArgumentSlot
)

func slotField(name string, kind store.Kind, slot int) store.Field {
	return store.Field{Name: name, Kind: kind, Place: store.Slot, Offset: slot}
}

// The fields that types have beside their arguments. A sample has no cookie, so that slot holds its Stack.
var (
	textField = slotField("", store.Text, textSlot)
	nameField = slotField("name", store.Text, nameSlot)
	Duration  = slotField("duration_ns", store.Int, numberSlot)
	Value     = slotField("value", store.Float, numberSlot)
	Cookie    = slotField("cookie", store.Text, cookieSlot)
	Phase     = slotField("phase", store.Text, cookieSlot)
	Category  = slotField("category", store.Text, categorySlot)
	Run       = store.Field{Name: store.RolePrefix + "run", Kind: store.Int, Place: store.Slot, Offset: numberSlot, Hidden: true}
	Period    = slotField("period", store.Uint, numberSlot)
	Stack     = slotField("", store.Text, cookieSlot)
	Track     = slotField("track", store.Text, trackSlot)
	// RoleTrack gives Track to the spans, where an argument of that name would mean nothing to them.
	RoleTrack = store.Field{Name: store.RolePrefix + "track", Kind: store.Text, Place: store.Slot, Offset: trackSlot, Hidden: true}
)

// roles gives the name of each role's event type, and the fields that it has beside a name and a category.
var roles = [...]struct {
	name   string
	fields []store.Field
}{
	store.NoRole:     {"other", []store.Field{Phase}},
	store.SliceBegin: {"begin", []store.Field{Run}},
	store.SliceEnd:   {"end", []store.Field{Run}},
	store.Slice:      {"slice", []store.Field{Duration}},
	store.AsyncBegin: {"async_begin", []store.Field{Cookie, Run}},
	store.AsyncEnd:   {"async_end", []store.Field{Cookie, Run}},
	store.Counter:    {"counter", []store.Field{Value}},
	store.Instant:    {"instant", nil},
}

// RoleOf reads a phase of Trace Event JSON.
func RoleOf(phase byte) store.Role {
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

// A Type is a store.Type whose arguments are still being met.
type Type struct {
	ID        store.TypeID
	Stored    *store.Type
	arguments map[string]*argument
	last      *argument // that was asked for
}

// An argument is a field whose kind is settled at the end.
type argument struct {
	store.Field
	given string // its name in the file
	// next was asked for after it the last time. Events mostly repeat their order.
	next   *argument
	shapes shapes
	index  int // among the type's fields
}

// NewTypes returns the type of each role, which indexes them. All have some more fields.
func NewTypes(b *store.Builder, system string, more ...store.Field) (types []*Type, err error) {
	for role, described := range roles {
		t, err := NewType(b, system, described.name, store.Role(role), slices.Concat(described.fields, more)...)
		if err != nil {
			return nil, err
		}
		types = append(types, t)
	}
	return types, nil
}

// NewType adds one type, with its own fields.
func NewType(b *store.Builder, system, name string, role store.Role, own ...store.Field) (*Type, error) {
	fields := slices.Concat([]store.Field{nameField}, own, []store.Field{Category})
	stored := &store.Type{System: system, Name: name, Role: role, Fields: fields, Print: printText}
	id, err := b.AddType(stored)
	return &Type{ID: id, Stored: stored, arguments: map[string]*argument{}}, err
}

func printText(dst, payload []byte) ([]byte, bool) {
	text, ok := textField.Bytes(payload)
	return append(dst, text...), ok
}

// argument returns nil beyond the limits.
func (t *Type) argument(name []byte) *argument {
	last := t.last
	if last == nil {
		last = &argument{}
	}
	if last.next == nil || last.next.given != string(name) {
		last.next = t.lookUp(name)
	}
	t.last = last.next
	return t.last
}

func (t *Type) lookUp(name []byte) *argument {
	a := t.arguments[string(name)]
	if a != nil || len(t.arguments) == maxArguments || len(name) > maxName {
		return a
	}
	a = &argument{Field: slotField(t.fieldName(name), store.Text, firstArgumentSlot+len(t.arguments)), given: string(name), index: len(t.Stored.Fields)}
	t.arguments[string(name)], t.Stored.Fields = a, append(t.Stored.Fields, a.Field)
	return a
}

// SettleKinds gives each argument the kind that holds all its values. One key reads the fields of a name in all types,
// so where one of them needs all 64 bits they must agree.
func SettleKinds(types []*Type) {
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
			t.Stored.Fields[a.index].Kind = a.shapes.kind()
		}
	}
}

// fieldName makes a word that a filter can use, and that nothing else has.
func (t *Type) fieldName(argument []byte) string {
	name := string(bytes.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, argument))
	taken := func(f store.Field) bool { return f.Name == name }
	for name == "" || name[0] <= '9' || slices.Contains(reserved, name) || slices.ContainsFunc(t.Stored.Fields, taken) {
		name = "arg_" + name
	}
	return name
}
