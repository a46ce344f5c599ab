// Package expr compiles expressions such as
//
//	prev_state == "D" && (prio < 100 || comm ~ "kworker*")
//
// into closures. It does not know what is filtered: a Scope gives names their meaning.
package expr

import (
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/units"
)

// MaxDepth limits the nesting of brackets and negations.
const MaxDepth = 200

// Unit decides which literals a number is compared with.
type Unit uint8

// The units of operands.
const (
	Plain     Unit = iota
	Duration       // "2ms"
	Timestamp      // "59.9442", "+300ms"
)

// An Operand is what a name means for a subject of type S. It has a Number, a
// Text or both: a thread's state is 2 and "D". Either reports false where the
// subject has no such value, and no comparison is then true.
type Operand[S any] struct {
	Unit   Unit
	Number func(S) (Number, bool)
	Text   func(S) (string, bool)
	// Specialize, if set, may return a quicker test of the same result as match(Text(s)).
	Specialize func(match func(string) bool) func(S) bool
}

// A Scope holds the names that an expression may use.
type Scope[S any] struct {
	Resolve func(name string) (Operand[S], error)
	Clock   units.Clock
	Start   int64 // relative times count from here
}

// An Error says what is wrong with an expression, and at which byte.
type Error struct {
	Offset  int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s (column %d)", e.Message, e.Offset+1) }

func errorAt(offset int, format string, args ...any) error {
	return &Error{offset, fmt.Sprintf(format, args...)}
}

// And joins expressions, passing over empty ones.
func And(expressions ...string) string {
	var terms []string
	for _, e := range expressions {
		if e = strings.TrimSpace(e); e != "" {
			terms = append(terms, e)
		}
	}
	for i, term := range terms {
		if len(terms) > 1 && strings.Contains(term, "||") {
			terms[i] = "(" + term + ")"
		}
	}
	return strings.Join(terms, " && ")
}

// Compile returns the test that an expression describes, or nil for an empty
// one. The test is safe for concurrent use if the operands are.
func Compile[S any](source string, scope Scope[S]) (func(S) bool, error) {
	tokens, err := lex(source)
	if err != nil || len(tokens) == 1 {
		return nil, err
	}
	p := parser[S]{tokens: tokens, scope: scope}
	test, err := p.either()
	if err == nil && p.tokens[0].kind != endToken {
		return nil, errorAt(p.tokens[0].offset, "expected && or || before %q", p.tokens[0].text)
	}
	return test, err
}

type parser[S any] struct {
	tokens []token
	scope  Scope[S]
	depth  int
}

func (p *parser[S]) next() token {
	t := p.tokens[0]
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser[S]) accept(sign string) bool {
	found := p.tokens[0].kind == signToken && p.tokens[0].text == sign
	if found {
		p.next()
	}
	return found
}

func (p *parser[S]) either() (func(S) bool, error) { return p.chain("||", true, p.both) }
func (p *parser[S]) both() (func(S) bool, error)   { return p.chain("&&", false, p.term) }

// chain joins terms; the first one that gives decisive settles the result.
func (p *parser[S]) chain(sign string, decisive bool, term func() (func(S) bool, error)) (func(S) bool, error) {
	var tests []func(S) bool
	for more := true; more; more = p.accept(sign) {
		test, err := term()
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	if len(tests) == 1 {
		return tests[0], nil
	}
	return func(s S) bool {
		for _, test := range tests {
			if test(s) == decisive {
				return decisive
			}
		}
		return !decisive
	}, nil
}

func (p *parser[S]) term() (func(S) bool, error) {
	at := p.tokens[0].offset
	if p.depth++; p.depth > MaxDepth {
		return nil, &Error{at, fmt.Sprintf("nested more than %d deep", MaxDepth)}
	}
	defer func() { p.depth-- }()
	switch {
	case p.accept("!"):
		test, err := p.term()
		return func(s S) bool { return !test(s) }, err
	case p.accept("("):
		test, err := p.either()
		if err == nil && !p.accept(")") {
			err = &Error{at, "this bracket is never closed"}
		}
		return test, err
	}
	return p.comparison()
}

// Names lists the names that an expression reads, each once, in the order written.
func Names(expression string) ([]string, error) {
	tokens, err := lex(expression)
	var names []string
	for _, t := range tokens {
		if t.kind == nameToken && !slices.Contains(names, t.text) {
			names = append(names, t.text)
		}
	}
	return names, err
}
