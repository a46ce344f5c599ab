package teval

import (
	"cmp"
	"slices"
)

// An Order is one level of a sort. Like [cmp.Compare], it returns a negative
// number if a comes first, a positive one if b does, and zero for a tie.
type Order[K comparable, V any] func(a, b *Row[K, V]) int

// By orders rows by a figure taken from each, smallest first.
func By[K comparable, V any, T cmp.Ordered](figure func(*Row[K, V]) T) Order[K, V] {
	return func(a, b *Row[K, V]) int { return cmp.Compare(figure(a), figure(b)) }
}

// Reversed returns the opposite order.
func (o Order[K, V]) Reversed() Order[K, V] {
	return func(a, b *Row[K, V]) int { return o(b, a) }
}

// sortRows returns the rows in a stable order. Sorting their positions takes
// fewer comparisons than slices.SortStableFunc, and comparisons are the cost.
func sortRows[K comparable, V any](rows []*Row[K, V], levels []Order[K, V]) []*Row[K, V] {
	positions := make([]int, len(rows))
	for i := range positions {
		positions[i] = i
	}
	slices.SortFunc(positions, func(a, b int) int {
		for _, level := range levels {
			if order := level(rows[a], rows[b]); order != 0 {
				return order
			}
		}
		return cmp.Compare(a, b)
	})
	sorted := make([]*Row[K, V], len(rows))
	for i, position := range positions {
		sorted[i] = rows[position]
	}
	return sorted
}
