package ftracetext

import (
	"fmt"
	"strings"

	"tracetui/internal/store"
	"tracetui/internal/units"
)

// Limits that keep free text, which can look like any name, from growing the tables without end.
const (
	maxTypes  = 8192
	maxFields = 128
	maxName   = 128
)

// The slots of every payload. Fields follow them.
const (
	bodySlot = iota
	flagsSlot
	firstFieldSlot
)

var bodyField = store.Field{Kind: store.Text, Place: store.Slot, Offset: bodySlot}

// An eventType is a store.Type whose fields are still being met.
type eventType struct {
	id     store.TypeID
	stored *store.Type
	family *family
	fields []*field
	// captured holds, for each of the family's layouts, the fields of its captures once it has matched.
	captured  [][]*field
	key       *field // the family's key, once met
	hasFlags  bool
	lastCount int // of fields, in the last event
}

type field struct {
	name   string
	slot   int
	rule   rule
	shapes shapes
	setIn  int // the last record that had it
}

// typeOf returns nil beyond the limits.
func (r *reader) typeOf(name []byte) *eventType {
	if t := r.types[string(name)]; t != nil {
		return t
	}
	if len(r.types) == maxTypes || len(name) > maxName {
		r.b.Warn(fmt.Sprintf("events are skipped beyond %s, or where a name is longer than %d bytes", units.Plural(maxTypes, "kind"), maxName))
		return nil
	}
	t := &eventType{family: familyOf(string(name))}
	t.captured = make([][]*field, len(t.family.layouts))
	t.stored = &store.Type{System: t.family.system, Name: string(name), Print: printBody}
	var err error
	if t.id, err = r.b.AddType(t.stored); err != nil {
		return nil
	}
	r.types[t.stored.Name] = t
	return t
}

// field returns the field of a name, or nil beyond the limits. Events repeat their order, so the search starts at hint.
func (t *eventType) field(name []byte, hint int) *field {
	for i := range t.fields {
		if i += hint; i >= len(t.fields) {
			i -= len(t.fields)
		}
		if t.fields[i].name == string(name) {
			return t.fields[i]
		}
	}
	if len(t.fields) == maxFields || len(name) > maxName || string(name) == "_" {
		return nil
	}
	f := &field{name: string(name), slot: firstFieldSlot + len(t.fields)}
	var known bool
	if f.rule, known = t.family.rules[f.name]; !known && (strings.HasSuffix(f.name, "comm") || strings.HasSuffix(f.name, "name")) {
		f.rule = asText
	}
	if t.fields = append(t.fields, f); f.name == t.family.key {
		t.key = f
	}
	return f
}

// describe settles the stored type, now that all values have been seen.
func (t *eventType) describe(r *reader) {
	for _, f := range t.fields {
		described := store.Field{Name: f.name, Kind: f.rule.kind, Place: store.Slot, Offset: f.slot}
		if !f.rule.hasKind {
			described.Kind = f.shapes.kind()
		}
		if f.rule.label != nil && described.Kind != store.Text {
			described.Kind, described.Label = store.Int, f.rule.label(r)
		}
		t.stored.Fields = append(t.stored.Fields, described)
	}
	if t.hasFlags {
		t.stored.Fields = append(t.stored.Fields, store.Field{Name: "common_flags", Kind: store.Uint, Place: store.Slot, Offset: flagsSlot, Hidden: true})
	}
	if t.family.form == stackForm {
		t.stored.Stack, t.stored.Trails = framesOf(t.stored.Name == "kernel_stack"), true
	}
}

func printBody(dst, payload []byte) ([]byte, bool) {
	body, ok := bodyField.Bytes(payload)
	return append(dst, body...), ok
}
