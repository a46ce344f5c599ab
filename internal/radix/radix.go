// Package radix sorts long lists by a number. With a sort that compares, ordering 0.8 million instances takes 25% longer.
package radix

import (
	"cmp"
	"slices"
)

// An Entry is a value and what it sorts by.
type Entry[T any] struct {
	Key   uint64
	Value T
}

const (
	digitBits = 11
	digitMask = 1<<digitBits - 1
	// longList is the length from which counting digits beats comparing.
	longList = 512
)

// Sort is stable, and skips the digits that do not vary. It overwrites spare, which must be no shorter than entries.
func Sort[T any](entries, spare []Entry[T]) {
	if len(entries) < longList {
		slices.SortStableFunc(entries, func(x, y Entry[T]) int { return cmp.Compare(x.Key, y.Key) })
		return
	}
	var varies uint64
	for i := range entries {
		varies |= entries[i].Key ^ entries[0].Key
	}
	from, to := entries, spare[:len(entries)]
	for shift := uint(0); shift < 64; shift += digitBits {
		if varies>>shift&digitMask != 0 {
			sortByDigit(to, from, shift)
			from, to = to, from
		}
	}
	copy(entries, from)
}

func sortByDigit[T any](to, from []Entry[T], shift uint) {
	var next [digitMask + 1]uint32
	for i := range from {
		next[from[i].Key>>shift&digitMask]++
	}
	var sum uint32
	for digit, count := range &next {
		next[digit] = sum
		sum += count
	}
	for i := range from {
		digit := from[i].Key >> shift & digitMask
		to[next[digit]] = from[i]
		next[digit]++
	}
}
