package main

import (
	"github.com/klauspost/compress/zstd"
)

// The ring buffer's layout on a 64-bit kernel.
const (
	pageHeaderSize = 16
	maxShortEvent  = 28 * 4
	kindBits       = 5
	maxDelta       = 1<<27 - 1
	// chunkPages is what trace-cmd compresses at once.
	chunkPages = 10
)

// A pager packs one CPU's events into ring-buffer pages, and those into compressed chunks.
type pager struct {
	encoder  *zstd.Encoder
	pageSize int

	pages  []byte // of the chunk being filled
	open   int    // where the page being filled starts; len(pages) if there is none
	latest uint64
	chunks uint32
	stored []byte
}

// add starts a new page for a time that a delta cannot hold.
func (p *pager) add(time uint64, payload []byte) {
	const longHeaderSize = 8
	if time-p.latest > maxDelta || len(p.pages)-p.open+longHeaderSize+len(payload) > p.pageSize {
		p.closePage()
	}
	if p.open == len(p.pages) {
		p.pages, p.latest = le.AppendUint64(le.AppendUint64(p.pages, time), 0), time
	}
	word := uint32(time-p.latest) << kindBits
	if len(payload) <= maxShortEvent {
		p.pages = le.AppendUint32(p.pages, word|uint32(len(payload)/4))
	} else {
		p.pages = le.AppendUint32(le.AppendUint32(p.pages, word), uint32(len(payload)+4))
	}
	p.pages, p.latest = append(p.pages, payload...), time
}

func (p *pager) closePage() {
	used := len(p.pages) - p.open
	if used == 0 {
		return
	}
	le.PutUint64(p.pages[p.open+8:], uint64(used-pageHeaderSize))
	p.pages = append(p.pages, make([]byte, p.pageSize-used)...)
	if p.open = len(p.pages); p.open == chunkPages*p.pageSize {
		p.closeChunk()
	}
}

func (p *pager) closeChunk() {
	if len(p.pages) > 0 {
		p.stored = appendCompressed(p.stored, p.encoder, p.pages)
		p.pages, p.open, p.chunks = p.pages[:0], 0, p.chunks+1
	}
}

// finish returns the CPU's part of the file.
func (p *pager) finish() []byte {
	p.closePage()
	p.closeChunk()
	return append(le.AppendUint32(nil, p.chunks), p.stored...)
}

// appendCompressed appends the stored size, the plain size and a zstd frame.
func appendCompressed(dst []byte, encoder *zstd.Encoder, plain []byte) []byte {
	frame := encoder.EncodeAll(plain, nil)
	return append(le.AppendUint32(le.AppendUint32(dst, uint32(len(frame))), uint32(len(plain))), frame...)
}
