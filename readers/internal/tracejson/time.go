package tracejson

import (
	"bytes"
	"math"
	"strconv"

	"tracetui/readers/internal/lines"
)

// nanoseconds reads a decimal number of microseconds, rounding only what is finer than a
// nanosecond. A float64 would not do: it has 16 digits, and a wall-clock time needs 19.
func nanoseconds(text []byte) (int64, bool) {
	text, negative := bytes.CutPrefix(text, []byte("-"))
	whole, rest := cutDigits(text)
	var fraction []byte
	if len(rest) > 0 && rest[0] == '.' {
		fraction, rest = cutDigits(rest[1:])
	}
	exponent, ok := exponentOf(rest)
	if len(whole) == 0 || !ok {
		return 0, false
	}
	var ns int64
	kept := len(whole) + exponent + 3 // the digits that stand for a nanosecond or more
	for _, digits := range [...][]byte{whole, fraction} {
		taken := min(max(kept, 0), len(digits))
		for _, digit := range digits[:taken] {
			if ns >= math.MaxInt64/10 {
				return 0, false
			}
			ns = ns*10 + int64(digit-'0')
		}
		if kept >= 0 && kept < len(digits) && digits[kept] >= '5' {
			ns++
		}
		kept -= len(digits)
	}
	for ; kept > 0 && ns != 0; kept-- {
		if ns >= math.MaxInt64/10 {
			return 0, false
		}
		ns *= 10
	}
	if negative {
		return -ns, true
	}
	return ns, true
}

func cutDigits(text []byte) (digits, rest []byte) {
	n := lines.Span(text, lines.IsDigit)
	return text[:n], text[n:]
}

// exponentOf reads the end of a number: nothing, or such as "e-3".
func exponentOf(text []byte) (int, bool) {
	if len(text) == 0 {
		return 0, true
	}
	exponent, err := strconv.ParseInt(string(text[1:]), 10, 16)
	return int(exponent), err == nil && (text[0] == 'e' || text[0] == 'E')
}
