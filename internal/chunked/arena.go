package chunked

import (
	"iter"
	"math/bits"

	"tracetui/internal/memory"
	"tracetui/internal/prefetch"
)

// mostPerSlab is large enough for huge pages, and small enough that the last slab wastes little.
const mostPerSlab = 1 << 20

// An Arena gives room to many lists that grow side by side, such as one for each of 100,000 threads.
// It reuses the blocks that they outgrow, and keeps them in huge pages. Its zero value is ready.
type Arena[T any] struct {
	slab     slab[T]
	outgrown [blockBits][][]T // by the logarithm of their size
}

type slab[T any] struct {
	room []T
	size int // of the latest; they double, so that a small trace takes little
}

func (s *slab[T]) take(count int) []T {
	if len(s.room) < count {
		s.size = min(max(2*s.size, blockSize), mostPerSlab)
		s.room = memory.MakeHuge[T](s.size)
	}
	block := s.room[:0:count]
	s.room = s.room[count:]
	return block
}

// Append is List.Append for a list that only this Arena appends to.
func (a *Arena[T]) Append(l *List[T], element T) {
	if len(l.tail) == cap(l.tail) {
		a.grow(l)
	}
	l.tail = append(l.tail, element)
}

func (a *Arena[T]) grow(l *List[T]) {
	old := l.tail
	l.moveTo(a.take(l.nextSize()))
	if size := cap(old); size > 0 && size < blockSize {
		spare := &a.outgrown[bits.TrailingZeros(uint(size))]
		*spare = append(*spare, old[:0])
	}
}

func (a *Arena[T]) take(size int) []T {
	if size == blockSize {
		return a.slab.take(size)
	}
	spare := &a.outgrown[bits.TrailingZeros(uint(size))]
	if len(*spare) == 0 {
		return a.slab.take(size)
	}
	block := (*spare)[len(*spare)-1]
	*spare = (*spare)[:len(*spare)-1]
	return block
}

// InTurn yields the lists of a range of owners. An Arena has scattered them, so it asks for each a little ahead.
func InTurn[Owner ~int32, T any](from, to Owner, list func(Owner) *List[T]) iter.Seq2[Owner, *List[T]] {
	// The processor follows a longer list by itself.
	const lead, mostBytes = 4, 1024
	return func(yield func(Owner, *List[T]) bool) {
		unfetched := from
		for owner := from; owner < to; owner++ {
			for ; unfetched < to && unfetched-owner <= lead; unfetched++ {
				prefetch.Slice(list(unfetched).tail, mostBytes)
			}
			if !yield(owner, list(owner)) {
				return
			}
		}
	}
}
