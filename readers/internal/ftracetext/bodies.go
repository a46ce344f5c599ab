package ftracetext

import (
	"cmp"
	"fmt"

	"tracetui/internal/store"
	"tracetui/internal/units"
)

// Bodies turns the printed bodies of the kernel's events into types and
// payloads. perf script prints the same bodies under other heads.
type Bodies struct {
	b      *store.Builder
	types  map[string]*BodyType
	record Record
	key    []byte // scratch

	// What the values so far tell of the kernel.
	states   stateEvidence
	actions  softirqActions
	wideLong bool // a system call has returned more than 32 bits
}

// NewBodies returns a Bodies that adds its types to b.
func NewBodies(b *store.Builder) *Bodies {
	return &Bodies{b: b, types: map[string]*BodyType{}}
}

// Type returns the type of an event, or nil beyond the limits. With no system, it is the one that the name is known by.
func (p *Bodies) Type(system, name []byte) *BodyType {
	key := name
	if len(system) > 0 {
		p.key = append(append(append(p.key[:0], system...), ':'), name...)
		key = p.key
	}
	if t := p.types[string(key)]; t != nil {
		return t
	}
	if len(p.types) == maxTypes || max(len(system), len(name)) > maxName {
		p.b.Warn(fmt.Sprintf("events are skipped beyond %s, or where a name is longer than %d bytes", units.Plural(maxTypes, "kind"), maxName))
		return nil
	}
	t := &BodyType{family: familyOf(string(name)).withCatalog(string(system), string(name))}
	t.captured = make([][]*field, len(t.family.layouts))
	t.Stored = &store.Type{System: cmp.Or(string(system), t.family.system), Name: string(name), Print: printBody}
	if t.family.standsFor != "" {
		t.Stored.Bases = []string{t.family.standsFor}
	}
	var err error
	if t.ID, err = p.b.AddType(t.Stored); err != nil {
		return nil
	}
	p.types[string(key)] = t
	return t
}

func (p *Bodies) typeOf(name []byte) *BodyType { return p.Type(nil, name) }

// Parse finds the fields of a body. The Record is valid until the next.
func (p *Bodies) Parse(t *BodyType, body []byte) *Record {
	rec := p.begin(t, body)
	rec.findFields()
	return rec
}

// Finish appends to each stored type its fields, whose kinds follow from all the values that they had.
func (p *Bodies) Finish() {
	for _, t := range p.types {
		t.describe(p)
	}
}
