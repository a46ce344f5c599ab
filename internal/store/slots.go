package store

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// Slots makes payloads for formats whose fields are text and are only known
// once met: a count, a table of {position, length}, then the text. All three
// numbers are 16 bits, and position 0 marks a field that this event lacks.
type Slots struct {
	text    []byte
	spans   []span
	payload []byte
}

type span struct {
	from, to int
	set      bool
}

// Reset starts a payload whose text begins with body.
func (s *Slots) Reset(body []byte) {
	s.text, s.spans = append(s.text[:0], body...), s.spans[:0]
}

// Mark makes body[from:to] the value of a slot.
func (s *Slots) Mark(slot, from, to int) {
	for len(s.spans) <= slot {
		s.spans = append(s.spans, span{})
	}
	s.spans[slot] = span{from, to, true}
}

// Set gives a slot a value that is not part of the body.
func (s *Slots) Set(slot int, value []byte) {
	s.text = append(s.text, value...)
	s.Mark(slot, len(s.text)-len(value), len(s.text))
}

// Write adds to the text, and to no slot.
func (s *Slots) Write(text string) { s.text = append(s.text, text...) }

// Len is the length of the text so far.
func (s *Slots) Len() int { return len(s.text) }

// Payload returns the bytes for Writer.Add. They are valid until the next call.
func (s *Slots) Payload() []byte {
	table := 2 + 4*len(s.spans)
	p := binary.LittleEndian.AppendUint16(s.payload[:0], uint16(len(s.spans)))
	for _, v := range s.spans {
		from, to := table+v.from, min(table+v.to, MaxPayload)
		if !v.set || from > to {
			from, to = 0, 0
		}
		p = binary.LittleEndian.AppendUint32(p, uint32(from)|uint32(to-from)<<16)
	}
	s.payload = append(p, s.text...)
	return s.payload
}

func slot(payload []byte, n int) ([]byte, bool) {
	if len(payload) < 6+4*n || n >= int(binary.LittleEndian.Uint16(payload)) {
		return nil, false
	}
	loc := binary.LittleEndian.Uint32(payload[2+4*n:])
	from, to := int(loc&0xffff), int(loc&0xffff+loc>>16)
	if from == 0 || to > len(payload) {
		return nil, false
	}
	return payload[from:to], true
}

// ParseInt reads a number as kernels print them: decimal, even with leading
// zeros, or hex after 0x or when hex is set. It gives the bits of an unsigned
// value, and unlike strconv does not allocate for the many texts that are no number.
func ParseInt(s string, hex bool) (int64, bool) {
	s, negative := strings.CutPrefix(s, "-")
	s, prefixed := strings.CutPrefix(s, "0x")
	base := uint64(10)
	if hex || prefixed {
		base = 16
	}
	var v uint64
	for i := range len(s) {
		digit := uint64(s[i] - '0')
		if letter := s[i] | 0x20; letter >= 'a' && letter <= 'f' {
			digit = uint64(letter-'a') + 10
		} else if digit > 9 {
			return 0, false
		}
		high, low := bits.Mul64(v, base)
		if v = low + digit; digit >= base || high != 0 || v < low {
			return 0, false
		}
	}
	if negative {
		return -int64(v), s != "" && v <= 1<<63
	}
	return int64(v), s != ""
}
