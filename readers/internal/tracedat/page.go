package tracedat

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// A record's first word has a kind of five bits and a time delta of 27.
// Kinds from 1 to 28 are events of that many words.
const (
	kindLongEvent  = 0
	kindPadding    = 29
	kindTimeExtend = 30
	kindTimeStamp  = 31

	deltaBits = 27
	stampBits = 59
)

// A page's commit word is the length of its data, and two flags.
const (
	commitLength    = 1<<27 - 1
	commitLostCount = 1 << 30
	commitLost      = 1 << 31
)

var (
	errPageLength = errors.New("its length is beyond the page")
	errPageTime   = errors.New("its time is far from its neighbours'")
	errRecord     = errors.New("a record runs past its end")
)

// layout is how the recorded kernel wrote its pages.
type layout struct {
	bigEndian bool
	longSize  int
}

func (l layout) u32(b []byte) uint32 {
	word := binary.LittleEndian.Uint32(b)
	if l.bigEndian {
		return bits.ReverseBytes32(word)
	}
	return word
}

func (l layout) u64(b []byte) uint64 {
	word := binary.LittleEndian.Uint64(b)
	if l.bigEndian {
		return bits.ReverseBytes64(word)
	}
	return word
}

func (l layout) long(b []byte) uint64 {
	if l.longSize == 4 {
		return uint64(l.u32(b))
	}
	return l.u64(b)
}

func (l layout) headerSize() int { return 8 + l.longSize }

// A loss is events that are missing at one place, or at several.
type loss struct {
	happened  bool
	uncounted bool // there are more than lost says
	lost      int64
}

var unknownLoss = loss{happened: true, uncounted: true}

func (l *loss) add(other loss) {
	*l = loss{l.happened || other.happened, l.uncounted || other.uncounted, l.lost + other.lost}
}

// A page is a cursor over the records of one ring-buffer page.
type page struct {
	layout
	time   uint64 // of the latest record
	rest   []byte
	before loss
	err    error // why the records ended early
}

// openPage reads the header of a page of the given size, of which the file may hold only the start.
func (l layout) openPage(b []byte, size int) page {
	p := page{layout: l}
	if len(b) < l.headerSize() {
		return p
	}
	commit, data := l.long(b[8:]), b[l.headerSize():]
	length := int(commit & commitLength)
	if length > size-l.headerSize() {
		p.err = errPageLength
		return p
	}
	p.time, p.rest = l.u64(b), data[:min(length, len(data))]
	if commit&commitLost != 0 {
		p.before = unknownLoss
		if commit&commitLostCount != 0 && length+l.longSize <= len(data) {
			const implausible = 1 << 40
			if n := l.long(data[length:]); n > 0 && n < implausible {
				p.before = loss{happened: true, lost: int64(n)}
			}
		}
	}
	return p
}

// next returns the payload of the next event, of at least four bytes, or nil after the last.
func (p *page) next() []byte {
	for len(p.rest) >= 8 {
		rest := p.rest
		word := p.u32(rest)
		kind, delta := word&31, uint64(word>>5)
		if p.bigEndian {
			kind, delta = word>>deltaBits, uint64(word&(1<<deltaBits-1))
		}
		if kind != kindLongEvent && kind < kindPadding {
			end := 4 + 4*int(kind)
			if end > len(rest) {
				break
			}
			p.time, p.rest = p.time+delta, rest[end:]
			return rest[4:end]
		}
		second := uint64(p.u32(rest[4:]))
		switch kind {
		case kindLongEvent:
			end := 4 + (second+3)&^3
			if second < 8 || end > uint64(len(rest)) {
				return p.abandon()
			}
			p.time, p.rest = p.time+delta, rest[end:]
			return rest[8:end]
		case kindPadding:
			if delta == 0 {
				p.rest = nil
				return nil
			}
			p.time, p.rest = p.time+delta, rest[min(4+second, uint64(len(rest))):]
		case kindTimeExtend:
			p.time, p.rest = p.time+second<<deltaBits+delta, rest[8:]
		case kindTimeStamp:
			p.time, p.rest = absoluteTime(second<<deltaBits+delta, p.time), rest[8:]
		}
	}
	return p.abandon()
}

// abandon ends the page. Some Android kernels count a tail of zeros as data, and a last word can only be padding.
func (p *page) abandon() []byte {
	for _, b := range p.rest {
		if b != 0 && len(p.rest) > 4 {
			p.err = errRecord
		}
	}
	p.rest = nil
	return nil
}

// absoluteTime gives a stamp the top bits that it has no room for.
func absoluteTime(stamp, latest uint64) uint64 {
	top := latest >> stampBits << stampBits
	if stamp |= top; top != 0 && stamp < latest {
		stamp += 1 << stampBits
	}
	return stamp
}
