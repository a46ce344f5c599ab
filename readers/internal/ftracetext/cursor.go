package ftracetext

import (
	"bytes"
	"math"

	"tracetui/readers/internal/lines"
)

// A cursor reads one line from left to right.
type cursor struct {
	text []byte
	at   int
}

func isWord(c byte) bool { return lines.IsLetter(c) || lines.IsDigit(c) || c == '_' }
func isHex(c byte) bool  { return lines.IsDigit(c) || c-'a' < 6 }

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func (c *cursor) rest() []byte { return c.text[c.at:] }
func (c *cursor) done() bool   { return c.at == len(c.text) }

// peek returns 0 at the end.
func (c *cursor) peek() byte {
	if c.at < len(c.text) {
		return c.text[c.at]
	}
	return 0
}

func (c *cursor) accept(literal string) bool {
	ok := hasPrefix(c.rest(), literal)
	if ok {
		c.at += len(literal)
	}
	return ok
}

// while passes over the bytes of a class, and returns them.
func (c *cursor) while(class func(byte) bool) []byte {
	from := c.at
	c.at += lines.Span(c.rest(), class)
	return c.text[from:c.at]
}

func (c *cursor) blanks() int { return len(c.while(lines.IsBlank)) }

// number reads decimal digits, and fails if there are none or they are beyond limit.
func (c *cursor) number(limit int64) (int64, bool) {
	const maxDigits = 19
	rest, n, v := c.rest(), 0, uint64(0)
	for ; n < len(rest) && lines.IsDigit(rest[n]); n++ {
		v = v*10 + uint64(rest[n]-'0')
	}
	c.at += n
	return int64(v), n > 0 && n <= maxDigits && v <= uint64(limit)
}

// fraction reads the digits after a decimal point, and returns whole.digits times unit, a power of ten.
func (c *cursor) fraction(whole, unit int64) (int64, bool) {
	if whole >= math.MaxInt64/unit {
		return 0, false
	}
	digits := c.while(lines.IsDigit)
	for _, digit := range digits {
		if unit > 1 {
			whole, unit = whole*10+int64(digit-'0'), unit/10
		}
	}
	return whole * unit, len(digits) > 0
}

// seconds reads "12.000000345" as nanoseconds.
func (c *cursor) seconds() (int64, bool) {
	whole, ok := c.number(math.MaxInt64)
	if !ok || !c.accept(".") {
		return 0, false
	}
	return c.fraction(whole, second)
}

// word returns the bytes up to a blank, and passes over the blanks after them.
func (c *cursor) word() []byte {
	word := c.while(func(b byte) bool { return !lines.IsBlank(b) })
	c.blanks()
	return word
}

// acceptSpaced is accept for a literal in which a space stands for any run of blanks.
func (c *cursor) acceptSpaced(literal []byte) bool {
	if bytes.HasPrefix(c.rest(), literal) {
		c.at += len(literal)
		return true
	}
	ahead := *c
	for _, b := range literal {
		switch {
		case b == ' ' && ahead.blanks() > 0:
		case b != ' ' && ahead.peek() == b:
			ahead.at++
		default:
			return false
		}
	}
	*c = ahead
	return true
}
