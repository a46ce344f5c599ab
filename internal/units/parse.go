// Package units reads and writes times, durations, counts and sizes the way people do.
package units

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"
)

// Clock says what a trace's timestamps count.
type Clock struct {
	// Ticks is set when they are not nanoseconds: cycles, jiffies or an ordinal.
	Ticks bool
}

const second = 1_000_000_000

var nanosecondsIn = map[string]int64{
	"ns": 1, "us": 1e3, "µs": 1e3, "μs": 1e3, "ms": 1e6, "s": second, "min": 60 * second,
}

var errTicks = errors.New("this trace's clock counts ticks, not time: give a bare number")

// splitUnit separates "2.5ms" into its number and its unit.
func splitUnit(s string) (number, unit string) {
	end := strings.IndexFunc(s, func(r rune) bool { return !strings.ContainsRune("0123456789.-", r) })
	if end < 0 {
		return s, ""
	}
	return s[:end], strings.TrimSpace(s[end:])
}

// scale multiplies a decimal exactly: a float64 cannot hold epoch nanoseconds.
func scale(decimal string, by int64) (int64, bool) {
	r, ok := new(big.Rat).SetString(decimal)
	if !ok {
		return 0, false
	}
	r.Mul(r, big.NewRat(by, 1))
	whole := new(big.Int).Quo(r.Num(), r.Denom())
	return whole.Int64(), whole.IsInt64()
}

// ParseDuration reads "2ms", "1.5 us" or a bare number of the clock's own unit.
func (c Clock) ParseDuration(s string) (int64, error) {
	number, unit := splitUnit(s)
	factor, known := nanosecondsIn[unit]
	if unit == "" {
		factor, known = 1, true
	} else if known && c.Ticks {
		return 0, fmt.Errorf("%q: %w", s, errTicks)
	}
	if d, ok := scale(number, factor); ok && known {
		return d, nil
	}
	return 0, fmt.Errorf("%q is not a duration such as 300us, 2.5ms or 1s", s)
}

// ParseTime reads a moment of a trace that begins at start: "59.9442" in
// seconds, or "+300ms" from the start. A whole number is seconds, or
// nanoseconds as CSV has them, whichever lies nearer the start.
func (c Clock) ParseTime(s string, start int64) (int64, error) {
	s = strings.TrimSpace(s)
	offset, relative := strings.CutPrefix(s, "+")
	number, unit := splitUnit(offset)
	if unit == "" && !c.Ticks {
		offset += "s"
	}
	t, err := c.ParseDuration(offset)
	if exact, whole := scale(number, 1); !relative && unit == "" && whole && !strings.Contains(number, ".") {
		if err != nil || math.Abs(float64(exact)-float64(start)) < math.Abs(float64(t)-float64(start)) {
			return exact, nil
		}
	}
	switch {
	case errors.Is(err, errTicks):
		return 0, err
	case err != nil, relative && (start+t > start) != (t > 0):
		return 0, fmt.Errorf("%q is not a time such as 59.9442 or +300ms", s)
	case relative:
		return start + t, nil
	}
	return t, nil
}
