package sheet

import (
	"math"
	"strconv"
)

// A cell is a whole number, so that sums are exact and quick. A value with a fraction is held as a multiple of a power
// of ten, which a Range picks for all the values of a column. Such a unit is one of these two, plus its decimal places.
const (
	fractionalNumber   Unit = 64
	fractionalDuration Unit = 128
	mostPlaces              = 40
	usualPlaces             = 6
)

func (u Unit) places() int {
	switch {
	case u == Decimal || u == Percent:
		return usualPlaces
	case u >= fractionalNumber:
		return int(u % fractionalNumber)
	}
	return 0
}

// HasFraction reports whether the unit's numbers count parts of one.
func (u Unit) HasFraction() bool { return u.places() > 0 }

// Kind is the unit without its scale: Duration, or Decimal for a plain number with a fraction.
func (u Unit) Kind() Unit {
	switch {
	case u >= fractionalDuration:
		return Duration
	case u >= fractionalNumber:
		return Decimal
	}
	return u
}

// Converts reports whether two units differ at most in their scale.
func (u Unit) Converts(other Unit) bool {
	isPlain := func(u Unit) bool { return u == Count || u.Kind() == Decimal }
	return u.Kind() == other.Kind() || isPlain(u) && isPlain(other)
}

// Float returns the value of a cell's number.
func (u Unit) Float(n int64) float64 { return float64(n) / math.Pow10(u.places()) }

// Cell returns the cell nearest to a value, or an empty one if it does not fit.
func (u Unit) Cell(value float64, ok bool) Cell {
	scaled := math.Round(value * math.Pow10(u.places()))
	return Maybe(int64(scaled), ok && math.Abs(scaled) < math.MaxInt64)
}

// Whole returns the whole number nearest to a cell's, which is how a duration is shown.
func (u Unit) Whole(n int64) int64 {
	if !u.HasFraction() {
		return n
	}
	return int64(math.Round(u.Float(n)))
}

// Rounded returns a cell's number to six decimals or to six digits, whichever says more.
func (u Unit) Rounded(n int64) float64 {
	value := u.Float(n)
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'f', max(usualPlaces, placesForSixDigits(value)), 64), 64)
	return rounded
}

func placesForSixDigits(value float64) int {
	if value == 0 {
		return 0
	}
	return 5 - int(math.Floor(math.Log10(math.Abs(value))))
}

// A Range finds the unit that holds some values, and their sum, most exactly. The zero value has seen none.
type Range struct {
	sum, least, greatest float64 // of their sizes; least is of those above zero
	places               int     // that write all of them
}

// Add passes over a value that no cell can hold.
func (r *Range) Add(value float64) {
	size := math.Abs(value)
	if !(size > 0 && size < math.MaxInt64) {
		return
	}
	// This is a few of the last bits of a float.
	const noise = 1e-15
	places := r.places
	for ; places < mostPlaces; places++ {
		if scaled := size * math.Pow10(places); math.Abs(scaled-math.Round(scaled)) <= scaled*noise {
			break
		}
	}
	r.Join(Range{size, size, size, places})
}

// Join adds the values of another range.
func (r *Range) Join(other Range) {
	if r.least == 0 || other.least > 0 && other.least < r.least {
		r.least = other.least
	}
	r.sum, r.greatest, r.places = r.sum+other.sum, max(r.greatest, other.greatest), max(r.places, other.places)
}

// Holds reports whether a unit has room for each of the values.
func (r Range) Holds(u Unit) bool { return u.Cell(r.greatest, true).Valid }

// Unit returns one that converts to a given one.
func (r Range) Unit(like Unit) Unit {
	whole, fractional, places := Duration, fractionalDuration, r.places
	if like.Kind() != Duration {
		// A mean has decimals that its values lack.
		whole, fractional, places = Count, fractionalNumber, max(places, usualPlaces, placesForSixDigits(r.least))
	}
	if r.sum > 0 {
		room := int(math.Floor(math.Log10(1 << 62 / r.sum)))
		// A huge value must not round the small ones away. If then it or the sum does not fit, that is left empty.
		places = min(places, max(room, min(r.places, usualPlaces, placesForSixDigits(r.least))), mostPlaces)
	}
	switch {
	case places <= 0:
		return whole
	case places == usualPlaces && whole == Count:
		return Decimal
	}
	return fractional + Unit(places)
}
