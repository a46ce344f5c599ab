package store

import (
	"unsafe"

	"tracetui/internal/memory"
)

// Batches double up to this many bytes, so that small traces stay small and large ones get huge pages.
const maxBatch = 6 << 20

// A pool hands out pages or slabs, used ones first.
type pool[T any] struct {
	free  []*T
	fresh []T
	made  int
}

func (p *pool[T]) get() *T {
	if n := len(p.free); n > 0 {
		item := p.free[n-1]
		p.free = p.free[:n-1]
		return item
	}
	if len(p.fresh) == 0 {
		p.fresh = make([]T, min(max(p.made, 1), maxBatch/int(unsafe.Sizeof(p.fresh[0]))))
		p.made += len(p.fresh)
		memory.PreferHugePages(p.fresh)
	}
	item := &p.fresh[0]
	p.fresh = p.fresh[1:]
	return item
}

func (p *pool[T]) put(item *T) { p.free = append(p.free, item) }
