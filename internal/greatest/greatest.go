// Package greatest keeps the few greatest of many values, which is all that a high percentile depends on.
package greatest

import "slices"

// Values holds at least the greatest hundredth of those that it was offered.
type Values struct {
	wanted int
	values []int64
	// floor is the least that is kept, once there are as many as wanted.
	floor    int64
	hasFloor bool
}

// Hundredth returns room for the greatest hundredth of at most so many values.
func Hundredth(most int) *Values { return &Values{wanted: most/100 + 1} }

// Offer keeps a value if it may be among the greatest.
func (g *Values) Offer(value int64) {
	if !g.hasFloor || value > g.floor {
		g.keep(value)
	}
}

func (g *Values) keep(value int64) {
	if g.values == nil {
		g.values = make([]int64, 0, 2*g.wanted)
	}
	g.values = append(g.values, value)
	if len(g.values) == 2*g.wanted {
		slices.Sort(g.values)
		g.values = append(g.values[:0], g.values[g.wanted:]...)
		g.floor, g.hasFloor = g.values[0], true
	}
}

// P99 returns the ⌈0.99·count⌉-th smallest of the values offered, which were count and at least one.
func (g *Values) P99(count int) int64 {
	sorted := slices.Sorted(slices.Values(g.values))
	return sorted[len(sorted)-1-count/100]
}
