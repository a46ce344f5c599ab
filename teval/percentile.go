package teval

import (
	"bytes"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
)

// Percentiles returns, for each p in percents, the ⌈p/100·n⌉-th smallest of the
// n values, or zero if there are none. A p of 0 or less (or NaN) gives the
// minimum and one of 100 or more the maximum.
//
// It reorders values unpredictably, and takes expected linear time on any input.
func Percentiles(values []int64, percents ...float64) []int64 {
	results := make([]int64, len(percents))
	if len(values) == 0 {
		return results
	}
	positions := make([]int, len(percents))
	for i, percent := range percents {
		positions[i] = rank(percent, len(values)) - 1
	}
	ascending := slices.Clone(positions)
	slices.Sort(ascending)
	settle(values, 0, len(values), ascending)
	for i, position := range positions {
		results[i] = values[position]
	}
	return results
}

// rank returns ⌈percent/100·n⌉ within [1, n]. It reads percent as the decimal
// the caller wrote: the float nearest 99.9 is a little more, and would round up.
func rank(percent float64, n int) int {
	if percent >= 100 {
		return n
	}
	if percent <= 0 || math.IsNaN(percent) {
		return 1
	}
	var buffer [32]byte
	whole, fraction, _ := bytes.Cut(strconv.AppendFloat(buffer[:0], percent, 'f', -1, 64), []byte("."))
	var digits uint64 // at most 17 significant ones
	for _, digit := range append(whole, fraction...) {
		digits = digits*10 + uint64(digit-'0')
	}
	hi, lo := bits.Mul64(digits, uint64(n))
	var roundUp uint64
	for range len(fraction) + 2 { // two more places turn a percentage into a ratio
		var remainder uint64
		lo, remainder = bits.Div64(hi%10, lo, 10)
		hi /= 10
		if remainder != 0 {
			roundUp = 1
		}
	}
	return int(lo + roundUp)
}

// sortBelow is the length under which sorting beats another round of selection.
const sortBelow = 16

// settle reorders values[low:high] until each of the ascending positions holds
// what it would hold after a sort.
func settle(values []int64, low, high int, positions []int) {
	for len(positions) > 0 {
		span := values[low:high]
		if len(span) < sortBelow {
			slices.Sort(span)
			return
		}
		pivot := randomPivot(span)
		split := low + partition(span, pivot)
		allEqualBelowSplit := split == low
		if allEqualBelowSplit {
			// The pivot is the minimum. Set its copies aside to make progress.
			if pivot == math.MaxInt64 {
				return
			}
			split += partition(span, pivot+1)
		}
		below, _ := slices.BinarySearch(positions, split)
		if !allEqualBelowSplit {
			settle(values, low, split, positions[:below])
		}
		low, positions = split, positions[below:]
	}
}

// randomPivot returns the median of three random values. With no fixed rule to
// defeat, no arrangement of the input is a worst case.
func randomPivot(values []int64) int64 {
	n := len(values)
	a, b, c := values[rand.N(n)], values[rand.N(n)], values[rand.N(n)]
	return max(min(a, b), min(max(a, b), c))
}

// partition moves the values less than pivot to the front and counts them. It
// always swaps, which leaves the loop with no branch to mispredict.
func partition(values []int64, pivot int64) (less int) {
	for i, value := range values {
		values[i], values[less] = values[less], value
		step := 0
		if value < pivot {
			step = 1
		}
		less += step
	}
	return less
}
