package teval

import (
	"math"
	"math/bits"
)

// uint256 holds the intermediate results of a variance, least significant word
// first. Unlike big.Int it does not allocate, so sorting by deviation is cheap.
type uint256 [4]uint64

func (x uint256) mul(y uint256) (product uint256) {
	for i := range x {
		var carry uint64
		for j := range len(y) - i {
			hi, lo := bits.Mul64(x[i], y[j])
			lo, first := bits.Add64(lo, carry, 0)
			lo, second := bits.Add64(lo, product[i+j], 0)
			product[i+j], carry = lo, hi+first+second
		}
	}
	return product
}

func (x uint256) sub(y uint256) (difference uint256) {
	var borrow uint64
	for i := range x {
		difference[i], borrow = bits.Sub64(x[i], y[i], borrow)
	}
	return difference
}

func (x uint256) float() (f float64) {
	for i, word := range x {
		f += math.Ldexp(float64(word), 64*i)
	}
	return f
}

// int128 is a two's complement integer, wide enough for any sum of int64s.
type int128 struct {
	lo uint64
	hi int64
}

func widen(v int64) int128 { return int128{uint64(v), v >> 63} }

func (x int128) add(y int128) int128 {
	lo, carry := bits.Add64(x.lo, y.lo, 0)
	return int128{lo, x.hi + y.hi + int64(carry)}
}

func (x int128) abs() (hi, lo uint64) {
	if x.hi < 0 {
		x = int128{^x.lo, ^x.hi}.add(widen(1))
	}
	return uint64(x.hi), x.lo
}

func (x int128) fitsInt64() bool { return x == widen(int64(x.lo)) }

// saturated returns the int64 nearest to x.
func (x int128) saturated() int64 {
	switch {
	case x.fitsInt64():
		return int64(x.lo)
	case x.hi < 0:
		return math.MinInt64
	}
	return math.MaxInt64
}

// uint192 is wide enough for any sum of squared int64s.
type uint192 struct{ lo, mid, hi uint64 }

func square(v int64) uint192 {
	magnitude := uint64(max(v, -v)) // MinInt64 negates to itself, which reads as 2^63
	mid, lo := bits.Mul64(magnitude, magnitude)
	return uint192{lo: lo, mid: mid}
}

func (x uint192) add(y uint192) uint192 {
	lo, carry := bits.Add64(x.lo, y.lo, 0)
	mid, carry := bits.Add64(x.mid, y.mid, carry)
	return uint192{lo, mid, x.hi + y.hi + carry}
}
