package marks

import (
	"bytes"
	"math"
	"strconv"

	"tracetui/internal/store"
)

// shapes is the set of ways in which an argument's values were written.
type shapes uint8

const (
	negative   shapes = 1 << iota // a whole number below 0
	long                          // a whole number that a float64 may not hold
	unsigned                      // a whole number that only a uint64 holds
	fractional                    // any other number
	wordy                         // no number, or one that nothing holds
)

// IsNumber reports whether some field could hold a text as a number.
func IsNumber(text []byte) bool { return shapeOf(text) != wordy }

func shapeOf(text []byte) shapes {
	const exactDigits = 15
	var shape shapes
	digits := text
	if len(text) > 0 && text[0] == '-' {
		shape, digits = negative, digits[1:]
	} else if len(text) == 0 || text[0]-'0' > 9 {
		return wordy
	}
	switch {
	case len(digits) == 0 || bytes.ContainsFunc(digits, func(r rune) bool { return r < '0' || r > '9' }):
		if _, err := strconv.ParseFloat(string(text), 64); err != nil {
			return wordy
		}
		return fractional
	case len(digits) <= exactDigits:
		return shape
	}
	switch n, fits := store.ParseInt(string(text), false); {
	case !fits:
		return wordy
	case shape != negative && uint64(n) > math.MaxInt64:
		return long | unsigned
	case -1<<53 <= n && n <= 1<<53:
		return shape
	}
	return shape | long
}

// kind returns the one that gives every value exactly.
func (s shapes) kind() store.Kind {
	has := func(both shapes) bool { return s&both == both }
	switch {
	case has(wordy), has(long | fractional), has(negative | unsigned):
		return store.Text
	case has(fractional):
		return store.Float
	case has(unsigned):
		return store.Uint
	}
	return store.Int
}
