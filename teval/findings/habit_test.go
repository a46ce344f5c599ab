package findings

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFewDurationsSortAsManyDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for count := range 40 {
		durations := make([]int64, count)
		for i := range durations {
			durations[i] = random.Int64N(20)
		}
		want := slices.Sorted(slices.Values(durations))
		if sortDurations(durations); !slices.Equal(durations, want) {
			t.Errorf("got %v, want %v", durations, want)
		}
	}
}
