package unwind

import "encoding/binary"

// A cursor reads little-endian values one after another. Past the end it gives zeros and sets bad.
type cursor struct {
	data []byte
	at   int
	bad  bool
}

func (c *cursor) more() bool { return c.at < len(c.data) && !c.bad }

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.data)-c.at) {
		c.at, c.bad = len(c.data), true
		return nil
	}
	c.at += int(n)
	return c.data[c.at-int(n) : c.at]
}

// unsigned reads a number of up to eight bytes.
func (c *cursor) unsigned(size uint64) uint64 {
	var word [8]byte
	copy(word[:], c.take(size))
	return binary.LittleEndian.Uint64(word[:])
}

func (c *cursor) signed(size uint64) uint64 {
	spare := 64 - 8*size
	return uint64(int64(c.unsigned(size)<<spare) >> spare)
}

func (c *cursor) u8() byte { return byte(c.unsigned(1)) }

// leb reads a LEB128 number, and says how many bits it had.
func (c *cursor) leb() (value uint64, width int) {
	for {
		b := c.u8()
		value |= uint64(b&0x7f) << width
		width += 7
		if b < 0x80 {
			return value, width
		}
	}
}

func (c *cursor) uleb() uint64 {
	value, _ := c.leb()
	return value
}

// sleb returns two's complement, like signed: sums of addresses wrap.
func (c *cursor) sleb() uint64 {
	value, width := c.leb()
	spare := max(64-width, 0)
	return uint64(int64(value<<spare) >> spare)
}

func (c *cursor) block() []byte { return c.take(c.uleb()) }

// The DW_EH_PE encodings of a pointer: a form in the low half, and what it counts from in the high one.
const (
	formMask   = 0x0f
	pcRelative = 0x10
)

// number reads a value in one of the forms.
func (c *cursor) number(encoding byte) uint64 {
	switch form := encoding & formMask; form {
	case 0, 8:
		return c.unsigned(wordSize)
	case 1:
		return c.uleb()
	case 2, 3, 4:
		return c.unsigned(1 << (form - 1))
	case 9:
		return c.sleb()
	case 10, 11, 12:
		return c.signed(1 << (form - 9))
	}
	c.bad = true
	return 0
}

// pointer reads an address. The cursor's data is loaded at base.
func (c *cursor) pointer(encoding byte, base uint64) uint64 {
	here := base + uint64(c.at)
	switch encoding &^ formMask {
	case 0:
		return c.number(encoding)
	case pcRelative:
		return here + c.number(encoding)
	}
	c.bad = true
	return 0
}
