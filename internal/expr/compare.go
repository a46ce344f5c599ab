package expr

import (
	"slices"
	"strings"

	"tracetui/internal/store"
)

// orders says, for each sign, whether less, equal and greater satisfy it.
var orders = map[string][3]bool{
	"==": {false, true, false}, "=": {false, true, false}, "!=": {true, false, true},
	"<": {true, false, false}, "<=": {true, true, false}, ">": {false, false, true}, ">=": {false, true, true},
}

// mirrored gives the sign that means the same with the sides exchanged.
var mirrored = map[string]string{"==": "==", "=": "=", "!=": "!=", "&": "&", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

func isEquality(sign string) bool { return sign == "==" || sign == "=" || sign == "!=" }

func (c *compiler[S]) test(n *node) (func(S) bool, error) {
	switch n.kind {
	case comparisonNode:
		return c.comparison(n)
	case memberNode:
		return c.membership(n)
	case notNode:
		test, err := c.test(n.operands[0])
		return func(s S) bool { return !test(s) }, err
	case allNode, anyNode:
		operands := n.operands
		if n.kind == anyNode {
			operands = asLists(operands)
		}
		tests := make([]func(S) bool, len(operands))
		for i, operand := range operands {
			var err error
			if tests[i], err = c.test(operand); err != nil {
				return nil, err
			}
		}
		return chain(tests, n.kind == anyNode), nil
	}
	if n.isLiteral() {
		return nil, errorAt(n.start, "expected the name of a field")
	}
	if _, err := c.value(n); err != nil {
		return nil, err
	}
	return nil, errorAt(n.start+len(n.source), "expected == != < <= > >= ~ !~ =~ or & after %s", n.source)
}

// asLists rewrites x == 1 || x == 2, as a script may write it with thousands of terms, as x in (1, 2).
func asLists(terms []*node) (joined []*node) {
	lists := map[string]*node{}
	for _, term := range terms {
		if term.kind != comparisonNode || term.text != "==" || term.operands[0].kind != nameNode || !term.operands[1].isLiteral() {
			joined = append(joined, term)
			continue
		}
		name := term.operands[0].text
		if list := lists[name]; list != nil {
			list.kind, list.operands = memberNode, append(list.operands, term.operands[1])
			continue
		}
		first := *term
		first.operands = slices.Clone(term.operands)
		lists[name], joined = &first, append(joined, &first)
	}
	return joined
}

// chain joins tests; the first one that gives decisive settles the result.
func chain[S any](tests []func(S) bool, decisive bool) func(S) bool {
	if len(tests) == 1 {
		return tests[0]
	}
	return func(s S) bool {
		for _, test := range tests {
			if test(s) == decisive {
				return decisive
			}
		}
		return !decisive
	}
}

// A comparison has its left side compiled, which decides how the right one is read.
type comparison[S any] struct {
	*compiler[S]
	left    *node
	operand Operand[S]
	sign    string
	at      int // where the sign is
}

func (c *compiler[S]) comparison(n *node) (func(S) bool, error) {
	left, right, sign := n.operands[0], n.operands[1], n.text
	if n.constant {
		// Most likely a name in quotes, which would be silently false.
		return nil, errorAt(n.start, "expected the name of a field")
	}
	if left.constant && !isMatch(sign) {
		left, right, sign = right, left, mirrored[sign]
	}
	operand, err := c.value(left)
	if err != nil {
		return nil, err
	}
	return comparison[S]{c, left, operand, sign, n.at}.with(right)
}

func (c comparison[S]) with(right *node) (func(S) bool, error) {
	switch {
	case !right.isLiteral():
		return c.withValue(right)
	case c.takesAsNumber(right):
		return c.withNumber(right)
	}
	return c.withText(right)
}

func (c comparison[S]) takesAsNumber(literal *node) bool {
	return c.operand.Number != nil && !isMatch(c.sign) && (literal.kind == numberNode || c.operand.Text == nil)
}

func (c comparison[S]) withValue(n *node) (func(S) bool, error) {
	left := c.operand
	if isMatch(c.sign) {
		return nil, errorAt(n.start, "expected a pattern in quotes after %s", c.sign)
	}
	if n.kind == nameNode && left.Text != nil && !c.has(n.text) {
		// A bare word is never text: a misspelt field would then be silently false.
		return nil, unquoted(n.at, n.text)
	}
	right, err := c.value(n)
	if n.constant {
		right, err = c.number(n, left.Unit)
	}
	switch {
	case err != nil:
		return nil, err
	case left.Number != nil && right.Number != nil && c.sign == "&":
		return compareValues(left.Number, right.Number, sharedBits, orders["!="]), c.checkBits(n, right.Kind)
	case left.Number != nil && right.Number != nil:
		return compareValues(left.Number, right.Number, Number.compare, orders[c.sign]), c.checkUnits(n, right.Unit)
	case left.Text != nil && right.Text != nil && c.sign != "&":
		return compareValues(left.Text, right.Text, strings.Compare, orders[c.sign]), nil
	case n.kind == nameNode && c.sign != "&":
		return nil, errorAt(n.at, "a number cannot be compared with text; for the word itself write %q", n.text)
	}
	return nil, errorAt(c.at, "%s is text, not a number", c.left.source)
}

func sharedBits(x, y Number) int {
	if x.Bits&y.Bits != 0 {
		return 1
	}
	return 0
}

func (c comparison[S]) checkBits(right *node, kind store.Kind) error {
	if kind == store.Float || c.left.kind != nameNode && c.operand.Kind == store.Float {
		return errorAt(right.start, "& takes a whole number")
	}
	return nil
}

func (c comparison[S]) checkUnits(right *node, unit Unit) error {
	if _, fits := common(c.operand.Unit, unit); fits {
		return nil
	}
	return unitError(&node{at: c.at, operands: []*node{c.left, right}}, c.operand.Unit, unit)
}

func compareValues[S, V any](left, right func(S) (V, bool), compare func(V, V) int, order [3]bool) func(S) bool {
	return func(s S) bool {
		x, hasX := left(s)
		y, hasY := right(s)
		return hasX && hasY && order[compare(x, y)+1]
	}
}

func (c comparison[S]) withNumber(n *node) (func(S) bool, error) {
	number, order := c.operand.Number, orders[c.sign]
	if n.text == "" && isEquality(c.sign) {
		// Comparing with "" asks whether there is a value at all.
		return func(s S) bool {
			_, ok := number(s)
			return ok != order[1]
		}, nil
	}
	literal, err := c.checkedLiteral(n)
	if err != nil {
		return nil, err
	}
	if c.sign == "&" {
		return func(s S) bool {
			value, ok := number(s)
			return ok && value.Bits&literal.Bits != 0
		}, c.checkBits(n, literal.Kind)
	}
	return func(s S) bool {
		value, ok := number(s)
		return ok && order[value.compare(literal)+1]
	}, nil
}

func (c comparison[S]) checkedLiteral(n *node) (Number, error) {
	literal, unit, err := c.literal(n, c.operand.Unit)
	if err != nil {
		return literal, err
	}
	return literal, c.checkUnits(n, unit)
}

func (c comparison[S]) withText(n *node) (func(S) bool, error) {
	switch {
	case c.operand.Text == nil:
		return nil, errorAt(c.at, "%s is a number, and %s matches text", c.left.source, c.sign)
	case c.sign == "&", n.kind == numberNode && !isMatch(c.sign) && !isEquality(c.sign):
		return nil, errorAt(c.at, "%s is text, not a number", c.left.source)
	}
	match, err := textTest(c.sign, n.text)
	if err != nil {
		return nil, &Error{n.at, err.Error()}
	}
	if n.text == "" && !isMatch(c.sign) {
		// As for a number, a text that is not there equals "".
		text := c.operand.Text
		return func(s S) bool {
			value, _ := text(s)
			return match(value)
		}, nil
	}
	return c.operand.matching(match), nil
}

func (o Operand[S]) matching(match func(string) bool) func(S) bool {
	if o.Specialize != nil {
		return o.Specialize(match)
	}
	text := o.Text
	return func(s S) bool {
		value, ok := text(s)
		return ok && match(value)
	}
}

// membership means what == with each member does, but looks up the literals, so that a long list is no slower than a short one.
func (c *compiler[S]) membership(n *node) (func(S) bool, error) {
	if n.constant {
		return nil, errorAt(n.start, "expected the name of a field")
	}
	operand, err := c.value(n.operands[0])
	if err != nil {
		return nil, err
	}
	equals := comparison[S]{c, n.operands[0], operand, "==", n.at}
	var tests []func(S) bool
	var numbers []Number
	texts := map[string]bool{}
	for _, member := range n.operands[1:] {
		switch {
		case !member.isLiteral() || member.text == "":
			tests = append(tests, nil)
			tests[len(tests)-1], err = equals.with(member)
		case equals.takesAsNumber(member):
			numbers = append(numbers, Number{})
			numbers[len(numbers)-1], err = equals.checkedLiteral(member)
		default:
			texts[member.text] = true
		}
		if err != nil {
			return nil, err
		}
	}
	if len(texts) > 0 {
		tests = append(tests, operand.matching(func(text string) bool { return texts[text] }))
	}
	if len(numbers) > 0 {
		tests = append(tests, among(operand.Number, numbers))
	}
	return chain(tests, true), nil
}

func among[S any](number func(S) (Number, bool), members []Number) func(S) bool {
	slices.SortFunc(members, Number.compare)
	return func(s S) bool {
		value, ok := number(s)
		_, found := slices.BinarySearchFunc(members, value, Number.compare)
		return ok && found
	}
}
