package printfmt

import (
	"encoding/binary"
	"slices"
)

// A Role is what the print fmt takes a numeric field for.
type Role uint8

// The roles.
const (
	Plain   Role = iota
	Address      // printed with %p
	Symbol       // printed with %ps or its like
	String       // the address of a constant string
	Named        // looked up in a table of values or flags
)

// Meaning says how the print fmt shows a numeric field. For a Named one, name words any value.
func (p *Program) Meaning(field string) (role Role, name func(value int64) string) {
	for i, s := range p.steps {
		if !s.showsOnly(field) {
			continue
		}
		switch direct := s.argument.uncast().kind == fieldNode; {
		case s.verb == 's' && s.argument.usesTable():
			return Named, p.namer(field, i)
		case direct && s.verb == 's':
			return String, nil
		case direct && s.namesSymbol():
			return Symbol, nil
		case direct && s.verb == 'p':
			role = Address
		}
	}
	return role, nil
}

func (s *step) showsOnly(field string) bool {
	return s.write != nil && len(s.fields) == 1 && s.fields[0] == field
}

func (n *node) usesTable() bool {
	return n.kind == callNode && (isSymbolic(n.text) || isFlags(n.text)) || slices.ContainsFunc(n.args, (*node).usesTable)
}

// namer evaluates a step on a made-up record, along with the strings that follow it directly, like the + of "R+".
func (p *Program) namer(field string, first int) func(int64) string {
	end := first + 1
	for end < len(p.steps) && p.steps[end].before == "" && p.steps[end].verb == 's' && p.steps[end].showsOnly(field) {
		end++
	}
	var texts []text
	for _, s := range p.steps[first:end] {
		texts = append(texts, p.env.text(s.argument))
	}
	f := p.env.field(field)
	return func(value int64) string {
		own := binary.LittleEndian.AppendUint64(nil, uint64(value))[:f.Size]
		if f.BigEndian {
			slices.Reverse(own)
		}
		record := append(make([]byte, f.Offset), own...)
		var name []byte
		for _, write := range texts {
			var ok bool
			if name, ok = write(name, record); !ok {
				return ""
			}
		}
		return string(name)
	}
}
