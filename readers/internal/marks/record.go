package marks

import "tracetui/internal/store"

// A Record is the payload being made for one event: its text, "NAME field=value ...", with a slot on each value.
type Record struct{ slots store.Slots }

// Begin starts another.
func (r *Record) Begin(name []byte) {
	r.slots.Reset(name)
	r.slots.Mark(nameSlot, 0, len(name))
}

// Add leaves out a value that is empty.
func (r *Record) Add(field *store.Field, value []byte) {
	if len(value) > 0 {
		r.label(field.Name)
		r.slots.Set(field.Offset, value)
	}
}

func (r *Record) label(name string) {
	if r.slots.Len() > 0 {
		r.slots.Write(" ")
	}
	r.slots.Write(name)
	r.slots.Write("=")
}

// AddArgument puts one that is beyond the limits in the text only. A string is never taken for a number.
func (r *Record) AddArgument(t *Type, name, value []byte, isString bool) {
	a := t.argument(name)
	switch {
	case a == nil:
		r.label(string(name))
		r.slots.Write(string(value))
		return
	case isString:
		a.shapes |= wordy
	default:
		a.shapes |= shapeOf(value)
	}
	r.Add(&a.Field, value)
}

// IsFull reports whether the store would cut what is added from now on.
func (r *Record) IsFull() bool { return r.slots.Len() > store.MaxPayload }

// EndText is called once the text is whole, and before Hide.
func (r *Record) EndText() { r.slots.Mark(textSlot, 0, r.slots.Len()) }

// Hide sets a value that is no part of the text.
func (r *Record) Hide(field *store.Field, value []byte) { r.slots.Set(field.Offset, value) }

// Payload is valid until the next record.
func (r *Record) Payload() []byte { return r.slots.Payload() }
