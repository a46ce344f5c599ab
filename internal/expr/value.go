package expr

import (
	"fmt"
	"strconv"
	"strings"

	"tracetui/internal/store"
)

// A compiler turns a tree into closures.
type compiler[S any] struct {
	Scope[S]
	resolved map[string]resolution[S]
	// tooMany is set once the names are past their limit.
	tooMany error
}

type resolution[S any] struct {
	operand Operand[S]
	err     error
}

func newCompiler[S any](scope Scope[S]) *compiler[S] {
	return &compiler[S]{Scope: scope, resolved: map[string]resolution[S]{}}
}

func (c *compiler[S]) parse(source string) (*node, error) {
	if err := CheckSize(source); err != nil {
		return nil, err
	}
	tree, err := parse(source, c)
	if c.tooMany != nil {
		return nil, c.tooMany
	}
	return tree, err
}

func (c *compiler[S]) resolve(name string) (Operand[S], error) {
	r, known := c.resolved[name]
	if !known && len(c.resolved) == maxNames {
		c.tooMany = errorAt(0, "more than %d different names", maxNames)
		return r.operand, c.tooMany
	}
	if !known {
		r.operand, r.err = c.Resolve(name)
		c.resolved[name] = r
	}
	return r.operand, r.err
}

func (c *compiler[S]) has(name string) bool {
	_, err := c.resolve(name)
	return err == nil
}

func (c *compiler[S]) isText(name string) bool {
	operand, err := c.resolve(name)
	return err == nil && operand.Number == nil
}

func (c *compiler[S]) value(n *node) (Operand[S], error) {
	switch n.kind {
	case nameNode:
		operand, err := c.resolve(n.text)
		if err != nil {
			return operand, &Error{n.at, err.Error()}
		}
		return operand, nil
	case stringNode:
		return Operand[S]{Text: func(S) (string, bool) { return n.text, true }}, nil
	case numberNode:
		return c.constant(n, Plain)
	case arithmeticNode:
		return c.arithmetic(n, Plain)
	case minusNode:
		return c.negative(n)
	case bucketNode:
		return c.bucket(n)
	}
	// A test means the same in a value as in a filter.
	inTest := *c
	inTest.KeepFractions = false
	test, err := inTest.test(n)
	return Operand[S]{Unit: Count, Number: func(s S) (Number, bool) {
		if test(s) {
			return Number{Bits: 1}, true
		}
		return Number{}, true
	}}, err
}

// number compiles a value that must be a number. A constant is read as a time if a Timestamp is expected.
func (c *compiler[S]) number(n *node, expected Unit) (Operand[S], error) {
	switch {
	case n.kind == numberNode:
		return c.constant(n, expected)
	case n.kind == arithmeticNode && n.constant:
		return c.arithmetic(n, expected)
	}
	operand, err := c.value(n)
	if err == nil && operand.Number == nil {
		err = errorAt(n.start, "%s is text, not a number", n.source)
	}
	return operand, err
}

func (c *compiler[S]) constant(n *node, expected Unit) (Operand[S], error) {
	value, unit, err := c.literal(n, expected)
	return Operand[S]{Unit: unit, Kind: value.Kind, Number: func(S) (Number, bool) { return value, true }}, err
}

// literal reads a number, and returns the unit that it is written in.
func (c *compiler[S]) literal(n *node, expected Unit) (Number, Unit, error) {
	value, unit, err := c.parseNumber(n.text, expected)
	if err != nil {
		return value, unit, &Error{n.at, err.Error()}
	}
	return value, unit, nil
}

func (c *compiler[S]) parseNumber(text string, expected Unit) (Number, Unit, error) {
	if expected == Timestamp {
		ts, err := c.Clock.ParseTime(text, c.Start)
		return Number{ts, store.Int}, Timestamp, err
	}
	if n, ok := store.ParseInt(text, false); ok {
		if n < 0 && text[0] != '-' {
			return Number{n, store.Uint}, Plain, nil
		}
		return Number{n, store.Int}, Plain, nil
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return FloatNumber(f), Plain, nil
	}
	d, err := c.Clock.ParseDuration(text)
	if err != nil && expected != Duration {
		err = fmt.Errorf("expected a number, not %q", text)
	}
	return Number{d, store.Int}, Duration, err
}

// isMoment tells the literals that can only be times, 59.9442 and +300ms, from durations.
func isMoment(n *node) bool {
	_, notFloat := strconv.ParseFloat(n.text, 64)
	return n.kind == numberNode && (n.text[0] == '+' || notFloat == nil && strings.Contains(n.text, "."))
}

var operations = map[string]operation{"+": add, "-": subtract, "*": multiply, "/": divide, "%": remainder}

func (c *compiler[S]) arithmetic(n *node, expected Unit) (Operand[S], error) {
	left, right, err := c.sides(n, expected)
	if err != nil {
		return left, err
	}
	unit, meaningful := resultUnit(left.Unit, n.text, right.Unit)
	if !meaningful {
		return left, unitError(n, left.Unit, right.Unit)
	}
	result := Operand[S]{Unit: unit}
	apply := operations[n.text]
	hasFraction := n.text == "/" || left.Kind == store.Float || right.Kind == store.Float
	switch {
	case unit == Duration && hasFraction && c.KeepFractions && !n.constant:
		result.Kind = store.Float
	case unit.isTime() && n.text == "/":
		apply = divideWhole
	case unit.isTime():
	case hasFraction:
		result.Kind = store.Float
	case left.Kind == store.Pointer && right.Kind != store.Pointer && (n.text == "+" || n.text == "-"):
		result.Kind = store.Pointer
	}
	result.Number = combine(left.Number, apply, right.Number, result.isWholeTime())
	return result, nil
}

// sides compiles the operands of arithmetic. Beside a time, a constant is a duration, unless it is a time that is taken away.
func (c *compiler[S]) sides(n *node, expected Unit) (left, right Operand[S], err error) {
	x, y := n.operands[0], n.operands[1]
	if n.text != "+" && n.text != "-" {
		expected = Plain
	}
	if left, err = c.number(x, expected); err != nil {
		return left, right, err
	}
	expected = Plain
	if left.Unit == Timestamp && n.text == "-" && isMoment(y) {
		expected = Timestamp
	}
	if right, err = c.number(y, expected); err != nil {
		return left, right, err
	}
	switch {
	case left.Unit == Timestamp && y.constant && right.Unit == Plain:
		right.Unit, err = Duration, needsUnit(y, right)
	case right.Unit == Timestamp && n.text == "-" && isMoment(x):
		left, err = c.number(x, Timestamp)
	case right.Unit == Timestamp && x.constant && left.Unit == Plain:
		left.Unit, err = Duration, needsUnit(x, left)
	}
	return left, right, err
}

// needsUnit refuses a fraction as a duration: it would be one of a nanosecond, where seconds were meant.
func needsUnit[S any](n *node, duration Operand[S]) error {
	if duration.Kind == store.Float {
		return errorAt(n.start, "%s needs a unit, as in 0.5s or 100ms", n.source)
	}
	return nil
}

func unitError(n *node, left, right Unit) error {
	x, y := n.operands[0].source, n.operands[1].source
	message := fmt.Sprintf("the units do not fit: %s is %v, and %s is %v", x, left, y, right)
	if n.text == "/" && left == Count && right == Duration {
		message += fmt.Sprintf("; for a rate, write %s * 1s / %s", x, y)
	}
	return &Error{n.at, message}
}

func (o Operand[S]) isWholeTime() bool { return o.Unit.isTime() && o.Kind != store.Float }

// combine applies an operation to two values.
func combine[S any](left func(S) (Number, bool), apply operation, right func(S) (Number, bool), staysWhole bool) func(S) (Number, bool) {
	return func(s S) (Number, bool) {
		x, hasX := left(s)
		if !hasX {
			return Number{}, false
		}
		y, hasY := right(s)
		if !hasY {
			return Number{}, false
		}
		result, ok := apply(x, y)
		if ok && staysWhole && result.Kind != store.Int {
			nearest, fits := result.Int()
			return Number{Bits: nearest}, fits
		}
		return result, ok
	}
}

func (c *compiler[S]) negative(n *node) (Operand[S], error) {
	operand, err := c.number(n.operands[0], Plain)
	if err != nil {
		return operand, err
	}
	if operand.Unit == Timestamp {
		return operand, errorAt(n.at, "%s is a time, which has no negative", n.operands[0].source)
	}
	zero := func(S) (Number, bool) { return Number{}, true }
	result := Operand[S]{Unit: operand.Unit, Number: combine(zero, subtract, operand.Number, operand.isWholeTime())}
	if operand.Kind == store.Float {
		result.Kind = store.Float
	}
	return result, nil
}

func (c *compiler[S]) bucket(n *node) (Operand[S], error) {
	value, err := c.number(n.operands[0], Plain)
	if err != nil {
		return value, err
	}
	widthNode := n.operands[1]
	width, err := c.number(widthNode, Plain)
	if err != nil {
		return width, err
	}
	var step Number
	known := false
	if widthNode.constant {
		step, known = width.Number(*new(S))
	}
	if !known || step.compare(Number{}) <= 0 {
		return width, errorAt(widthNode.start, "a bucket's width is a constant above zero, such as 100ms or 4096")
	}
	unit, fits := common(value.Unit, width.Unit)
	if !fits && (value.Unit != Timestamp || width.Unit != Duration) {
		return width, unitError(n, value.Unit, width.Unit)
	}
	result := Operand[S]{Unit: unit, Kind: value.Kind, Number: combine(value.Number, roundDown, width.Number, unit.isTime())}
	switch {
	case unit.isTime():
		result.Kind, result.Step = store.Int, step.Bits
		return result, needsUnit(widthNode, width)
	case width.Kind == store.Float || value.Kind == store.Float:
		result.Kind = store.Float
	default:
		result.Step = step.Bits
	}
	return result, nil
}
