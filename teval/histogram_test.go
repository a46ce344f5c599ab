package teval_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"tracetui/teval"
)

// histogramCase writes each expected bucket as low, high, count.
type histogramCase struct {
	name       string
	values     []int64
	resolution int
	buckets    [][3]int64
}

func runHistogramCases(t *testing.T, histogram func([]int64, int) []teval.Bucket, cases []histogramCase) {
	for _, c := range cases {
		var got [][3]int64
		for _, bucket := range histogram(c.values, c.resolution) {
			got = append(got, [3]int64{bucket.Low, bucket.High, bucket.Count})
		}
		wantSlice(t, c.name, got, c.buckets)
	}
	want(t, "no values give nil", histogram(nil, 4) == nil, true)
}

func TestLogHistogram(t *testing.T) {
	runHistogramCases(t, teval.LogHistogram, []histogramCase{
		{"octaves", []int64{0, 1, 3, 2, 8}, 1, [][3]int64{{0, 1, 1}, {1, 2, 1}, {2, 4, 2}, {4, 8, 0}, {8, 16, 1}}},
		{"negative", []int64{-4, -3, -1}, 1, [][3]int64{{-4, -2, 2}, {-2, -1, 0}, {-1, 0, 1}}},
		{"halves", []int64{3, 5, 11}, 2, [][3]int64{{3, 4, 1}, {4, 6, 1}, {6, 8, 0}, {8, 12, 1}}},
		{"no narrower than 1", []int64{1, 3}, 8, [][3]int64{{1, 2, 1}, {2, 3, 0}, {3, 4, 1}}},
		{"parts rounded down", []int64{100}, 7, [][3]int64{{96, 112, 1}}},
		{"no parts", []int64{100}, 0, [][3]int64{{64, 128, 1}}},
		{"too many parts", []int64{4096}, math.MaxInt, [][3]int64{{4096, 4100, 1}}},
		{"top", []int64{math.MaxInt64}, 1, [][3]int64{{1 << 62, math.MaxInt64, 1}}},
		{"bottom", []int64{math.MinInt64}, 1, [][3]int64{{math.MinInt64, -1 << 62, 1}}},
	})
}

func TestLinearHistogram(t *testing.T) {
	runHistogramCases(t, teval.LinearHistogram, []histogramCase{
		{"units", []int64{3, 5}, 10, [][3]int64{{3, 4, 1}, {4, 5, 0}, {5, 6, 1}}},
		{"twenties", []int64{13, 20, 59}, 4, [][3]int64{{0, 20, 1}, {20, 40, 1}, {40, 60, 1}}},
		{"negative", []int64{-6, -5, 4}, 3, [][3]int64{{-10, -5, 1}, {-5, 0, 1}, {0, 5, 1}}},
		{"no buckets", []int64{11, 17}, 0, [][3]int64{{10, 20, 2}}},
		{"one bucket across zero", []int64{-1, 1}, 1, [][3]int64{{-1, 2, 2}}},
		{"whole range", []int64{math.MinInt64, math.MaxInt64}, 4,
			[][3]int64{{math.MinInt64, -5e18, 1}, {-5e18, 0, 0}, {0, 5e18, 0}, {5e18, math.MaxInt64, 1}}},
	})
}

func TestHistogramsTileTheValues(t *testing.T) {
	check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(anyInt64, 1, 20).Draw(t, "values")
		resolution := rapid.IntRange(1, 20).Draw(t, "resolution")
		linear := teval.LinearHistogram(values, resolution)
		want(t, "within the limit", len(linear) <= resolution, true)
		wantTiling(t, values, linear)
		wantTiling(t, values, teval.LogHistogram(values, resolution))
	})
}

func wantTiling(t *rapid.T, values []int64, buckets []teval.Bucket) {
	var total int64
	last := len(buckets) - 1
	for i, bucket := range buckets {
		var inside int64
		for _, value := range values {
			if bucket.Low <= value && (value < bucket.High || i == last && bucket.High == math.MaxInt64) {
				inside++
			}
		}
		want(t, "Count", bucket.Count, inside)
		if i > 0 {
			want(t, "Low", bucket.Low, buckets[i-1].High)
		}
		total += inside
	}
	want(t, "values counted", total, int64(len(values)))
	want(t, "an end bucket is empty", buckets[0].Count == 0 || buckets[last].Count == 0, false)
}
