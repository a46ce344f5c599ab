package store

import (
	"unsafe"

	"tracetui/internal/memory"
)

const (
	pageBytes = int64(unsafe.Sizeof(Page{}))
	// Batches double up to this many pages, so that small traces stay small and large ones get huge pages.
	maxBatch = 256
)

// pagePool hands out pages, used ones first.
type pagePool struct {
	free  []*Page
	fresh []Page
	made  int
}

func (p *pagePool) get() *Page {
	if n := len(p.free); n > 0 {
		page := p.free[n-1]
		p.free = p.free[:n-1]
		return page
	}
	if len(p.fresh) == 0 {
		p.fresh = make([]Page, min(max(p.made, 1), maxBatch))
		p.made += len(p.fresh)
		memory.PreferHugePages(p.fresh)
	}
	page := &p.fresh[0]
	p.fresh = p.fresh[1:]
	return page
}

func (p *pagePool) put(page *Page) { p.free = append(p.free, page) }
