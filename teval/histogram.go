package teval

import (
	"math"
	"math/bits"
	"slices"
)

// A Bucket counts the values v with Low <= v < High. Edges beyond the range of
// int64 are clamped to it, and the top bucket then includes math.MaxInt64.
type Bucket struct{ Low, High, Count int64 }

// These bound the memory a histogram takes, whatever it is asked for.
const (
	maxPerOctave     = 1 << 10
	maxLinearBuckets = 1 << 16
)

// LogHistogram counts values in buckets that grow with magnitude. It returns
// every bucket from the minimum's to the maximum's, or nil if there are no values.
//
// With perOctave 1 the buckets are [0,1), [1,2), [2,4), [4,8)... and, with the
// edges mirrored, [-1,0), [-2,-1), [-4,-2)... A larger perOctave cuts each into
// that many equal parts, none narrower than 1. It is rounded down to a power of
// two between 1 and 1024.
func LogHistogram(values []int64, perOctave int) []Bucket {
	if len(values) == 0 {
		return nil
	}
	scale := logScale{precision: bits.Len(uint(min(max(perOctave, 1), maxPerOctave))) - 1}
	first, last := scale.index(slices.Min(values)), scale.index(slices.Max(values))
	buckets := make([]Bucket, last-first+1)
	for i := range buckets {
		buckets[i] = Bucket{Low: scale.edge(first + i), High: scale.edge(first + i + 1)}
	}
	for _, value := range values {
		buckets[scale.index(value)-first].Count++
	}
	return buckets
}

// logScale numbers buckets the way floats are laid out: an exponent, then the
// precision bits that follow the leading one. Bucket 0 is [0,1).
type logScale struct{ precision int }

func (s logScale) index(value int64) int {
	if value < 0 {
		return ^s.index(^value)
	}
	shift := max(bits.Len64(uint64(value))-1-s.precision, 0)
	return shift<<s.precision + int(value>>shift)
}

// edge returns the Low of a bucket.
func (s logScale) edge(index int) int64 {
	if index < 0 {
		return int64(-s.magnitude(-index))
	}
	return int64(min(s.magnitude(index), math.MaxInt64))
}

func (s logScale) magnitude(index int) uint64 {
	shift := max(index>>s.precision-1, 0)
	return uint64(index-shift<<s.precision) << shift
}

// LinearHistogram counts values in at most the given number of buckets, which is
// taken to be between 1 and 65536. It returns every bucket from the minimum's to
// the maximum's, or nil if there are no values.
//
// The width is the smallest 1, 2 or 5 times a power of ten that will do, and
// edges are multiples of it. If none will (one bucket cannot span zero), the
// result is a single bucket that just holds the values.
func LinearHistogram(values []int64, buckets int) []Bucket {
	if len(values) == 0 {
		return nil
	}
	low, high := slices.Min(values), slices.Max(values)
	width, ok := roundWidth(low, high, min(max(buckets, 1), maxLinearBuckets))
	if !ok {
		return []Bucket{{low, min(high, math.MaxInt64-1) + 1, int64(len(values))}}
	}
	first, last := floorDiv(low, width), floorDiv(high, width)
	result := make([]Bucket, last-first+1)
	next := widen(low).add(widen(first*width - low)) // the product may wrap; the difference cannot
	for i := range result {
		result[i].Low = next.saturated()
		next = next.add(widen(width))
		result[i].High = next.saturated()
	}
	for _, value := range values {
		result[floorDiv(value, width)-first].Count++
	}
	return result
}

func roundWidth(low, high int64, buckets int) (width int64, ok bool) {
	for power := uint64(1); power <= 1e18; power *= 10 {
		for _, factor := range [...]uint64{1, 2, 5} {
			width = int64(factor * power)
			if uint64(floorDiv(high, width)-floorDiv(low, width)) < uint64(buckets) {
				return width, true
			}
		}
	}
	return 0, false
}

func floorDiv(value, width int64) int64 {
	if value < 0 {
		return ^(^value / width)
	}
	return value / width
}
