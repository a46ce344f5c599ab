package teval_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tracetui/teval"
)

type shape struct {
	name  string
	value func(i, n int64) int64
}

func (s shape) values(n int64) []int64 {
	values := make([]int64, n)
	for i := range n {
		values[i] = s.value(i, n)
	}
	return values
}

// shapes includes the inputs that make a naive quickselect quadratic.
var shapes = []shape{
	{"random", func(i, _ int64) int64 { return int64(rand.NewPCG(uint64(i), 1).Uint64()) }},
	{"ascending", func(i, _ int64) int64 { return i }},
	{"descending", func(i, _ int64) int64 { return -i }},
	{"equal", func(_, _ int64) int64 { return 7 }},
	{"largest", func(_, _ int64) int64 { return math.MaxInt64 }},
	{"extremes", func(i, _ int64) int64 { return []int64{math.MinInt64, math.MaxInt64}[i%2] }},
	{"organ-pipe", func(i, n int64) int64 { return min(i, n-i) }},
	{"sawtooth", func(i, _ int64) int64 { return i % 100 }},
}

func TestPercentilesOfHardShapes(t *testing.T) {
	for _, shape := range shapes {
		values := shape.values(50_000)
		sorted := slices.Sorted(slices.Values(values))
		got := teval.Percentiles(values, 99.9, 0, 50, 100, 50)
		wantSlice(t, shape.name, got, []int64{sorted[49_949], sorted[0], sorted[24_999], sorted[49_999], sorted[24_999]})
	}
}

func TestPercentileRanks(t *testing.T) {
	for _, c := range []struct {
		percent float64
		n, rank int64
	}{
		{99.9, 1000, 999}, {99.9, 1001, 1000}, {99.99, 10_000, 9999},
		{7, 100, 7}, {55, 100, 55}, {0.1, 1000, 1}, {1.1, 1000, 11},
		{50, 1, 1}, {50, 4, 2}, {50, 5, 3},
		{50.00000000000001, 1000, 501}, {99.99999999999999, 10_000, 10_000},
		{math.SmallestNonzeroFloat64, 10, 1}, {0, 10, 1}, {-5, 10, 1}, {math.NaN(), 10, 1},
		{100, 10, 10}, {math.Inf(1), 10, 10},
	} {
		values := shape{value: func(i, n int64) int64 { return n - i }}.values(c.n)
		if got := teval.Percentiles(values, c.percent)[0]; got != c.rank {
			t.Errorf("percentile %v of 1..%d = %d, want %d", c.percent, c.n, got, c.rank)
		}
	}
}

func TestPercentilesOfNothing(t *testing.T) {
	wantSlice(t, "no values", teval.Percentiles(nil, 50, 99), []int64{0, 0})
	wantSlice(t, "no percents", teval.Percentiles([]int64{1}), nil)
}

func TestPercentilesAgreeWithSorting(t *testing.T) {
	check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(anyInt64, rapid.IntRange(1, 200).Draw(t, "n"), 200).Draw(t, "values")
		sorted := slices.Sorted(slices.Values(values))
		var percents []float64
		var expected []int64
		for _, permille := range rapid.SliceOf(rapid.IntRange(1, 1000)).Draw(t, "permilles") {
			percents = append(percents, float64(permille)/10)
			expected = append(expected, sorted[(permille*len(sorted)+999)/1000-1])
		}
		wantSlice(t, "percentiles", teval.Percentiles(values, percents...), expected)
		wantSlice(t, "values afterwards", slices.Sorted(slices.Values(values)), sorted)
	})
}
