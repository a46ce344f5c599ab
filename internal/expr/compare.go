package expr

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"tracetui/internal/store"
)

// A Number is a signed, unsigned or floating-point value, which compare by their true size.
type Number struct {
	Bits int64
	Kind store.Kind // Int, Uint, Pointer or Float
}

// Float returns the nearest floating-point value.
func (n Number) Float() float64 {
	switch n.Kind {
	case store.Float:
		return math.Float64frombits(uint64(n.Bits))
	case store.Int:
		return float64(n.Bits)
	}
	return float64(uint64(n.Bits))
}

func (n Number) compare(other Number) int {
	switch {
	case n.Kind == store.Float || other.Kind == store.Float:
		return cmp.Compare(n.Float(), other.Float())
	case n.Kind == store.Int && other.Kind == store.Int:
		return cmp.Compare(n.Bits, other.Bits)
	case n.Kind == store.Int && n.Bits < 0:
		return -1
	case other.Kind == store.Int && other.Bits < 0:
		return 1
	}
	return cmp.Compare(uint64(n.Bits), uint64(other.Bits))
}

// orders says, for each sign, whether less, equal and greater satisfy it.
var orders = map[string][3]bool{
	"==": {false, true, false}, "=": {false, true, false}, "!=": {true, false, true},
	"<": {true, false, false}, "<=": {true, true, false}, ">": {false, false, true}, ">=": {false, true, true},
}

func (p *parser[S]) comparison() (func(S) bool, error) {
	name := p.next()
	if name.kind != nameToken {
		return nil, errorAt(name.offset, "expected the name of a field")
	}
	left, err := p.scope.Resolve(name.text)
	if err != nil {
		return nil, &Error{name.offset, err.Error()}
	}
	sign := p.next()
	order, ordered := orders[sign.text]
	if sign.kind != signToken || !ordered && !strings.ContainsAny(sign.text, "~&") || sign.text == "&&" {
		return nil, errorAt(sign.offset, "expected == != < <= > >= ~ !~ =~ or & after %s", name.text)
	}
	value := p.next()
	if value.kind == endToken || value.kind == signToken {
		return nil, errorAt(value.offset, "expected a value after %s", sign.text)
	}
	if value.kind == nameToken {
		// A bare word is never text: a misspelt field would then be silently false.
		right, err := p.scope.Resolve(value.text)
		if err == nil && ordered {
			return compareOperands(left, right, order, value)
		}
		if left.Text != nil || err == nil {
			return nil, errorAt(value.offset, "%s is not a field; text goes in quotes: %q", value.text, value.text)
		}
		return nil, &Error{value.offset, err.Error()}
	}
	if left.Number != nil && !strings.Contains(sign.text, "~") && (value.kind == numberToken || left.Text == nil) {
		return p.numberTest(left, sign.text, value)
	}
	switch {
	case left.Text == nil:
		return nil, errorAt(sign.offset, "%s is a number, and %s matches text", name.text, sign.text)
	case sign.text == "&", value.kind == numberToken && ordered && order[0] != order[2]:
		return nil, errorAt(sign.offset, "%s is text, not a number", name.text)
	}
	match, err := textTest(sign.text, value.text)
	if err != nil {
		return nil, &Error{value.offset, err.Error()}
	}
	if value.text == "" && ordered {
		// As for a number, a text that is not there equals "".
		return func(s S) bool {
			text, _ := left.Text(s)
			return match(text)
		}, nil
	}
	if left.Specialize != nil {
		return left.Specialize(match), nil
	}
	return func(s S) bool {
		text, ok := left.Text(s)
		return ok && match(text)
	}, nil
}

func compareOperands[S any](left, right Operand[S], order [3]bool, at token) (func(S) bool, error) {
	switch {
	case left.Number != nil && right.Number != nil:
		return compareValues(left.Number, right.Number, Number.compare, order), nil
	case left.Text != nil && right.Text != nil:
		return compareValues(left.Text, right.Text, strings.Compare, order), nil
	}
	return nil, errorAt(at.offset, "a number cannot be compared with text; for the word itself write %q", at.text)
}

func compareValues[S, V any](left, right func(S) (V, bool), compare func(V, V) int, order [3]bool) func(S) bool {
	return func(s S) bool {
		x, hasX := left(s)
		y, hasY := right(s)
		return hasX && hasY && order[compare(x, y)+1]
	}
}

func (p *parser[S]) numberTest(left Operand[S], sign string, value token) (func(S) bool, error) {
	if order := orders[sign]; value.text == "" && order[0] == order[2] && sign != "&" {
		// Comparing with "" asks whether there is a value at all.
		return func(s S) bool {
			_, ok := left.Number(s)
			return ok != order[1]
		}, nil
	}
	literal, err := p.literal(left.Unit, value.text)
	if err != nil {
		return nil, &Error{value.offset, err.Error()}
	}
	if sign == "&" && literal.Kind == store.Float {
		return nil, errorAt(value.offset, "& takes a whole number")
	}
	if sign == "&" {
		return func(s S) bool {
			n, ok := left.Number(s)
			return ok && n.Bits&literal.Bits != 0
		}, nil
	}
	order := orders[sign]
	return func(s S) bool {
		n, ok := left.Number(s)
		return ok && order[n.compare(literal)+1]
	}, nil
}

func (p *parser[S]) literal(unit Unit, text string) (Number, error) {
	if unit == Timestamp {
		ts, err := p.scope.Clock.ParseTime(text, p.scope.Start)
		return Number{ts, store.Int}, err
	}
	if n, ok := store.ParseInt(text, false); ok && n < 0 && text[0] != '-' {
		return Number{n, store.Uint}, nil
	} else if ok {
		return Number{n, store.Int}, nil
	}
	f, notFloat := strconv.ParseFloat(text, 64)
	if notFloat == nil {
		return Number{int64(math.Float64bits(f)), store.Float}, nil
	}
	// Any field may hold nanoseconds, so all take a duration.
	d, err := p.scope.Clock.ParseDuration(text)
	if err != nil && unit == Plain {
		err = notANumber(text)
	}
	return Number{d, store.Int}, err
}

type notANumber string

func (text notANumber) Error() string {
	return "expected a number, not " + strconv.Quote(string(text))
}

func textTest(sign, literal string) (func(string) bool, error) {
	switch sign {
	case "==", "=":
		return func(text string) bool { return text == literal }, nil
	case "=~":
		re, err := regexp.Compile(literal)
		if err != nil {
			return nil, err
		}
		return re.MatchString, nil
	case "~":
		return glob(literal)
	case "!~":
		match, err := glob(literal)
		return func(text string) bool { return !match(text) }, err
	}
	order := orders[sign]
	return func(text string) bool { return order[strings.Compare(text, literal)+1] }, nil
}

// glob matches as ftrace does: unlike in path.Match, a star also covers slashes.
func glob(pattern string) (func(string) bool, error) {
	core, anyEnd := strings.CutSuffix(pattern, "*")
	core, anyStart := strings.CutPrefix(core, "*")
	if !strings.ContainsAny(core, "*?[") {
		switch {
		case anyStart && anyEnd:
			return func(text string) bool { return strings.Contains(text, core) }, nil
		case anyStart:
			return func(text string) bool { return strings.HasSuffix(text, core) }, nil
		case anyEnd:
			return func(text string) bool { return strings.HasPrefix(text, core) }, nil
		}
	}
	translated := globPart.ReplaceAllStringFunc(pattern, func(part string) string {
		switch {
		case part == "*":
			return ".*"
		case part == "?":
			return "."
		case len(part) > 2 && part[0] == '[':
			return strings.Replace(part, "[!", "[^", 1)
		}
		return regexp.QuoteMeta(part)
	})
	return textTest("=~", "(?s)^"+translated+"$")
}

var globPart = regexp.MustCompile(`(?s)\[[^\]]+\]|.`)
