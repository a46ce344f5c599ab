package tracejson

import (
	"github.com/go-json-experiment/json/jsontext"

	"tracetui/internal/store"
)

// A record is the payload being made for one event: its text, "NAME field=value ...", with a slot on each value.
type record struct {
	slots   store.Slots
	compact jsontext.Value
}

func (r *record) begin(name []byte) {
	r.slots.Reset(name)
	r.slots.Mark(nameSlot, 0, len(name))
}

// add leaves out a value that is empty.
func (r *record) add(field *store.Field, value []byte) {
	if len(value) > 0 {
		r.label(field.Name)
		r.slots.Set(field.Offset, value)
	}
}

func (r *record) label(name string) {
	if r.slots.Len() > 0 {
		r.slots.Write(" ")
	}
	r.slots.Write(name)
	r.slots.Write("=")
}

// addArguments puts those that are beyond the limits in the text only.
func (r *record) addArguments(t *eventType, args []pair) {
	for _, arg := range args {
		text := arg.text
		if arg.isCompound() {
			r.compact = append(r.compact[:0], text...)
			// What is not quite JSON stays as it was written.
			_ = r.compact.Compact(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
			text = r.compact
		}
		if a := t.argument(arg.name); a != nil {
			a.shapes |= shapeOf(arg.value)
			r.add(&a.Field, text)
		} else {
			r.label(string(arg.name))
			r.slots.Write(string(text))
		}
	}
}

// endText is called before the values that are no part of the text are set.
func (r *record) endText() { r.slots.Mark(textSlot, 0, r.slots.Len()) }
