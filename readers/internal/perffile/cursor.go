package perffile

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// order is the byte order of the recording machine. Unlike a binary.ByteOrder, its methods are inlined.
type order struct{ big bool }

func (o order) u16(b []byte) uint16 {
	if o.big {
		return binary.BigEndian.Uint16(b)
	}
	return binary.LittleEndian.Uint16(b)
}

func (o order) u32(b []byte) uint32 {
	if o.big {
		return binary.BigEndian.Uint32(b)
	}
	return binary.LittleEndian.Uint32(b)
}

func (o order) u64(b []byte) uint64 {
	if o.big {
		return binary.BigEndian.Uint64(b)
	}
	return binary.LittleEndian.Uint64(b)
}

// bitField extracts a C bit field, which big-endian compilers place from the top of the word.
func (o order) bitField(word uint64, at, width int) uint64 {
	if o.big {
		at = 64 - at - width
	}
	return word >> at & (1<<width - 1)
}

// flags numbers a word of one-bit C bit fields from the low end.
func (o order) flags(word uint64) uint64 {
	if o.big {
		return bits.Reverse64(word)
	}
	return word
}

// Words is a list of 64-bit numbers that is still in the file's bytes.
type Words struct {
	data  []byte
	order order
}

// Len is the number of words.
func (w Words) Len() int { return len(w.data) / 8 }

// At returns word i.
func (w Words) At(i int) uint64 { return w.order.u64(w.data[8*i:]) }

// All decodes the whole list.
func (w Words) All() []uint64 {
	all := make([]uint64, w.Len())
	for i := range all {
		all[i] = w.At(i)
	}
	return all
}

// A cursor reads values one after another. Past the end it gives zeros and sets short.
type cursor struct {
	data  []byte
	order order
	short bool
}

func (o order) cursor(data []byte) cursor { return cursor{data: data, order: o} }

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.data)) {
		c.data, c.short = nil, true
		return nil
	}
	taken := c.data[:n]
	c.data = c.data[n:]
	return taken
}

// padded is take for a number's few bytes, which must be there to be decoded.
func (c *cursor) padded(n uint64) []byte {
	if b := c.take(n); b != nil {
		return b
	}
	return zeros[:]
}

var zeros [8]byte

func (c *cursor) u16() uint16 { return c.order.u16(c.padded(2)) }
func (c *cursor) u32() uint32 { return c.order.u32(c.padded(4)) }
func (c *cursor) i32() int32  { return int32(c.u32()) }
func (c *cursor) u64() uint64 { return c.order.u64(c.padded(8)) }

// words takes n items of the given number of words each.
func (c *cursor) words(n, each uint64) Words {
	return Words{c.take(min(n, 1<<40) * each * 8), c.order}
}

// more reports whether there are bytes left.
func (c *cursor) more() bool { return len(c.data) > 0 }

// name reads text up to a NUL or the end.
func (c *cursor) name() string {
	text, rest, _ := bytes.Cut(c.data, []byte{0})
	c.data = rest
	return string(text)
}

// text reads n bytes of text padded with NULs.
func (c *cursor) text(n uint64) string {
	padded := cursor{data: c.take(n)}
	return padded.name()
}

// counted reads text that follows its own 32-bit length.
func (c *cursor) counted() string { return c.text(uint64(c.u32())) }
