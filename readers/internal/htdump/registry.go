package htdump

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The kinds of field in a description.
const (
	structKind   = 1
	stringKind   = 2
	signedKind   = 3
	floatKind    = 4
	doubleKind   = 5
	pointerKind  = 6
	unsignedKind = 99
)

// A class is as the dump describes it. Its first member is its parent.
type class struct {
	name     string
	declared int // members
	members  []member
	layout   *layout // once needed
}

type member struct {
	name, typeName string
	size           uint64
	kind           int
}

// A registry holds the classes described so far.
type registry struct {
	byID      map[uint32]*class
	byName    map[string]*class
	bigEndian bool
	known     map[string]*layout // by signature: a dump may describe its classes again
	fields    int                // in all layouts
}

func newRegistry() registry {
	root := &class{name: rootClass}
	return registry{byID: map[uint32]*class{baseEventID: root}, byName: map[string]*class{rootClass: root}, known: map[string]*layout{}}
}

var builtInMembers = map[uint32][]member{
	classInfoID: {{name: "class", kind: unsignedKind, size: 4}, {name: "name", kind: stringKind}, {name: "count", kind: unsignedKind, size: 1}},
	fieldInfoID: {
		{name: "class", kind: unsignedKind, size: 4}, {name: "type", kind: stringKind}, {name: "name", kind: stringKind},
		{name: "size", kind: unsignedKind, size: 8}, {name: "kind", kind: unsignedKind, size: 1},
	},
}

// builtIn returns the layout of a description.
func (g *registry) builtIn(id uint32) *layout {
	l := &layout{}
	for _, m := range builtInMembers[id] {
		l.add(m, g.bigEndian)
	}
	return l
}

// learn takes a record of classInfoID or fieldInfoID.
func (g *registry) learn(id uint32, r *record) error {
	described, name := uint32(r.number("class")), r.text("name")
	c := g.byID[described]
	switch {
	case described <= fieldInfoID:
	case len(name) > maxName:
		return fmt.Errorf("a name is longer than %d bytes", maxName)
	case id == classInfoID:
		c = &class{name: name, declared: int(r.number("count"))}
		g.byID[described], g.byName[name] = c, c
	case c == nil || len(c.members) == c.declared:
		return fmt.Errorf("field %q is described for class %d, which has no room for it", name, described)
	default:
		c.members = append(c.members, member{name, r.text("type"), uint64(r.number("size")), int(r.number("kind"))})
	}
	return nil
}

// layout resolves a class when it is first used: a parent may be described after its child.
func (g *registry) layout(id uint32) (*layout, error) {
	c := g.byID[id]
	if c == nil {
		return nil, fmt.Errorf("class %d is not described; it was probably registered after the file was opened", id)
	}
	if c.layout != nil {
		return c.layout, nil
	}
	lineage, err := g.lineage(c)
	if err != nil {
		return nil, err
	}
	l, err := flatten(lineage, g.bigEndian)
	if err != nil {
		return nil, err
	}
	if g.fields += len(l.fields) + len(l.bases); g.fields > maxAllFields {
		return nil, fmt.Errorf("the classes have more than %d fields in all", maxAllFields)
	}
	signature := fmt.Sprint(l.name, l.bases, l.fields)
	if g.known[signature] == nil {
		g.known[signature] = l
	}
	c.layout = g.known[signature]
	return c.layout, nil
}

// lineage lists a class and its ancestors, the root last.
func (g *registry) lineage(c *class) ([]*class, error) {
	lineage := []*class{c}
	for c.name != rootClass {
		switch {
		case len(c.members) < c.declared:
			return nil, fmt.Errorf("class %q is only partly described", c.name)
		case len(c.members) == 0 || c.members[0].kind != structKind || g.byName[c.members[0].typeName] == nil:
			return nil, fmt.Errorf("class %q has no described parent", c.name)
		case len(lineage) == maxDepth:
			return nil, fmt.Errorf("class %q descends from itself, or from more than %d classes", c.name, maxDepth)
		}
		c = g.byName[c.members[0].typeName]
		lineage = append(lineage, c)
	}
	return lineage, nil
}

// layouts lists those of all sound classes, used or not.
func (g *registry) layouts() (all []*layout) {
	for _, id := range slices.Sorted(maps.Keys(g.byID)) {
		if g.fields > maxAllFields {
			break
		}
		if l, err := g.layout(id); err == nil {
			all = append(all, l)
		}
	}
	return all
}

func (r *record) number(name string) (n int64) {
	if f := r.layout.field(name); f != nil {
		n, _ = f.Int(r.payload)
	}
	return n
}

func (r *record) text(name string) (text string) {
	if f := r.layout.field(name); f != nil {
		text, _ = f.Text(r.payload)
	}
	return strings.Clone(text)
}
