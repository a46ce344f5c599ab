// Package intern numbers distinct values from 0, in the order that it meets them.
//
// A map from values to numbers would hold each value a second time, in some
// five times the memory, and the collector would have to look through all of it.
package intern

import (
	"hash/maphash"
	"math/bits"
	"strings"

	"tracetui/internal/chunked"
	"tracetui/internal/memory"
)

var seed = maphash.MakeSeed()

// An Index finds the numbers of values that its user keeps. Its zero value is empty.
type Index struct {
	slots    []slot // the length is a power of two
	used     int
	expected uint32 // only keeps the reads of expect in the program
}

type slot struct {
	hash   uint32
	number int32 // plus 1, and 0 in a free slot
}

// Hash is the hash that an Index needs of a value.
func Hash[T comparable](value T) uint32 { return uint32(maphash.Comparable(seed, value)) }

// Find returns the number that matches. If none does, the hash is entered with the number next.
func (x *Index) Find(hash uint32, matches func(number int32) bool, next int32) int32 {
	if x.used >= len(x.slots)/4*3 {
		x.grow()
	}
	at := x.home(hash)
	for ; x.slots[at].number != 0; at = (at + 1) & (len(x.slots) - 1) {
		if s := x.slots[at]; s.hash == hash && matches(s.number-1) {
			return s.number - 1
		}
	}
	x.slots[at] = slot{hash, next + 1}
	x.used++
	return next
}

// expect reads the slot of a hash. Nothing depends on it, so the processor waits for several at once.
func (x *Index) expect(hash uint32) {
	if len(x.slots) > 0 {
		x.expected += x.slots[x.home(hash)].hash
	}
}

// home goes by the high bits, so that growing fills the new slots in order.
func (x *Index) home(hash uint32) int {
	return int(hash >> (32 - bits.TrailingZeros(uint(len(x.slots)))))
}

func (x *Index) grow() {
	const fewest = 16
	old := x.slots
	x.slots = make([]slot, max(2*len(old), fewest))
	memory.PreferHugePages(x.slots)
	for _, s := range old {
		if s.number == 0 {
			continue
		}
		at := x.home(s.hash)
		for x.slots[at].number != 0 {
			at = (at + 1) & (len(x.slots) - 1)
		}
		x.slots[at] = s
	}
}

// A Table numbers values. Its zero value is empty.
type Table[T comparable] struct {
	Values chunked.List[T]
	index  Index
}

// Number returns a value's place in Values, to which it is added if it is new.
func (t *Table[T]) Number(value T) int32 {
	next := int32(t.Values.Len())
	number := t.index.Find(Hash(value), func(n int32) bool { return *t.Values.At(int(n)) == value }, next)
	if number == next {
		t.Values.Append(value)
	}
	return number
}

// Expect makes it cheaper to ask for the Numbers of several values, if it is first called for each.
func (t *Table[T]) Expect(value T) { t.index.expect(Hash(value)) }

// Texts numbers texts, of which it packs copies into large blocks. Its zero value is empty.
type Texts struct {
	blocks []string
	last   strings.Builder // of the last block
	spans  chunked.List[span]
	index  Index
	bytes  int64
}

type span struct{ block, from, to uint32 }

// Len is the number of texts.
func (t *Texts) Len() int32 { return int32(t.spans.Len()) }

// Bytes is about what the texts take in memory.
func (t *Texts) Bytes() int64 {
	const spanBytes, slotBytes = 12, 8
	return t.bytes + int64(t.spans.Len())*spanBytes + int64(len(t.index.slots))*slotBytes
}

// At returns the text with a number.
func (t *Texts) At(number int32) string {
	s := t.spans.At(int(number))
	return t.blocks[s.block][s.from:s.to]
}

// Number returns a text's number, which is Len before the call if it is new.
func (t *Texts) Number(text []byte) int32 {
	next := t.Len()
	number := t.index.Find(uint32(maphash.Bytes(seed, text)), func(n int32) bool { return t.At(n) == string(text) }, next)
	if number == next {
		t.add(text)
	}
	return number
}

// Expect is as for a Table.
func (t *Texts) Expect(text []byte) { t.index.expect(uint32(maphash.Bytes(seed, text))) }

func (t *Texts) add(text []byte) {
	const smallestBlock, largestBlock = 1 << 10, 1 << 20
	if t.last.Len()+len(text) >= t.last.Cap() {
		size := max(min(2*t.last.Cap(), largestBlock), smallestBlock, len(text))
		t.last.Reset()
		t.last.Grow(size)
		t.blocks = append(t.blocks, "")
		t.bytes += int64(size)
	}
	block, from := len(t.blocks)-1, t.last.Len()
	t.last.Write(text)
	t.blocks[block] = t.last.String()
	t.spans.Append(span{uint32(block), uint32(from), uint32(t.last.Len())})
}

// Close frees what only Number needs, which must not be called again.
func (t *Texts) Close() { t.index = Index{} }
