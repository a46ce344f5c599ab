package store

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// Kind is how a field's bytes are read.
type Kind uint8

// The kinds of field.
const (
	Int     Kind = iota // signed, of 1, 2, 4 or 8 bytes
	Uint                // unsigned
	Pointer             // unsigned, shown in hex
	Float               // of 4 or 8 bytes
	Text                // ends at a NUL or with its bytes
	Array               // numbers of Elem bytes each
)

// Place is how a field's bytes are found.
type Place uint8

const (
	// Fixed is Size bytes at Offset.
	Fixed Place = iota
	// DataLoc has a length (high 16 bits) and a position (low 16) at Offset. With Size 2 there is only the position.
	DataLoc
	// RelLoc is DataLoc with the position counted from the end of those four bytes.
	RelLoc
	// ToEnd runs from Offset to the end of the payload. As Text it loses a final newline.
	ToEnd
	// Slot is number Offset in a payload made by Slots. It holds text, whatever its Kind.
	Slot
)

// A Field says where a value lies in the payloads of one type. Every access is
// checked: a record can be shorter than its format.
type Field struct {
	Name  string
	Kind  Kind
	Place Place
	// Base is the number of bytes before the part of the payload that Offset and positions count from.
	Base, Offset, Size int
	Elem               int  // the size of an Array's elements
	Signed             bool // an Array's elements are
	BigEndian          bool
	// Hidden fields, such as common_flags, can be asked for by name but are not listed.
	Hidden bool
	// Counter marks what a perf counter gained since it was last read.
	Counter bool
	// Fleeting marks a number that stands for an object for a while only. Equal values mean one object, but it may have many.
	Fleeting bool
	// Label, if set, names a number ("D", "TIMER", a symbol), or returns "".
	// It is called from many goroutines at once, and often.
	Label func(int64) string
}

// Bytes returns the field's part of a payload, or false if it is not there.
func (f *Field) Bytes(payload []byte) ([]byte, bool) {
	if f.Place == Slot {
		return slot(payload, f.Offset)
	}
	from := f.Base + f.Offset
	if from < 0 || from > len(payload) {
		return nil, false
	}
	if f.Place == ToEnd {
		return payload[from:], true
	}
	if f.Size < 0 || f.Size > len(payload)-from {
		return nil, false
	}
	own := payload[from : from+f.Size]
	if f.Place == Fixed {
		return own, true
	}
	loc := uint32(f.unsigned(own))
	start, size := f.Base+int(loc&0xffff), int(loc>>16)
	if f.Place == RelLoc {
		start += f.Offset + f.Size
	}
	if f.Size == 2 {
		size = len(payload) - start
	}
	if size < 0 || start+size > len(payload) {
		return nil, false
	}
	return payload[start : start+size], true
}

// Int returns a numeric field's value: the bits of a Uint or Pointer, the whole part of a Float.
func (f *Field) Int(payload []byte) (int64, bool) {
	if at := f.Base + f.Offset; f.Place == Fixed && f.Kind == Int && !f.BigEndian && at >= 0 && at <= len(payload)-f.Size {
		switch f.Size {
		case 4:
			return int64(int32(binary.LittleEndian.Uint32(payload[at:]))), true
		case 8:
			return int64(binary.LittleEndian.Uint64(payload[at:])), true
		}
	}
	if f.Kind == Float {
		v, ok := f.Float(payload)
		return int64(v), ok && math.Abs(v) < math.MaxInt64
	}
	b, ok := f.Bytes(payload)
	switch {
	case !ok || f.Kind == Array:
		return 0, false
	case f.Place == Slot:
		return ParseInt(view(b), f.Kind == Pointer)
	case f.Kind == Text || len(b) == 0 || len(b) > 8:
		return 0, false
	}
	return f.number(b, f.Kind == Int), true
}

// Float returns the value of a field of that kind.
func (f *Field) Float(payload []byte) (float64, bool) {
	b, ok := f.Bytes(payload)
	switch {
	case ok && f.Place == Slot:
		v, err := strconv.ParseFloat(view(b), 64)
		return v, err == nil
	case len(b) == 4:
		return float64(math.Float32frombits(uint32(f.unsigned(b)))), true
	case len(b) == 8:
		return math.Float64frombits(f.unsigned(b)), true
	}
	return 0, false
}

// Text returns the field's bytes as a string that shares the payload's memory.
func (f *Field) Text(payload []byte) (string, bool) {
	b, ok := f.Bytes(payload)
	if end := bytes.IndexByte(b, 0); end >= 0 {
		b = b[:end]
	}
	if f.Place == ToEnd {
		b = bytes.TrimSuffix(b, []byte("\n"))
	}
	return view(b), ok
}

// Elements appends the numbers of an Array.
func (f *Field) Elements(dst []int64, payload []byte) ([]int64, bool) {
	b, ok := f.Bytes(payload)
	size := f.elementSize()
	dst = slices.Grow(dst, len(b)/size)
	for ; len(b) >= size; b = b[size:] {
		dst = append(dst, f.number(b[:size], f.Signed))
	}
	return dst, ok
}

// Element returns one number of an Array. A Slot has its list as the kernel prints one: in braces, or else in bare hex.
func (f *Field) Element(payload []byte, index int) (int64, bool) {
	b, _ := f.Bytes(payload)
	if f.Place == Slot {
		list, braced := strings.CutPrefix(view(b), "{")
		if strings.HasPrefix(list, "ARRAY[") {
			return 0, false
		}
		for range index {
			_, list, _ = strings.Cut(list, ",")
		}
		element, _, _ := strings.Cut(list, ",")
		return ParseInt(strings.Trim(element, " }"), !braced)
	}
	size := f.elementSize()
	if f.Kind != Array || (index+1)*size > len(b) {
		return 0, false
	}
	return f.number(b[index*size:][:size], f.Signed), true
}

func (f *Field) elementSize() int {
	if f.Elem < 1 || f.Elem > 8 {
		return 1
	}
	return f.Elem
}

func (f *Field) number(b []byte, signed bool) int64 {
	v := int64(f.unsigned(b))
	if spare := 64 - 8*len(b); signed {
		return v << spare >> spare
	}
	return v
}

func (f *Field) unsigned(b []byte) (v uint64) {
	switch {
	case f.BigEndian:
		for _, c := range b {
			v = v<<8 | uint64(c)
		}
	case len(b) == 8:
		v = binary.LittleEndian.Uint64(b)
	default:
		for i := len(b) - 1; i >= 0; i-- {
			v = v<<8 | uint64(b[i])
		}
	}
	return v
}

// view is safe because stored payloads never change.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
