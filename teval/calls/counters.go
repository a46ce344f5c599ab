package calls

import (
	"context"
	"math"
	"slices"

	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

// A Counter is the values that a program gave one name.
type Counter struct {
	Name   string
	Rows   []int32 // of the markers, in order
	Values []int64 // rounded to whole numbers
	// Exact is nil unless some value has decimals.
	Exact []float64
}

// Numbers returns the values as cells hold them: with decimals if there are any, and they fit.
func (c Counter) Numbers() (sheet.Unit, []int64) {
	var sizes sheet.Range
	for _, v := range c.Exact {
		sizes.Add(v)
	}
	unit := sizes.Unit(sheet.Decimal)
	if c.Exact == nil || slices.ContainsFunc(c.Exact, func(v float64) bool { return !unit.Cell(v, true).Valid }) {
		return sheet.Count, c.Values
	}
	numbers := make([]int64, len(c.Exact))
	for i, v := range c.Exact {
		numbers[i] = unit.Cell(v, true).Number
	}
	return unit, numbers
}

// A counterReader collects the values that programs gave their counters.
type counterReader struct {
	*annotations
	counters []Counter
	byName   map[string]int
}

func (c *Calls) startCounters() (*[]Counter, scan.Consumer) {
	r := &counterReader{annotations: c.annotations(store.Counter), byName: map[string]int{}}
	return &r.counters, scan.Consumer{Types: r.types, Step: r.step, Finish: r.finish}
}

func (r *counterReader) step(e model.Event) {
	a := r.of(e)
	if a.role != store.Counter {
		return
	}
	if _, seen := r.byName[a.name]; !seen {
		r.byName[a.name] = len(r.counters)
		r.counters = append(r.counters, Counter{Name: a.name})
	}
	c := &r.counters[r.byName[a.name]]
	c.Rows = append(c.Rows, int32(e.Row()))
	c.Values = append(c.Values, a.value.whole)
	c.Exact = append(c.Exact, a.value.exact)
}

func (r *counterReader) finish(context.Context) error {
	for i := range r.counters {
		if c := &r.counters[i]; !slices.ContainsFunc(c.Exact, func(v float64) bool { return v != math.Trunc(v) }) {
			c.Exact = nil
		}
	}
	return nil
}
