package teval

import (
	"math"
	"math/bits"
)

// Stats summarises timestamped samples in constant space. The zero value is
// empty, and every figure of an empty Stats is zero.
//
// Sums are kept as wide integers, so nothing is rounded until a figure is asked
// for and the result does not depend on the order of Add and Merge calls.
type Stats struct {
	count    int64
	min, max extreme
	sum      int128
	squares  uint192
}

type extreme struct{ value, ts int64 }

// Add records a sample taken at time ts.
func (s *Stats) Add(value, ts int64) {
	s.stretch(extreme{value, ts}, extreme{value, ts})
	s.count++
	s.sum = s.sum.add(widen(value))
	s.squares = s.squares.add(square(value))
}

// Merge records all the samples of other.
func (s *Stats) Merge(other Stats) {
	if other.count == 0 {
		return
	}
	s.stretch(other.min, other.max)
	s.count += other.count
	s.sum = s.sum.add(other.sum)
	s.squares = s.squares.add(other.squares)
}

func (s *Stats) stretch(low, high extreme) {
	if s.count == 0 || low.value < s.min.value || low.value == s.min.value && low.ts < s.min.ts {
		s.min = low
	}
	if s.count == 0 || high.value > s.max.value || high.value == s.max.value && high.ts < s.max.ts {
		s.max = high
	}
}

// Count returns the number of samples.
func (s Stats) Count() int64 { return s.count }

// Total returns the sum of the samples, or the nearest int64 if it does not fit.
func (s Stats) Total() int64 { return s.sum.saturated() }

// Overflowed reports whether the sum is too large for [Stats.Total] to return.
// The other figures are unaffected.
func (s Stats) Overflowed() bool { return !s.sum.fitsInt64() }

// Min returns the smallest sample.
func (s Stats) Min() int64 { return s.min.value }

// Max returns the largest sample.
func (s Stats) Max() int64 { return s.max.value }

// MinTime returns the earliest timestamp of the smallest sample.
func (s Stats) MinTime() int64 { return s.min.ts }

// MaxTime returns the earliest timestamp of the largest sample.
func (s Stats) MaxTime() int64 { return s.max.ts }

// Mean returns the average, truncated toward zero.
func (s Stats) Mean() int64 {
	if s.count == 0 {
		return 0
	}
	hi, lo := s.sum.abs()
	mean, _ := bits.Div64(hi, lo, uint64(s.count))
	if s.sum.hi < 0 {
		mean = -mean
	}
	return int64(mean)
}

// StdDev returns the sample standard deviation (divisor n-1), or zero for fewer
// than two samples.
func (s Stats) StdDev() float64 {
	if s.count < 2 {
		return 0
	}
	// n*Σx² - (Σx)² cancels badly in floating point, but is exact in integers.
	hi, lo := s.sum.abs()
	sum := uint256{lo, hi}
	squares := uint256{s.squares.lo, s.squares.mid, s.squares.hi}
	spread := squares.mul(uint256{uint64(s.count)}).sub(sum.mul(sum))
	return math.Sqrt(spread.float() / (float64(s.count) * float64(s.count-1)))
}
