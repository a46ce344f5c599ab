package printfmt

import "slices"

// A Part is one conversion of a print fmt, as someone sees it who reads the text back.
type Part struct {
	Before string // the literal text
	Verb   byte
	// Prefixed is set if hex gets its 0x from the conversion, and Symbolic for a %p that prints a name.
	Prefixed, Symbolic bool
	// Extension is the kernel's letters after %p.
	Extension string
	// Field is the one field that the argument depends on, if there is just one.
	Field string
	Shows Showing
	// IfSet is the word for a field that is not 0, where Shows is Choice.
	IfSet string
}

// A Showing is how a Part's text follows from its field.
type Showing uint8

// The showings.
const (
	Computed Showing = iota // in some way that cannot be undone
	Whole                   // its value, or that value's name in a table
	Major                   // the major number of a device
	Choice                  // one of two words
)

// Parts lists the conversions, and gives the text after the last.
func (p *Program) Parts() (parts []Part, after string) {
	for _, s := range p.steps {
		part := Part{Before: s.before, Verb: s.verb, Prefixed: s.alt, Symbolic: s.namesSymbol(), Extension: s.extension}
		if len(s.fields) == 1 && s.argument != nil {
			part.Field = s.fields[0]
			if !p.narrows(s.argument, part.Field) {
				part.Shows, part.IfSet = s.argument.uncast().showing()
			}
		}
		parts = append(parts, part)
	}
	return parts, p.after
}

// narrows reports whether an argument is a cast that leaves only a part of a field.
func (p *Program) narrows(argument *node, field string) bool {
	if argument.kind != castNode {
		return false
	}
	to, known := ParseType(argument.text, p.env.LongSize)
	return known && to.Size < p.env.field(field).Size
}

// getters are the built-ins that print a field as it is.
var getters = []string{"__get_str", "__get_rel_str", "__get_dynamic_array", "__get_bitmask", "__get_cpumask", "__get_sockaddr"}

func (n *node) showing() (shows Showing, ifSet string) {
	switch {
	case n.kind == fieldNode, n.usesTable(), n.kind == callNode && slices.Contains(getters, n.text):
		return Whole, ""
	case n.kind == binaryNode && n.text == ">>" && n.args[0].uncast().kind == fieldNode && n.args[1].text == "20":
		return Major, ""
	case n.kind == choiceNode && n.args[0].kind == fieldNode && n.args[1].kind == stringNode && n.args[2].kind == stringNode:
		return Choice, n.args[1].text
	}
	return Computed, ""
}
