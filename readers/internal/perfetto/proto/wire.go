// Package proto decodes the messages of a Perfetto trace. It knows their field
// numbers, and nothing of what one packet means to the next.
package proto

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// A Message is the bytes of a protobuf message. Its getters give zero for a field that it lacks.
type Message []byte

// Fields walks a message. After Next, it is the field that was read.
type Fields struct {
	Number int
	// Value holds a varint, or the bits of a fixed-size number.
	Value uint64
	// Bytes is nil unless the field is length-delimited.
	Bytes Message

	rest    []byte
	damaged bool
}

// Fields starts a walk.
func (m Message) Fields() Fields { return Fields{rest: m} }

// Damaged reports whether Next stopped at something that is no field.
func (f *Fields) Damaged() bool { return f.damaged }

// Next reads a field, and reports false at the end.
func (f *Fields) Next() bool {
	rest := f.rest
	if len(rest) == 0 {
		return false
	}
	tag, size := uint64(rest[0]), 1
	if tag >= 0x80 {
		tag, size = protowire.ConsumeVarint(rest)
	}
	number, wireType := protowire.DecodeTag(tag)
	if size < 0 || number < protowire.MinValidNumber {
		return f.fail()
	}
	rest = rest[size:]
	f.Number, f.Value, f.Bytes = int(number), 0, nil
	switch wireType {
	case protowire.VarintType:
		f.Value, size = protowire.ConsumeVarint(rest)
	case protowire.BytesType:
		f.Bytes, size = protowire.ConsumeBytes(rest)
	case protowire.Fixed64Type:
		f.Value, size = protowire.ConsumeFixed64(rest)
	case protowire.Fixed32Type:
		var value uint32
		value, size = protowire.ConsumeFixed32(rest)
		f.Value = uint64(value)
	default:
		size = -1
	}
	if size < 0 {
		return f.fail()
	}
	f.rest = rest[size:]
	return true
}

func (f *Fields) fail() bool {
	f.rest, f.damaged = nil, true
	return false
}

func (m Message) find(number int) (field Fields, found bool) {
	for f := m.Fields(); f.Next(); {
		if f.Number == number {
			return f, true
		}
	}
	return Fields{}, false
}

// Uint returns a number.
func (m Message) Uint(number int) uint64 {
	f, _ := m.find(number)
	return f.Value
}

func (m Message) int(number int) int64     { return int64(m.Uint(number)) }
func (m Message) int32(number int) int32   { return int32(m.Uint(number)) }
func (m Message) string(number int) string { return string(m.message(number)) }

func (m Message) message(number int) Message {
	f, _ := m.find(number)
	return f.Bytes
}

func (m Message) messages(number int) iter.Seq[Message] {
	return func(yield func(Message) bool) {
		for f := m.Fields(); f.Next(); {
			if f.Number == number && f.Bytes != nil && !yield(f.Bytes) {
				return
			}
		}
	}
}

// each decodes the messages of a repeated field.
func each[T any](m Message, number int, decode func(Message) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for part := range m.messages(number) {
			if !yield(decode(part)) {
				return
			}
		}
	}
}

// numbers yields the values of a repeated field, packed or not.
func (m Message) numbers(number int) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for f := m.Fields(); f.Next(); {
			if f.Number != number {
				continue
			}
			if f.Bytes == nil && !yield(f.Value) {
				return
			}
			for packed := column(f.Bytes); len(packed) > 0; {
				if !yield(packed.next()) {
					return
				}
			}
		}
	}
}

// A column is packed varints.
type column []byte

// next gives 0 at the end, and at a varint that is too long.
func (c *column) next() uint64 {
	value, size := protowire.ConsumeVarint(*c)
	if size < 0 {
		*c = nil
		return 0
	}
	*c = (*c)[size:]
	return value
}

func (c column) count() (count int) {
	for _, b := range c {
		count += int(^b >> 7)
	}
	return count
}
