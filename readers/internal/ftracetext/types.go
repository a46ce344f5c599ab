package ftracetext

import (
	"cmp"
	"slices"
	"strings"

	"tracetui/internal/store"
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

// A BodyType is a store.Type whose fields are still being met.
type BodyType struct {
	ID     store.TypeID
	Stored *store.Type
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
	alias  string // the name that a layout prints it under, if that is another
	slot   int
	rule   rule
	shapes shapes
	setIn  int // the last record that had it
}

// field returns the field of a name, or nil beyond the limits. Events repeat their order, so the search starts at hint.
func (t *BodyType) field(name []byte, hint int) *field {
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

// capturesOf returns the fields of the captures of one of the family's layouts.
func (t *BodyType) capturesOf(layout int) []*field {
	if l := t.family.layouts[layout]; t.captured[layout] == nil {
		for i, name := range l.names {
			f := t.field([]byte(name), 0)
			if printed := l.printedName(i); f != nil && l.isDerived && printed != name {
				f.alias = printed
			}
			t.captured[layout] = append(t.captured[layout], f)
		}
	}
	return t.captured[layout]
}

func (t *BodyType) hasField(name string) bool {
	return slices.ContainsFunc(t.fields, func(f *field) bool { return f.name == name })
}

// describe settles the stored type, now that all values have been seen.
func (t *BodyType) describe(r *Bodies) {
	for _, f := range t.fields {
		described := store.Field{Name: f.name, Kind: f.rule.kind, Place: store.Slot, Offset: f.slot}
		if !f.rule.hasKind {
			described.Kind = f.shapes.kind()
		}
		if f.rule.label != nil && described.Kind != store.Text {
			described.Kind, described.Label = store.Int, f.rule.label(r)
		}
		t.addField(described, f.alias)
	}
	if base := t.family.standsFor; base != "" && r.types[base] != nil {
		t.Stored.Bases = nil
	}
	if t.hasFlags {
		t.Stored.Fields = append(t.Stored.Fields, store.Field{Name: "common_flags", Kind: store.Uint, Place: store.Slot, Offset: flagsSlot, Hidden: true})
	}
	if t.family.form == stackForm {
		t.Stored.Stack, t.Stored.Trails = framesOf(t.Stored.Name == "kernel_stack"), true
	}
}

// addField lists a field under the kernel's name for it. Its other names can still be asked for.
func (t *BodyType) addField(f store.Field, alias string) {
	hidden := f
	hidden.Name, hidden.Hidden = cmp.Or(t.family.aliases[f.Name], alias), true
	if name := t.family.renames[f.Name]; name != "" && !t.hasField(name) {
		f.Name, hidden.Name = name, f.Name
	}
	t.Stored.Fields = append(t.Stored.Fields, f)
	if hidden.Name != "" && (hidden.Name != alias || !t.hasField(alias)) {
		t.Stored.Fields = append(t.Stored.Fields, hidden)
	}
}

func printBody(dst, payload []byte) ([]byte, bool) {
	body, ok := bodyField.Bytes(payload)
	return append(dst, body...), ok
}
