package prefetch

import (
	"slices"
	"testing"
)

func TestAnyHintIsHarmless(t *testing.T) {
	values := []int{1, 2, 3}
	var b Batch
	Set[int](&b, 0, nil)
	SetWithin(&b, 1, values, len(values))
	SetWithin[int](&b, batchSize+2, nil, 1<<20)
	for _, count := range []int{0, 3, 100 * batchSize} {
		b.Fetch(count)
		b.FetchPairs(count)
	}
	Slice(values, 1<<20)
	Slice[int](nil, 1<<20)
	if !slices.Equal(values, []int{1, 2, 3}) {
		t.Errorf("the values became %v", values)
	}
}
