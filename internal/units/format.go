package units

import (
	"math"
	"strconv"
)

// Duration writes d with three significant digits: "12.0 ms", or "4.20 Mticks".
func (c Clock) Duration(d int64) string { return c.duration(d, 0) }

// Precise is Duration with a fourth digit: "11.96 ms".
func (c Clock) Precise(d int64) string { return c.duration(d, 1) }

func (c Clock) duration(d int64, moreDigits int) string {
	if c.Ticks {
		return scaled(d, 1000, moreDigits, "ticks", "kticks", "Mticks", "Gticks")
	}
	return scaled(d, 1000, moreDigits, "ns", "µs", "ms", "s")
}

// Literal writes d exactly, as ParseDuration reads it: "100ms".
func (c Clock) Literal(d int64) string {
	if c.Ticks {
		return strconv.FormatInt(d, 10)
	}
	for _, unit := range []string{"s", "ms", "us"} {
		if size := nanosecondsIn[unit]; d%size == 0 {
			return strconv.FormatInt(d/size, 10) + unit
		}
	}
	return strconv.FormatInt(d, 10) + "ns"
}

// Bytes writes a size with three significant digits.
func Bytes(n int64) string { return scaled(n, 1024, 0, "B", "KiB", "MiB", "GiB", "TiB") }

func scaled(n int64, step float64, moreDigits int, units ...string) string {
	v, unit := float64(n), 0
	for ; math.Abs(v) >= 999.5 && unit < len(units)-1; unit++ {
		v /= step
	}
	decimals := 0
	switch size := math.Abs(v); {
	case unit > 0 && size < 9.995:
		decimals = 2
	case unit > 0 && size < 99.95:
		decimals = 1
	}
	if unit > 0 {
		decimals += moreDigits
	}
	return strconv.FormatFloat(v, 'f', decimals, 64) + " " + units[unit]
}

// Time writes a timestamp in full, as trace-cmd does: "59.944222471".
func (c Clock) Time(ts int64) string { return string(c.AppendTime(nil, ts)) }

// AppendTime appends what Time writes.
func (c Clock) AppendTime(dst []byte, ts int64) []byte {
	if c.Ticks {
		return strconv.AppendInt(dst, ts, 10)
	}
	size := uint64(ts)
	if ts < 0 {
		dst, size = append(dst, '-'), -size
	}
	dst = strconv.AppendUint(dst, size/second, 10)
	point := len(dst)
	// Adding a second keeps the fraction's leading zeros; its 1 becomes the point.
	dst = strconv.AppendUint(dst, second+size%second, 10)
	dst[point] = '.'
	return dst
}

// TimeAt writes a timestamp with only the decimals that tell moments a step apart.
func (c Clock) TimeAt(ts, step int64) string {
	text := c.Time(ts)
	for drop := 0; !c.Ticks && step >= 10 && drop < 8; drop++ {
		text, step = text[:len(text)-1], step/10
	}
	return text
}

// Count writes n with its thousands apart: "23,029".
func Count[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Plural writes a count and its noun, which gets an s unless there is one: "3 CPUs".
func Plural[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}
