// Package chunked has a list that grows without copying, so that its peak memory is what it holds.
package chunked

import "iter"

const (
	blockBits = 9
	blockSize = 1 << blockBits
	// firstSize spares the many short lists of a trace their first few copies.
	firstSize = 8
)

// A List is like a slice that is only appended to. Its zero value is empty.
type List[T any] struct {
	// tail is the last block. Only the first block grows by copying.
	tail []T
	full []*[blockSize]T
}

// Len is the number of elements.
func (l *List[T]) Len() int { return len(l.full)<<blockBits + len(l.tail) }

// At points to an element, until the next Append.
func (l *List[T]) At(i int) *T {
	if block := i >> blockBits; block < len(l.full) {
		return &l.full[block][i&(blockSize-1)]
	}
	return &l.tail[i&(blockSize-1)]
}

// Last points to the last element, or is nil.
func (l *List[T]) Last() *T {
	if len(l.tail) == 0 {
		return nil
	}
	return &l.tail[len(l.tail)-1]
}

// Blocks yields the elements a slice at a time, each with the index of its first.
func (l *List[T]) Blocks() iter.Seq2[int, []T] {
	return func(yield func(int, []T) bool) {
		for i, block := range l.full {
			if !yield(i<<blockBits, block[:]) {
				return
			}
		}
		yield(len(l.full)<<blockBits, l.tail)
	}
}

// Append adds an element.
func (l *List[T]) Append(element T) {
	if len(l.tail) == cap(l.tail) {
		l.grow()
	}
	l.tail = append(l.tail, element)
}

func (l *List[T]) grow() {
	block := make([]T, 0, min(max(firstSize, 2*len(l.tail)), blockSize))
	if len(l.tail) == blockSize {
		l.full = append(l.full, (*[blockSize]T)(l.tail))
		l.tail = nil
	}
	l.tail = append(block, l.tail...)
}
