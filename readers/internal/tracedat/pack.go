package tracedat

// Pages are taken apart and packed again on their way into a file. That cuts a window at
// the very event, lets markers from another buffer in, and fills the pages that were read half empty.

import (
	"encoding/binary"
	"slices"

	"tracetui/readers/internal/tracefmt"
)

// A Record is one event. Its time is as the kernel wrote it, and its payload is valid only while it is being added.
type Record struct {
	Time    uint64
	Payload []byte
	before  loss
}

// FollowsLoss reports whether the record carries the news that events were lost before it.
func (r Record) FollowsLoss() bool { return r.before.happened }

// An Unpacker takes the records out of one CPU's pages.
type Unpacker struct {
	layout
	pageSize int
	add      func(Record)
	pending  loss
}

// NewUnpacker returns one that hands each record to add.
func NewUnpacker(k *tracefmt.Kernel, pageSize int, add func(Record)) *Unpacker {
	return &Unpacker{layout: layoutOf(k), pageSize: pageSize, add: add}
}

// Unpack takes the next pages.
func (u *Unpacker) Unpack(pages []byte) {
	for b := range slices.Chunk(pages, u.pageSize) {
		p := u.openPage(b, u.pageSize)
		u.pending.add(p.before)
		for payload := p.next(); payload != nil; payload = p.next() {
			u.add(Record{p.time, payload, u.pending})
			u.pending = loss{}
		}
		if p.err != nil {
			u.pending.add(unknownLoss)
		}
	}
}

// A Packer puts one CPU's records into pages, and hands on each page as it fills.
type Packer struct {
	layout
	order  binary.ByteOrder
	page   []byte
	used   int // 0 if no page is open
	latest uint64
	before loss // of the open page
	emit   func(page []byte)
}

// NewPacker returns one that must be flushed after its last record.
func NewPacker(k *tracefmt.Kernel, pageSize int, emit func(page []byte)) *Packer {
	return &Packer{layout: layoutOf(k), order: k.Order(), page: make([]byte, pageSize), emit: emit}
}

// Add starts a new page after a loss, and for a time that a delta cannot hold.
func (p *Packer) Add(r Record) {
	const longestShort = 4 * (kindPadding - 1)
	kind, size := uint32(len(r.Payload)/4), 4+len(r.Payload)
	if len(r.Payload) > longestShort {
		kind, size = kindLongEvent, size+4
	}
	room := len(p.page) - p.used
	if p.before.happened {
		room -= p.longSize
	}
	if size > room || r.before.happened || r.Time-p.latest >= 1<<deltaBits {
		p.Flush()
	}
	if p.used == 0 {
		p.order.PutUint64(p.page, r.Time)
		p.used, p.latest, p.before = p.headerSize(), r.Time, r.before
	}
	delta, at := uint32(r.Time-p.latest), p.page[p.used:p.used+size]
	if p.bigEndian {
		p.order.PutUint32(at, kind<<deltaBits|delta)
	} else {
		p.order.PutUint32(at, delta<<(32-deltaBits)|kind)
	}
	if kind == kindLongEvent {
		p.order.PutUint32(at[4:], uint32(size-4))
	}
	copy(at[size-len(r.Payload):], r.Payload)
	p.used, p.latest = p.used+size, r.Time
}

// Flush hands on the open page.
func (p *Packer) Flush() {
	if p.used == 0 {
		return
	}
	commit, rest := uint64(p.used-p.headerSize()), p.page[p.used:]
	clear(rest)
	if p.before.happened {
		commit |= commitLost
		if !p.before.uncounted && len(rest) >= p.longSize {
			commit |= commitLostCount
			p.putLong(rest, uint64(p.before.lost))
		}
	}
	p.putLong(p.page[8:], commit)
	p.emit(p.page)
	p.used = 0
}

func (p *Packer) putLong(b []byte, n uint64) {
	if p.longSize == 4 {
		p.order.PutUint32(b, uint32(n))
	} else {
		p.order.PutUint64(b, n)
	}
}
