package teval_test

import (
	"flag"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// check runs a property with a fixed seed, unless the user has chosen one.
func check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		want(t, "setting the seed", flag.Set("rapid.seed", "1"), nil)
	}
	rapid.Check(t, property)
}

// anyInt64 favours ties and the ends of the range.
var anyInt64 = rapid.OneOf(rapid.Int64(), rapid.Int64Range(-3, 3), rapid.SampledFrom([]int64{math.MinInt64, math.MaxInt64}))

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func want[T comparable](t failer, what string, got, expected T) {
	t.Helper()
	if got != expected {
		t.Fatalf("%s = %+v, want %+v", what, got, expected)
	}
}

func wantSlice[T comparable](t failer, what string, got, expected []T) {
	t.Helper()
	if !slices.Equal(got, expected) {
		t.Fatalf("%s = %+v, want %+v", what, got, expected)
	}
}
