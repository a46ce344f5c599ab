package chunked

import (
	"math/bits"

	"tracetui/internal/memory"
)

// mostPerSlab is large enough for huge pages, and small enough that the last slab wastes little.
const mostPerSlab = 1 << 19

// An Arena gives room to many lists that grow side by side, such as one for each of 100,000 threads.
// It reuses the blocks that they outgrow, and keeps them in huge pages. Its zero value is ready.
type Arena[T any] struct {
	// Short blocks have slabs of their own, which Pack sets free.
	short, whole slab[T]
	outgrown     [blockBits][][]T // by the logarithm of their size
}

type slab[T any] struct {
	room []T
	size int // of the latest; they double, so that a small trace takes little
}

func (s *slab[T]) take(count int) []T {
	if len(s.room) < count {
		s.size = min(max(2*s.size, blockSize), mostPerSlab)
		s.room = make([]T, s.size)
		memory.PreferHugePages(s.room)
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
		return a.whole.take(size)
	}
	spare := &a.outgrown[bits.TrailingZeros(uint(size))]
	if len(*spare) == 0 {
		return a.short.take(size)
	}
	block := (*spare)[len(*spare)-1]
	*spare = (*spare)[:len(*spare)-1]
	return block
}

// Pack lays short lists end to end, so that going through them in turn reads memory in order. They must not grow afterwards.
func Pack[T any](count int, list func(i int) *List[T]) {
	total := 0
	for i := range count {
		if l := list(i); cap(l.tail) < blockSize {
			total += len(l.tail)
		}
	}
	packed := make([]T, 0, total)
	memory.PreferHugePages(packed)
	for i := range count {
		if l := list(i); cap(l.tail) < blockSize {
			from := len(packed)
			packed = append(packed, l.tail...)
			l.tail = packed[from:len(packed):len(packed)]
		}
	}
}
