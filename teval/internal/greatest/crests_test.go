package greatest

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCrestsCoverTheirValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]int64, 1000)
	var crests Crests
	for i := range values {
		values[i] = -random.Int64N(1e6)
		crests.Offer(values[i])
	}
	for i, crest := range crests {
		if want := slices.Max(values[:crest.Count]); crest.Value != want {
			t.Errorf("crest %d is %d, want %d", i, crest.Value, want)
		}
		values = values[crest.Count:]
	}
	if len(values) > 0 {
		t.Errorf("%d values have no crest", len(values))
	}
}
