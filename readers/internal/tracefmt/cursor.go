package tracefmt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"tracetui/internal/memory"
	"tracetui/internal/units"
)

const (
	// MaxBlock is the most bytes of one piece of metadata. The largest, kallsyms, has some 20 MB.
	MaxBlock = 256 << 20
	// maxName bounds the strings that end at a NUL.
	maxName   = 4 << 10
	readAhead = 64 << 10
)

// ErrCut is wrapped by the error for data that ends too soon.
var ErrCut = errors.New("cut short")

// A Cursor reads unaligned values one after another. After its first failure
// it returns zeros, so callers check Err once for a group of reads.
type Cursor struct {
	Order binary.ByteOrder

	source   io.ReaderAt
	at, size int64
	ahead    []byte // the bytes from at onwards that are already read
	err      error
}

// NewCursor returns a Cursor at the start of size bytes.
func NewCursor(source io.ReaderAt, size int64, order binary.ByteOrder) *Cursor {
	return &Cursor{Order: order, source: source, size: size}
}

// CursorOver returns a Cursor on data that is in memory.
func CursorOver(data []byte, order binary.ByteOrder) *Cursor {
	return &Cursor{Order: order, source: bytes.NewReader(data), size: int64(len(data)), ahead: data}
}

// At returns a fresh Cursor at another offset of the same data.
func (c *Cursor) At(offset uint64) *Cursor {
	moved := NewCursor(c.source, c.size, c.Order)
	if moved.at = int64(min(offset, uint64(c.size))); offset > uint64(c.size) {
		moved.cut(c.size)
	}
	return moved
}

// Err returns the first failure.
func (c *Cursor) Err() error { return c.err }

// Offset is where the next read starts.
func (c *Cursor) Offset() int64 { return c.at }

// Left is the number of bytes after Offset.
func (c *Cursor) Left() int64 { return c.size - c.at }

func (c *Cursor) cut(end int64) { c.fail(fmt.Errorf("%w at byte %s", ErrCut, units.Count(end))) }

func (c *Cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// peek returns the next n bytes or more, and fewer only where the data ends.
func (c *Cursor) peek(n int) []byte {
	if int64(len(c.ahead)) < min(int64(n), c.Left()) {
		buffer := memory.Make[byte](int(min(int64(max(n, readAhead)), c.Left())))
		got, err := c.source.ReadAt(buffer, c.at)
		if c.ahead = buffer[:got]; got < n && err != nil && err != io.EOF {
			c.fail(err)
		}
	}
	return c.ahead
}

// Bytes returns the next n bytes, which stay valid.
func (c *Cursor) Bytes(n uint64) []byte {
	switch {
	case n > uint64(c.Left()):
		c.cut(c.size)
	case n > MaxBlock:
		c.fail(fmt.Errorf("a block of %s at byte %s is beyond the limit of %s", units.Bytes(int64(n)), units.Count(c.at), units.Bytes(MaxBlock)))
	case c.err == nil && len(c.peek(int(n))) < int(n):
		c.cut(c.at + int64(len(c.ahead)))
	}
	if c.err != nil {
		return nil
	}
	taken := c.ahead[:n:n]
	c.ahead, c.at = c.ahead[n:], c.at+int64(n)
	return taken
}

func (c *Cursor) number(size uint64) []byte {
	if b := c.Bytes(size); c.err == nil {
		return b
	}
	return make([]byte, size)
}

// U8 reads a byte.
func (c *Cursor) U8() uint8 { return c.number(1)[0] }

// U16 reads two bytes.
func (c *Cursor) U16() uint16 { return c.Order.Uint16(c.number(2)) }

// U32 reads four bytes.
func (c *Cursor) U32() uint32 { return c.Order.Uint32(c.number(4)) }

// U64 reads eight bytes.
func (c *Cursor) U64() uint64 { return c.Order.Uint64(c.number(8)) }

// Blob32 reads a 32-bit size and that many bytes.
func (c *Cursor) Blob32() []byte { return c.Bytes(uint64(c.U32())) }

// Blob64 reads a 64-bit size and that many bytes.
func (c *Cursor) Blob64() []byte { return c.Bytes(c.U64()) }

// Name reads a string that ends at a NUL.
func (c *Cursor) Name() string {
	ahead := c.peek(maxName)
	end := bytes.IndexByte(ahead[:min(len(ahead), maxName)], 0)
	switch {
	case end < 0 && len(ahead) < maxName:
		c.cut(c.at + int64(len(ahead)))
	case end < 0:
		c.fail(fmt.Errorf("the name at byte %s has no end", units.Count(c.at)))
	}
	return string(bytes.TrimSuffix(c.Bytes(uint64(end+1)), []byte{0}))
}
