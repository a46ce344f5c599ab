package model

import (
	"encoding/binary"
	"math"
	"strconv"

	"tracetui/internal/store"
)

// A Type is one kind of event.
type Type struct {
	id        store.TypeID
	described *store.Type
	count     int
	fields    []Field
	listed    []*Field
}

func newType(id store.TypeID, described *store.Type, count int) *Type {
	t := &Type{id: id, described: described, count: count, fields: make([]Field, len(described.Fields))}
	for i, f := range described.Fields {
		t.fields[i] = newField(f)
		if !f.Hidden {
			t.listed = append(t.listed, &t.fields[i])
		}
	}
	return t
}

// Name has no system: "sched_switch".
func (t *Type) Name() string { return t.described.Name }

// System is the group that the type belongs to: "sched".
func (t *Type) System() string { return t.described.System }

// ID is a small number that is unique to the type within its trace, for indexing slices.
func (t *Type) ID() int { return int(t.id) }

// Role says what the events mean to the tables of a program's own annotations, whatever the file calls them.
func (t *Type) Role() store.Role { return t.described.Role }

// Count is the number of events of this type.
func (t *Type) Count() int { return t.count }

// Enabled reports whether the recording is known to have asked for these events, and they were not left out in loading.
// With a Count of 0, none happened.
func (t *Type) Enabled() bool { return t.count > 0 || t.described.Enabled }

// Fields lists the type's own and inherited fields. The caller must not change the list.
func (t *Type) Fields() []*Field { return t.listed }

// Field returns the field of that name, or nil. It also finds those that are not listed, such as common_flags.
func (t *Type) Field(name string) *Field {
	for i := range t.fields {
		if t.fields[i].Name() == name {
			return &t.fields[i]
		}
	}
	return nil
}

// Period returns the field that weighs a perf sample, or nil if the type is not sampled.
func (t *Type) Period() *Field {
	if t.described.Weight == "" {
		return nil
	}
	return t.Field(t.described.Weight)
}

// PeriodIsTime reports whether a sample's period counts nanoseconds, as that of cpu-clock does.
func (t *Type) PeriodIsTime() bool { return t.described.WeightIsTime }

// LacksPeriods reports whether the file leaves out the periods of these samples, which then are all 1.
func (t *Type) LacksPeriods() bool { return t.described.WeightIsOne }

// HasStack reports whether events of this type carry a call stack, or at least an address in the code.
func (t *Type) HasStack() bool { return t.described.Stack != nil }

// Kind is what a field holds.
type Kind = store.Kind

// The kinds of field.
const (
	Int     = store.Int
	Uint    = store.Uint
	Pointer = store.Pointer
	Float   = store.Float
	Text    = store.Text
	Array   = store.Array
)

// A Field reads one value from events of its type. Its getters report false
// when the event lacks the value, and so do those of a nil Field.
type Field struct {
	// A little-endian number at a fixed place, which most are, is cut out of the word that ends at end.
	// For other fields, end is beyond any payload.
	// A scan takes 3 to 9% longer without this.
	end         int
	lift, shift uint8
	mask        int64
	described   store.Field
}

func newField(f store.Field) Field {
	field := Field{described: f, end: math.MaxInt, mask: -1}
	start := f.Base + f.Offset
	if f.Place == store.Fixed && f.Kind <= store.Pointer && !f.BigEndian && f.Size >= 1 && f.Size <= 8 && start >= 0 {
		field.end = max(start+f.Size, 8)
		field.lift, field.shift = uint8(8*(field.end-start-f.Size)), uint8(64-8*f.Size)
		if f.Kind != store.Int {
			field.mask = int64(uint64(math.MaxUint64) >> field.shift)
		}
	}
	return field
}

// Name is the field's name in the file.
func (f *Field) Name() string { return f.described.Name }

// Kind says which getter suits the field.
func (f *Field) Kind() Kind { return f.described.Kind }

// IsNumber reports whether the field holds one number.
func (f *Field) IsNumber() bool { return f.Kind() != Text && f.Kind() != Array }

// IsDecoded reports whether Text may give a name for the number, such as a state's letter or a symbol.
func (f *Field) IsDecoded() bool { return f.described.Label != nil }

// IsCounter reports whether the field is what a perf counter gained since it was last read.
func (f *Field) IsCounter() bool { return f.described.Counter }

// IsFleeting reports whether the field names an object for a while only: equal values mean one object, but it may have many.
func (f *Field) IsFleeting() bool { return f != nil && f.described.Fleeting }

// Int returns a number. Convert it to uint64 for a Uint or a Pointer.
func (f *Field) Int(e Event) (int64, bool) {
	if f == nil {
		return 0, false
	}
	payload := e.payload()
	if f.end <= len(payload) {
		return int64(binary.LittleEndian.Uint64(payload[f.end-8:f.end])) << (f.lift & 63) >> (f.shift & 63) & f.mask, true
	}
	return f.described.Int(payload)
}

// Float returns the value of a Float.
func (f *Field) Float(e Event) (float64, bool) {
	if f == nil || f.Kind() != Float {
		return 0, false
	}
	return f.described.Float(e.payload())
}

// Elements returns the numbers of an Array, and whether they are signed.
func (f *Field) Elements(e Event) (values []int64, signed, ok bool) {
	if f == nil || f.Kind() != Array {
		return nil, false, false
	}
	values, ok = f.described.Elements(nil, e.payload())
	return values, f.described.Signed, ok
}

// Text returns any field as people read it: decoded where it can be, and otherwise written out.
func (f *Field) Text(e Event) (string, bool) {
	if f == nil {
		return "", false
	}
	switch f.Kind() {
	case Text:
		return f.described.Text(e.payload())
	case Float:
		v, ok := f.Float(e)
		return strconv.FormatFloat(v, 'g', -1, 64), ok
	case Array:
		values, signed, ok := f.Elements(e)
		return arrayText(values, signed), ok
	}
	n, ok := f.Int(e)
	if !ok && f.described.Place == store.Slot {
		return f.described.Text(e.payload())
	} else if !ok {
		return "", false
	}
	return f.format(n), true
}

// format writes a value of a numeric field as Text would.
func (f *Field) format(n int64) string {
	if f.described.Label != nil {
		if label := f.described.Label(n); label != "" {
			return label
		}
	}
	switch f.Kind() {
	case Pointer:
		return "0x" + strconv.FormatUint(uint64(n), 16)
	case Uint:
		return strconv.FormatUint(uint64(n), 10)
	}
	return strconv.FormatInt(n, 10)
}

func arrayText(values []int64, signed bool) string {
	// This is room for the six arguments of a system call.
	text := append(make([]byte, 0, 128), '{')
	for i, v := range values {
		if i > 0 {
			text = append(text, ',')
		}
		if signed {
			text = strconv.AppendInt(text, v, 10)
		} else {
			text = strconv.AppendUint(append(text, "0x"...), uint64(v), 16)
		}
	}
	return string(append(text, '}'))
}
