package htdump

import (
	"fmt"
	"slices"

	"tracetui/internal/store"
)

// Limits on descriptions. The most fields of the greatest size fit a payload.
const (
	maxName      = 256
	maxDepth     = 64 // of inheritance
	maxFields    = 512
	maxFieldSize = 16
	maxAllFields = 1 << 17
)

// Classes that are known by name.
const (
	rootClass    = "HT_Event"
	spanClass    = "HT_CallstackBaseEvent"
	mappingClass = "HT_StringMappingEvent"
	systemClass  = "HT_SystemInfoEvent"
)

// A layout is a class with its inherited fields, as they lie in a payload.
type layout struct {
	name       string
	bases      []string
	fields     []store.Field
	fixedSize  int
	hasStrings bool
	isSpan     bool
}

func (l *layout) isEvent() bool { return l.name != mappingClass && l.name != systemClass }

func (l *layout) field(name string) *store.Field {
	for i := range l.fields {
		if l.fields[i].Name == name {
			return &l.fields[i]
		}
	}
	return nil
}

// forRole returns a field, if the class has it, under the name that a role reads it by.
func (l *layout) forRole(own, name string) []store.Field {
	f := l.field(own)
	if f == nil {
		return nil
	}
	alias := *f
	alias.Name, alias.Hidden = store.RolePrefix+name, true
	return []store.Field{alias}
}

func flatten(lineage []*class, bigEndian bool) (*layout, error) {
	l := &layout{name: lineage[0].name}
	for _, c := range lineage[1:] {
		l.bases = append(l.bases, c.name)
	}
	l.isSpan = l.name == spanClass || slices.Contains(l.bases, spanClass)
	for _, c := range slices.Backward(lineage[:len(lineage)-1]) {
		for _, m := range c.members[1:] {
			// The inherited field keeps a name that both have.
			if l.field(m.name) != nil {
				m.name = c.name + "_" + m.name
			}
			if l.field(m.name) != nil {
				m.name = fmt.Sprint(m.name, "_", len(l.fields))
			}
			if len(l.fields) == maxFields {
				return nil, fmt.Errorf("class %q has more than %d fields", l.name, maxFields)
			}
			if !l.add(m, bigEndian) {
				return nil, fmt.Errorf("field %q of class %q has kind %d and size %d, which cannot be read", m.name, c.name, m.kind, m.size)
			}
		}
	}
	return l, nil
}

var numberKinds = map[int]store.Kind{
	signedKind: store.Int, unsignedKind: store.Uint, pointerKind: store.Pointer, floatKind: store.Float, doubleKind: store.Float,
}

// add reports whether the member's length in a record is known.
func (l *layout) add(m member, bigEndian bool) bool {
	const locatorSize = 4
	f := store.Field{Name: m.name, Offset: l.fixedSize, Size: int(m.size), BigEndian: bigEndian}
	kind, isNumber := numberKinds[m.kind]
	switch {
	case m.kind == stringKind:
		f.Kind, f.Place, f.Size, l.hasStrings = store.Text, store.DataLoc, locatorSize, true
	case !isNumber || m.size == 0 || m.size > maxFieldSize:
		return false
	case m.size > 8 || kind == store.Float && m.size != 4 && m.size != 8: // long double, __int128
		f.Kind, f.Elem = store.Array, 1
	default:
		f.Kind = kind
	}
	l.fields, l.fixedSize = append(l.fields, f), l.fixedSize+f.Size
	return true
}
