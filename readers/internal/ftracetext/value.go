package ftracetext

import "tracetui/internal/store"

// Value returns the text of a field in one of the type's payloads, or nil. It can be used before Finish.
func (t *BodyType) Value(name string, payload []byte) []byte {
	for _, f := range t.fields {
		if f.name == name {
			slot := store.Field{Place: store.Slot, Offset: f.slot}
			value, _ := slot.Bytes(payload)
			return value
		}
	}
	return nil
}
