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

// lookAhead is how many elements a slab gives out between two requests to map its next pages.
const lookAhead = mostPerSlab / 16

type slab[T any] struct {
	room       []T
	next       []T // made shortly before the room runs out
	sinceFault int // elements taken since it last looked ahead
	size       int // of the latest; they double, so that a small trace takes little
}

func (s *slab[T]) take(count int) []T {
	if len(s.room) < count {
		s.makeNext()
		s.room, s.next = s.next, nil
	}
	s.sinceFault += count
	if s.sinceFault >= lookAhead {
		s.sinceFault = 0
		s.faultInAhead()
	}
	block := s.room[:0:count]
	s.room = s.room[count:]
	return block
}

func (s *slab[T]) makeNext() {
	if s.next == nil {
		s.size = min(max(2*s.size, blockSize), mostPerSlab)
		s.next = memory.MakeHuge[T](s.size)
	}
}

// faultInAhead spares the scan a page fault, during which all its cores would wait at the end of their stride.
func (s *slab[T]) faultInAhead() {
	const reach = 2 * lookAhead
	memory.FaultIn(s.room[:min(reach, len(s.room))])
	if len(s.room) < reach {
		s.makeNext()
		memory.FaultIn(s.next[:min(reach-len(s.room), len(s.next))])
	}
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
