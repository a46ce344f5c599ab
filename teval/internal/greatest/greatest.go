// Package greatest keeps the few greatest of many values, which is all that a high percentile depends on.
package greatest

import (
	"slices"

	"tracetui/teval"
)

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

// Wants reports whether a value may be among the greatest.
func (g *Values) Wants(value int64) bool { return !g.hasFloor || value > g.floor }

// Offer keeps a value if it is wanted.
func (g *Values) Offer(value int64) {
	if g.Wants(value) {
		g.keep(value)
	}
}

func (g *Values) keep(value int64) {
	if g.values == nil {
		g.values = make([]int64, 0, 2*g.wanted)
	}
	g.values = append(g.values, value)
	if len(g.values) < 2*g.wanted {
		return
	}
	g.floor, g.hasFloor = Nth(g.values, g.wanted), true
	g.values = slices.DeleteFunc(g.values, func(v int64) bool { return v <= g.floor })
	for len(g.values) < g.wanted {
		g.values = append(g.values, g.floor)
	}
}

// Join offers all that another holds.
func (g *Values) Join(other *Values) {
	for _, value := range other.values {
		g.Offer(value)
	}
}

// P99 returns the ⌈0.99·count⌉-th smallest of the values offered, which were count and at least one.
func (g *Values) P99(count int) int64 { return Nth(slices.Clone(g.values), count/100+1) }

// Nth returns the n-th greatest of some values, counting from 1. It reorders them.
func Nth(values []int64, n int) int64 {
	// Half a place below the rank keeps rounding from reaching the next one.
	return teval.Percentiles(values, 100*(float64(len(values)-n)+0.5)/float64(len(values)))[0]
}
