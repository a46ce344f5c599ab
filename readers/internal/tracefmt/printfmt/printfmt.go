// Package printfmt evaluates the "print fmt" of a kernel trace event: a printf
// format and its arguments, as C expressions over the record's fields.
//
// A print fmt is compiled once into closures that append to a buffer without
// allocating. Integers follow C's rules, as in the kernel's own output. Where
// the kernel and trace-cmd word a value differently (a null %p, a CPU mask),
// the wording is trace-cmd's.
package printfmt

import (
	"slices"
	"strings"

	"tracetui/internal/store"
)

// maxLength bounds a print fmt. The longest of Linux 6.12 has some 20 KB.
const maxLength = 256 << 10

// An Env is what a print fmt can refer to. Its functions are called from many goroutines.
type Env struct {
	LongSize  int
	BigEndian bool
	Fields    []store.Field // with no Base
	// Repairs corrects the values of the fields that it names.
	Repairs map[string]func(uint64) uint64
	Symbol  func(addr uint64) (name string, offset uint64, ok bool)
	// String finds a constant string of the kernel.
	String func(addr uint64) (string, bool)
}

func (e *Env) field(name string) *store.Field {
	if i := slices.IndexFunc(e.Fields, func(f store.Field) bool { return f.Name == name }); i >= 0 {
		return &e.Fields[i]
	}
	return nil
}

// A Program is a compiled print fmt.
type Program struct {
	env   *Env
	steps []step
	after string
	// whole is false when a field is shown only by an argument that cannot be evaluated.
	whole bool
}

// A step is one conversion with its arguments.
type step struct {
	conversion
	argument *node    // nil if it does not parse
	fields   []string // that the argument mentions
	write    text     // nil if the argument cannot be evaluated
}

// Compile returns nil for a print fmt whose format or count of arguments is unusable.
func Compile(printFmt string, env *Env) *Program {
	if len(printFmt) > maxLength {
		return nil
	}
	tokens, ok := lex(printFmt)
	arguments := splitArguments(tokens)
	format := parse(arguments[0])
	if !ok || format == nil || format.kind != stringNode {
		return nil
	}
	conversions, ok := parseConversions(strings.TrimLeft(format.text, " "), env.LongSize)
	if !ok {
		return nil
	}
	last := len(conversions) - 1
	p := &Program{env: env, after: conversions[last].before}
	arguments = arguments[1:]
	for _, c := range conversions[:last] {
		stars := int(truth(c.widthArg) + truth(c.precisionArg))
		if len(arguments) <= stars {
			return nil
		}
		s := step{conversion: c, argument: parse(arguments[stars]), fields: env.mentioned(arguments[stars])}
		if s.argument != nil {
			s.write = env.compileStep(c, s.argument, arguments[:stars])
		}
		p.steps, arguments = append(p.steps, s), arguments[stars+1:]
	}
	p.whole = p.showsAllItMentions()
	return p
}

func (e *Env) mentioned(tokens []token) (fields []string) {
	for i := 1; i < len(tokens); i++ {
		name := string(tokens[i])
		isField := tokens[i-1] == "->" || i > 1 && tokens[i-1] == "(" && strings.HasPrefix(string(tokens[i-2]), "__")
		if isField && e.field(name) != nil && !slices.Contains(fields, name) {
			fields = append(fields, name)
		}
	}
	return fields
}

func (p *Program) showsAllItMentions() bool {
	shown := map[string]bool{}
	for _, s := range p.steps {
		for _, name := range s.fields {
			shown[name] = shown[name] || s.write != nil
		}
	}
	return !slices.ContainsFunc(p.steps, func(s step) bool {
		return s.write == nil && (len(s.fields) == 0 || slices.ContainsFunc(s.fields, func(name string) bool { return !shown[name] }))
	})
}

// Append writes a record's text, with no final newline. An argument that needs
// the kernel's memory, such as the address of a page, comes out as "?".
func (p *Program) Append(dst, record []byte) (text []byte, ok bool) {
	if !p.whole {
		return dst, false
	}
	start := len(dst)
	for i := range p.steps {
		s := &p.steps[i]
		if dst = append(dst, s.before...); s.write == nil {
			dst = append(dst, '?')
		} else if dst, ok = s.write(dst, record); !ok {
			return dst[:start], false
		}
	}
	return trimNewlines(append(dst, p.after...), start), true
}

func trimNewlines(dst []byte, start int) []byte {
	for len(dst) > start && dst[len(dst)-1] == '\n' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// An operand is the compiled argument of a conversion, in the one form that its verb takes.
type operand struct {
	number number
	text   text
	array  array
}

func (e *Env) compileStep(c conversion, argument *node, stars [][]token) text {
	var o operand
	switch {
	case c.verb == 's':
		o.text = e.text(argument)
	case c.readsBytes():
		o.array = e.array(argument)
	default:
		o.number = e.number(argument)
	}
	switch plain := c.width == 0 && c.precision < 0 && len(stars) == 0; {
	case o.text == nil && o.array.bytes == nil && o.number.eval == nil:
		return nil
	case plain && o.text != nil:
		return o.text
	case len(stars) == 0:
		return func(dst, record []byte) ([]byte, bool) { return e.convert(dst, record, &c, &o) }
	}
	var amounts []number
	for _, tokens := range stars {
		n := parse(tokens)
		if n == nil || e.number(n).eval == nil {
			return nil
		}
		amounts = append(amounts, e.number(n))
	}
	return func(dst, record []byte) ([]byte, bool) {
		sized := c
		for i, amount := range amounts {
			if v, ok := amount.eval(record); !ok {
				return dst, false
			} else if i == 0 && c.widthArg {
				sized.setWidth(v)
			} else {
				sized.setPrecision(v)
			}
		}
		return e.convert(dst, record, &sized, &o)
	}
}

func (e *Env) convert(dst, record []byte, c *conversion, o *operand) ([]byte, bool) {
	switch {
	case o.text != nil:
		text, ok := o.text(dst, record)
		return c.fit(text, len(dst)), ok
	case o.array.bytes != nil:
		b, found := o.array.bytes(record)
		text, ok := e.appendPointed(dst, c, b)
		return text, found && ok
	}
	v, ok := o.number.eval(record)
	if c.verb == 'p' {
		return e.appendPointer(dst, c, v), ok
	}
	return c.appendInteger(dst, v), ok
}
