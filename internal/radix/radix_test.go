package radix

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortAgreesWithAStableSortThatCompares(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, length := range []int{0, 1, longList - 1, longList, 5000} {
		for _, varying := range []uint64{0, 7, 1<<63 | 1<<digitBits, 1<<64 - 1} {
			entries := make([]Entry[int], length)
			for i := range entries {
				entries[i] = Entry[int]{random.Uint64() & varying, i}
			}
			want := slices.Clone(entries)
			slices.SortStableFunc(want, func(x, y Entry[int]) int { return cmp.Compare(x.Key, y.Key) })
			Sort(entries, make([]Entry[int], length))
			if !slices.Equal(entries, want) {
				t.Errorf("%d entries whose keys vary in %#x are out of order", length, varying)
			}
		}
	}
}
