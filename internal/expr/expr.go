// Package expr compiles expressions, which are tests or values, into closures:
//
//	prev_state == "D" && (prio < 100 || comm ~ "kworker*")
//	nr_sector * 512
//	bucket(start_ts, 100ms)
//
// It does not know what they are about: a Scope gives names their meaning.
package expr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/store"
	"tracetui/internal/units"
)

// An Operand is what a name or an expression means for a subject of type S. It has a
// Number, a Text or both: a thread's state is 2 and "D". Either reports false where the
// subject has no such value. No comparison is then true, and arithmetic has no value either.
type Operand[S any] struct {
	Unit   Unit
	Number func(S) (Number, bool)
	Text   func(S) (string, bool)
	// Specialize, if set, may return a quicker test of the same result as match(Text(s)).
	Specialize func(match func(string) bool) func(S) bool
	// Kind says how to show the numbers: as Int, Uint, Pointer or Float.
	Kind store.Kind
	// Step is the width of the buckets, if the operand is a bucket of whole numbers.
	Step int64
}

// A Scope holds the names that an expression may use.
type Scope[S any] struct {
	Resolve func(name string) (Operand[S], error)
	Clock   units.Clock
	Start   int64 // relative times count from here
	// KeepFractions lets a duration that is divided have parts of a nanosecond, for values that will be added up.
	KeepFractions bool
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

// Compile returns the test that an expression describes, or nil for an empty
// one. The test is safe for concurrent use if the operands are.
func Compile[S any](source string, scope Scope[S]) (func(S) bool, error) {
	c := newCompiler(scope)
	tree, err := c.parse(source)
	if tree == nil {
		return nil, err
	}
	return c.test(tree)
}

// CompileValue returns the value that an expression describes. That of a test is 1 or 0.
func CompileValue[S any](source string, scope Scope[S]) (Operand[S], error) {
	c := newCompiler(scope)
	tree, err := c.parse(source)
	if err != nil {
		return Operand[S]{}, err
	}
	if tree == nil {
		return Operand[S]{}, errorAt(0, "expected the name of a field")
	}
	return c.value(tree)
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

// Enclose puts brackets round an expression that needs them to be one side of a comparison.
func Enclose(expression string) string {
	if strings.ContainsAny(expression, "=<>~&|!") || strings.Contains(strings.ReplaceAll(expression, " ", ""), "in(") {
		return "(" + expression + ")"
	}
	return expression
}

// Split cuts a list of expressions at the commas that are outside brackets and quotes, and drops empty ones.
func Split(list string) []string {
	var parts []string
	start, depth := 0, 0
	for at := 0; at < len(list); at++ {
		switch list[at] {
		case '(':
			depth++
		case ')':
			depth--
		case '"', '\'':
			// A quote that is never closed takes the rest.
			_, size, _ := lexString(list[at:], at)
			at += cmp.Or(size, len(list)-at) - 1
		case ',':
			if depth <= 0 {
				parts = append(parts, strings.TrimSpace(list[start:at]))
				start = at + 1
			}
		}
	}
	parts = append(parts, strings.TrimSpace(list[start:]))
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

// Names lists the names that an expression may read, each once, in the order written.
// Only a scope can tell whether a-b is one name or two, so such a word gives all three.
func Names(expression string) ([]string, error) {
	tokens, err := lex(expression, wholeWords{})
	if err != nil {
		return nil, err
	}
	var names []string
	seen := map[string]bool{}
	for i, t := range tokens {
		if t.kind != nameToken {
			continue
		}
		words := append([]string{t.text}, strings.FieldsFunc(t.text, func(r rune) bool { return strings.ContainsRune(wordSigns, r) })...)
		for _, word := range words {
			isSyntax := tokens[i+1].is("(") && (word == "in" || word == bucketFunction)
			if !seen[word] && !isSyntax && !startsWithDigit(word) {
				seen[word] = true
				names = append(names, word)
			}
		}
	}
	return names, nil
}

// CheckSyntax finds the mistakes that need no scope.
func CheckSyntax(expression string) error {
	_, err := parse(expression, wholeWords{})
	return err
}

// wholeWords is the vocabulary in which every word is a name.
type wholeWords struct{}

func (wholeWords) has(string) bool    { return true }
func (wholeWords) isText(string) bool { return false }
