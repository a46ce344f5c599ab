package printfmt

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// maxWidth bounds the width and precision of a conversion.
const maxWidth = 1024

// A conversion is one % directive, and the text before it.
type conversion struct {
	before                       string
	verb                         byte   // 0 after the last directive
	extension                    string // the kernel's letters after %p
	size                         int    // of an integer argument
	width, precision             int    // precision is -1 when there is none
	widthArg, precisionArg       bool
	left, plus, space, alt, zero bool
}

// parseConversions ends its result with one that has no verb, for the text after the last directive.
func parseConversions(format string, longSize int) (list []conversion, ok bool) {
	var before strings.Builder
	for {
		literal, rest, found := strings.Cut(format, "%")
		before.WriteString(literal)
		if !found {
			return append(list, conversion{before: before.String()}), true
		}
		if format, found = strings.CutPrefix(rest, "%"); found {
			before.WriteByte('%')
			continue
		}
		c := conversion{before: before.String(), size: 4, precision: -1}
		if format, ok = c.parse(rest, longSize); !ok {
			return nil, false
		}
		list = append(list, c)
		before.Reset()
	}
}

func (c *conversion) parse(s string, longSize int) (rest string, ok bool) {
	span := func(in func(byte) bool) (taken string) {
		n := 0
		for n < len(s) && in(s[n]) {
			n++
		}
		taken, s = s[:n], s[n:]
		return taken
	}
	among := func(set string) string { return span(func(b byte) bool { return strings.IndexByte(set, b) >= 0 }) }
	amount := func() (n int, fromArg bool) {
		if s, fromArg = strings.CutPrefix(s, "*"); !fromArg {
			n, _ = strconv.Atoi(span(isDigit))
		}
		return min(n, maxWidth), fromArg
	}
	flags := among("-+ #0")
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	c.left, c.plus, c.space, c.alt, c.zero = has("-"), has("+"), has(" "), has("#"), has("0")
	c.width, c.widthArg = amount()
	if after, found := strings.CutPrefix(s, "."); found {
		s = after
		c.precision, c.precisionArg = amount()
	}
	switch among("hlLzZtjq") {
	case "hh":
		c.size = 1
	case "h":
		c.size = 2
	case "l", "z", "Z", "t":
		c.size = longSize
	case "ll", "L", "j", "q":
		c.size = 8
	}
	if s == "" || strings.IndexByte("diuxXocsp", s[0]) < 0 {
		return "", false
	}
	if c.verb, s = s[0], s[1:]; c.verb == 'p' {
		c.size, c.extension = longSize, span(func(b byte) bool { return isLetter(b) || isDigit(b) })
	}
	return s, true
}

// setWidth and setPrecision take the arguments of a *.
func (c *conversion) setWidth(v uint64) {
	n := int64(int32(v))
	c.width, c.left = int(min(max(n, -n), maxWidth)), c.left || n < 0
}

func (c *conversion) setPrecision(v uint64) { c.precision = min(max(int(int32(v)), -1), 1<<16) }

// pad widens what was appended since start.
func (c *conversion) pad(dst []byte, start int) []byte {
	if c.left {
		return insert(dst, len(dst), blanks, c.width-(len(dst)-start))
	}
	return insert(dst, start, blanks, c.width-(len(dst)-start))
}

// Padding is cut from these.
var blanks, zeros = bytes.Repeat([]byte(" "), maxWidth), bytes.Repeat([]byte("0"), maxWidth)

func insert(dst []byte, at int, padding []byte, n int) []byte {
	return slices.Insert(dst, at, padding[:max(n, 0)]...)
}

// fit cuts and pads the string that was appended since start.
func (c *conversion) fit(dst []byte, start int) []byte {
	if c.precision >= 0 {
		dst = dst[:min(len(dst), start+c.precision)]
	}
	return c.pad(dst, start)
}

// appendInteger writes any verb but s and p.
func (c *conversion) appendInteger(dst []byte, v uint64) []byte {
	start, base, signed := len(dst), 10, c.verb == 'd' || c.verb == 'i'
	switch v = (Type{Size: c.size, Signed: signed}).wrap(v); {
	case c.verb == 'c':
		if byte(v) != 0 {
			dst = append(dst, byte(v))
		}
		return c.pad(dst, start)
	case signed && int64(v) < 0:
		dst, v = append(dst, '-'), -v
	case signed && c.plus:
		dst = append(dst, '+')
	case signed && c.space:
		dst = append(dst, ' ')
	case c.verb == 'o':
		if base = 8; c.alt && v != 0 {
			dst = append(dst, '0')
		}
	case c.verb|0x20 == 'x':
		if base = 16; c.alt && v != 0 {
			dst = append(dst, '0', c.verb)
		}
	}
	digits := len(dst)
	dst = strconv.AppendUint(dst, v, base)
	if c.verb == 'X' {
		toUpper(dst[digits:])
	}
	switch {
	case c.precision >= 0:
		dst = insert(dst, digits, zeros, min(c.precision, maxWidth)-(len(dst)-digits))
	case c.width == 0:
		return dst
	case c.zero && !c.left:
		return insert(dst, digits, zeros, c.width-(len(dst)-start))
	}
	return c.pad(dst, start)
}

func toUpper(hex []byte) {
	for i, digit := range hex {
		if digit >= 'a' {
			hex[i] = digit - 'a' + 'A'
		}
	}
}
