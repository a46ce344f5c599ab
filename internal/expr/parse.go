package expr

import (
	"slices"
	"strings"
)

type nodeKind uint8

const (
	nameNode nodeKind = iota
	numberNode
	stringNode
	arithmeticNode // two operands
	minusNode
	bucketNode     // a value and a width
	comparisonNode // two operands
	memberNode     // a value, then the list
	notNode
	allNode
	anyNode
)

const bucketFunction = "bucket"

// A node is a part of an expression.
type node struct {
	kind     nodeKind
	text     string // the name, the literal or the sign
	at       int    // where text is
	operands []*node
	// start and source place the whole of the node in the expression, for messages.
	start    int
	source   string
	constant bool // it reads no name
}

func (n *node) isLiteral() bool { return n.kind == numberNode || n.kind == stringNode }
func (n *node) isTest() bool    { return n.kind >= comparisonNode }

func isMatch(sign string) bool { return strings.Contains(sign, "~") }

func isComparison(t token) bool {
	_, ordered := orders[t.text]
	return t.kind == signToken && (ordered || isMatch(t.text) || t.text == "&")
}

// parse returns the tree of an expression, or nil for an empty one. From loosest to tightest, the signs
// are ||, &&, !, the comparisons, + and -, then *, / and %, and a leading minus.
func parse(source string, names vocabulary) (*node, error) {
	tokens, err := lex(source, names)
	if err != nil || len(tokens) == 1 {
		return nil, err
	}
	p := parser{source: source, tokens: tokens}
	tree, err := p.either()
	if err != nil {
		return nil, err
	}
	switch extra := p.peek(); {
	case extra.kind == endToken:
		return tree, nil
	case tree.isTest():
		return nil, errorAt(extra.offset, "expected && or || before %q", extra.text)
	default:
		return nil, errorAt(extra.offset, "expected a sign such as == or + before %q", extra.text)
	}
}

type parser struct {
	source string
	tokens []token
	last   token // the one before those
	depth  int
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != endToken {
		p.last, p.tokens = t, p.tokens[1:]
	}
	return t
}

func (p *parser) accept(signs ...string) bool {
	found := slices.ContainsFunc(signs, p.peek().is)
	if found {
		p.next()
	}
	return found
}

// node makes a node of all that was read since an offset.
func (p *parser) node(kind nodeKind, start int, t token, operands ...*node) *node {
	return &node{
		kind: kind, text: t.text, at: t.offset, operands: operands,
		start: start, source: strings.TrimSpace(p.source[start:p.peek().offset]),
		constant: kind != nameNode && !slices.ContainsFunc(operands, func(n *node) bool { return !n.constant }),
	}
}

// nested reads a part that lies one level deeper.
func (p *parser) nested(part func() (*node, error)) (*node, error) {
	if p.depth >= MaxDepth {
		return nil, errorAt(p.last.offset, "nested more than %d deep", MaxDepth)
	}
	p.depth++
	defer func() { p.depth-- }()
	return part()
}

// list reads parts with a sign between them.
func (p *parser) list(sign string, part func() (*node, error)) ([]*node, error) {
	var parts []*node
	for more := true; more; more = p.accept(sign) {
		n, err := part()
		if err != nil {
			return nil, err
		}
		parts = append(parts, n)
	}
	return parts, nil
}

func (p *parser) either() (*node, error) { return p.chain(anyNode, "||", p.both) }
func (p *parser) both() (*node, error)   { return p.chain(allNode, "&&", p.negation) }

func (p *parser) chain(kind nodeKind, sign string, term func() (*node, error)) (*node, error) {
	first := p.peek()
	terms, err := p.list(sign, term)
	if err != nil {
		return nil, err
	}
	if len(terms) == 1 {
		return terms[0], nil
	}
	return p.node(kind, first.offset, first, terms...), nil
}

func (p *parser) negation() (*node, error) { return p.prefixed(notNode, "!", p.negation, p.comparison) }
func (p *parser) signed() (*node, error)   { return p.prefixed(minusNode, "-", p.signed, p.primary) }

func (p *parser) prefixed(kind nodeKind, sign string, with, without func() (*node, error)) (*node, error) {
	first := p.peek()
	if !p.accept(sign) {
		return without()
	}
	operand, err := p.nested(with)
	if err != nil {
		return nil, err
	}
	return p.node(kind, first.offset, first, operand), nil
}

func (p *parser) comparison() (*node, error) {
	start := p.peek().offset
	left, err := p.sum()
	if err != nil {
		return nil, err
	}
	sign := p.peek()
	if sign.kind == nameToken && sign.text == "in" {
		return p.membership(start, left)
	}
	if !isComparison(sign) {
		return left, nil
	}
	p.next()
	if word := p.peek(); isMatch(sign.text) && word.kind == nameToken {
		return nil, unquoted(word.offset, word.text)
	}
	right, err := p.sum()
	if err != nil {
		return nil, err
	}
	return p.node(comparisonNode, start, sign, left, right), nil
}

func unquoted(offset int, word string) error {
	return errorAt(offset, "%s is not a field; text goes in quotes: %q", word, word)
}

func (p *parser) membership(start int, left *node) (*node, error) {
	in := p.next()
	if !p.accept("(") {
		return nil, errorAt(p.peek().offset, "expected a list after in, such as (1, 2)")
	}
	members, err := p.bracketed()
	if err != nil {
		return nil, err
	}
	return p.node(memberNode, start, in, append([]*node{left}, members...)...), nil
}

// bracketed reads what follows an opening bracket: expressions with commas between them, and the closing one.
func (p *parser) bracketed() ([]*node, error) {
	opening := p.last
	parts, err := p.list(",", func() (*node, error) { return p.nested(p.either) })
	if err == nil && !p.accept(")") {
		err = errorAt(opening.offset, "this bracket is never closed")
	}
	return parts, err
}

func (p *parser) sum() (*node, error)     { return p.arithmetic(p.product, "+", "-") }
func (p *parser) product() (*node, error) { return p.arithmetic(p.signed, "*", "/", "%") }

func (p *parser) arithmetic(operand func() (*node, error), signs ...string) (*node, error) {
	start, depth := p.peek().offset, p.depth
	defer func() { p.depth = depth }()
	left, err := operand()
	for err == nil && p.accept(signs...) {
		sign := p.last
		var right *node
		if right, err = p.nested(operand); err == nil {
			left = p.node(arithmeticNode, start, sign, left, right)
		}
		p.depth++
	}
	return left, err
}

func (p *parser) primary() (*node, error) {
	before := p.last
	t := p.next()
	switch {
	case t.kind == numberToken:
		return p.node(numberNode, t.offset, t), nil
	case t.kind == stringToken:
		return p.node(stringNode, t.offset, t), nil
	case t.kind == nameToken && p.accept("("):
		return p.call(t)
	case t.kind == nameToken:
		return p.node(nameNode, t.offset, t), nil
	case t.is("("):
		parts, err := p.bracketed()
		if err != nil {
			return nil, err
		}
		if len(parts) > 1 {
			return nil, errorAt(t.offset, "a list goes after in: x in (1, 2)")
		}
		return parts[0], nil
	case t.is("*"), t.is("%"):
		return nil, errorAt(t.offset, "unexpected '%s': put text in quotes", t.text)
	case slices.Contains([]string{"", "&&", "||", "!", "("}, before.text):
		return nil, errorAt(t.offset, "expected the name of a field")
	}
	return nil, errorAt(t.offset, "expected a value after %s", before.text)
}

func (p *parser) call(name token) (*node, error) {
	if name.text != bucketFunction {
		return nil, errorAt(name.offset, "unknown function %q: there is only %s", name.text, bucketFunction)
	}
	arguments, err := p.bracketed()
	if err != nil {
		return nil, err
	}
	if len(arguments) != 2 {
		return nil, errorAt(name.offset, "bucket takes a value and a width, such as bucket(start_ts, 100ms)")
	}
	return p.node(bucketNode, name.offset, name, arguments...), nil
}
