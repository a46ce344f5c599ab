package teval_test

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tracetui/teval"
)

// statsOf adds the values at times 10, 20, 30...
func statsOf(values ...int64) (stats teval.Stats) {
	for i, value := range values {
		stats.Add(value, int64(i+1)*10)
	}
	return stats
}

type figures struct{ count, total, mean, min, minTime, max, maxTime int64 }

func figuresOf(s teval.Stats) figures {
	return figures{s.Count(), s.Total(), s.Mean(), s.Min(), s.MinTime(), s.Max(), s.MaxTime()}
}

func wantNear(t failer, what string, got, expected, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-expected) <= tolerance) {
		t.Fatalf("%s = %v, want %v", what, got, expected)
	}
}

func TestStatsMatchLibtraceeval(t *testing.T) {
	stats := statsOf(2, 9, 4, 2, 9, 5)
	want(t, "figures", figuresOf(stats), figures{6, 31, 5, 2, 10, 9, 20})
	wantNear(t, "StdDev", stats.StdDev(), 3.188521, 1e-6)
}

func TestEarliestTimestampWinsATie(t *testing.T) {
	var stats teval.Stats
	for _, ts := range []int64{20, 10, 30} {
		stats.Add(5, ts)
	}
	want(t, "figures", figuresOf(stats), figures{3, 15, 5, 5, 10, 5, 10})
}

func TestDeviationOfLargeCloseValues(t *testing.T) {
	want(t, "StdDev", statsOf(math.MaxInt64, math.MaxInt64-1, math.MaxInt64-2).StdDev(), 1)
	want(t, "StdDev of one sample", statsOf(7).StdDev(), 0)
}

func TestStatsOfVeryManySamples(t *testing.T) {
	stats := statsOf(math.MinInt64, math.MinInt64+2)
	for range 61 {
		stats.Merge(stats)
	}
	want(t, "figures", figuresOf(stats), figures{1 << 62, math.MinInt64, math.MinInt64 + 1, math.MinInt64, 10, math.MinInt64 + 2, 20})
	wantNear(t, "StdDev", stats.StdDev(), 1, 1e-15)
}

func TestStatsAgreeWithBigNumbers(t *testing.T) {
	check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(anyInt64, 2, 40).Draw(t, "values")
		stats, n, sum := statsOf(values...), big.NewInt(int64(len(values))), new(big.Int)
		for _, value := range values {
			sum.Add(sum, big.NewInt(value))
		}
		total, _ := new(big.Float).SetInt(sum).Int64() // saturates
		low, high := slices.Min(values), slices.Max(values)
		timeOf := func(value int64) int64 { return int64(slices.Index(values, value)+1) * 10 }
		mean := new(big.Int).Quo(sum, n).Int64()
		want(t, "figures", figuresOf(stats), figures{n.Int64(), total, mean, low, timeOf(low), high, timeOf(high)})
		want(t, "Overflowed", stats.Overflowed(), !sum.IsInt64())

		squares := new(big.Rat)
		for _, value := range values {
			distance := new(big.Rat).Sub(big.NewRat(value, 1), new(big.Rat).SetFrac(sum, n))
			squares.Add(squares, distance.Mul(distance, distance))
		}
		variance, _ := squares.Quo(squares, big.NewRat(n.Int64()-1, 1)).Float64()
		wantNear(t, "StdDev", stats.StdDev(), math.Sqrt(variance), 1e-14*math.Sqrt(variance))
	})
}

func TestMergeEqualsAdding(t *testing.T) {
	check(t, func(t *rapid.T) {
		var whole teval.Stats
		var parts [2]teval.Stats
		for _, value := range rapid.SliceOf(anyInt64).Draw(t, "values") {
			ts := anyInt64.Draw(t, "ts")
			whole.Add(value, ts)
			parts[rapid.IntRange(0, 1).Draw(t, "part")].Add(value, ts)
		}
		parts[0].Merge(parts[1])
		want(t, "merged", parts[0], whole)
	})
}
