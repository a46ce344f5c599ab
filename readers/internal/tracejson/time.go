package tracejson

import (
	"bytes"
	"math"
	"strconv"
)

// nanoseconds reads a decimal number of microseconds, rounding only what is finer than a
// nanosecond. A float64 would not do: it has 16 digits, and a wall-clock time needs 19.
func nanoseconds(text []byte) (int64, bool) {
	text, negative := bytes.CutPrefix(text, []byte("-"))
	exponent := int64(0)
	if at := bytes.IndexAny(text, "eE"); at >= 0 {
		var err error
		if exponent, err = strconv.ParseInt(string(text[at+1:]), 10, 16); err != nil {
			return 0, false
		}
		text = text[:at]
	}
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	if len(whole) == 0 {
		return 0, false
	}
	written := len(whole) + len(fraction)
	kept := len(whole) + int(exponent) + 3 // the digits that stand for a nanosecond or more
	var ns int64
	for i := range max(written, kept) {
		digit := byte(0)
		if i < len(whole) {
			digit = whole[i] - '0'
		} else if i < written {
			digit = fraction[i-len(whole)] - '0'
		}
		switch {
		case digit > 9, i < kept && ns >= math.MaxInt64/10:
			return 0, false
		case i < kept:
			ns = ns*10 + int64(digit)
		case i == kept && digit >= 5:
			ns++
		}
	}
	if negative {
		return -ns, true
	}
	return ns, true
}
