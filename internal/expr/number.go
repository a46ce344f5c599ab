package expr

import (
	"cmp"
	"math"
	"math/bits"

	"tracetui/internal/store"
)

// A Number is a signed, unsigned or floating-point value, which compare by their true size.
type Number struct {
	Bits int64
	Kind store.Kind // Int, Uint, Pointer or Float
}

// FloatNumber returns the Number that holds f.
func FloatNumber(f float64) Number { return Number{int64(math.Float64bits(f)), store.Float} }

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

// Int returns the nearest whole number, unless that does not fit.
func (n Number) Int() (int64, bool) {
	if n.Kind == store.Float {
		whole := math.Round(n.Float())
		return int64(whole), math.Abs(whole) < math.MaxInt64
	}
	return n.Bits, n.Kind == store.Int || n.Bits >= 0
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

// An operation is exact on whole numbers. It has no result where that would not fit in 64 bits, or on a division by zero.
type operation func(x, y Number) (Number, bool)

// A whole is a signed or an unsigned number, as a sign and a size.
type whole struct {
	negative bool
	size     uint64
}

func (n Number) whole() whole {
	if n.Kind == store.Int && n.Bits < 0 {
		return whole{true, -uint64(n.Bits)}
	}
	return whole{false, uint64(n.Bits)}
}

func (w whole) number() (Number, bool) {
	switch {
	case w.negative:
		return Number{int64(-w.size), store.Int}, w.size <= 1<<63
	case w.size > math.MaxInt64:
		return Number{int64(w.size), store.Uint}, true
	}
	return Number{int64(w.size), store.Int}, true
}

func (w whole) plus(other whole) (Number, bool) {
	if w.negative == other.negative {
		size, carry := bits.Add64(w.size, other.size, 0)
		sum, fits := whole{w.negative, size}.number()
		return sum, fits && carry == 0
	}
	if w.size < other.size {
		w, other = other, w
	}
	return whole{w.negative, w.size - other.size}.number()
}

func eitherIsFloat(x, y Number) bool { return x.Kind == store.Float || y.Kind == store.Float }

func finite(f float64) (Number, bool) { return FloatNumber(f), !math.IsInf(f, 0) && !math.IsNaN(f) }

func add(x, y Number) (Number, bool) {
	if eitherIsFloat(x, y) {
		return finite(x.Float() + y.Float())
	}
	return x.whole().plus(y.whole())
}

func subtract(x, y Number) (Number, bool) {
	if eitherIsFloat(x, y) {
		return finite(x.Float() - y.Float())
	}
	taken := y.whole()
	return x.whole().plus(whole{!taken.negative, taken.size})
}

func multiply(x, y Number) (Number, bool) {
	if eitherIsFloat(x, y) {
		return finite(x.Float() * y.Float())
	}
	a, b := x.whole(), y.whole()
	high, low := bits.Mul64(a.size, b.size)
	product, fits := whole{a.negative != b.negative, low}.number()
	return product, fits && high == 0
}

func divide(x, y Number) (Number, bool) { return finite(x.Float() / y.Float()) }

// divideWhole drops the fraction, as the average of durations does.
func divideWhole(x, y Number) (Number, bool) {
	if eitherIsFloat(x, y) {
		return divide(x, y)
	}
	a, b := x.whole(), y.whole()
	if b.size == 0 {
		return Number{}, false
	}
	return whole{a.negative != b.negative, a.size / b.size}.number()
}

// remainder has the sign of x, as in C.
func remainder(x, y Number) (Number, bool) {
	if eitherIsFloat(x, y) {
		return finite(math.Mod(x.Float(), y.Float()))
	}
	a, b := x.whole(), y.whole()
	if b.size == 0 {
		return Number{}, false
	}
	return whole{a.negative, a.size % b.size}.number()
}

// roundDown returns the greatest multiple of a positive width that is not above x.
func roundDown(x, width Number) (Number, bool) {
	if eitherIsFloat(x, width) {
		// 0.3 / 0.1 is a hair below 3 in binary, and 3 * 0.1 a hair above 0.3.
		const hair = 1e-9
		low := math.Floor(x.Float()/width.Float()+hair) * width.Float()
		return finite(math.Round(low*1e9) / 1e9)
	}
	value, step := x.whole(), width.whole().size
	excess := value.size % step
	if value.negative && excess != 0 {
		excess = step - excess
	}
	return value.plus(whole{true, excess})
}
