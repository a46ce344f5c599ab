package perfdata

import (
	"encoding/binary"
	"fmt"
	"strconv"

	"tracetui/internal/store"
)

// stackReaders returns the Stack and StackKey of a type whose payloads have a stack's id at an offset.
func (n *namer) stackReaders(at int) (func([]store.Frame, []byte) []store.Frame, func([]byte) uint64) {
	frames := func(dst []store.Frame, payload []byte) []store.Frame {
		if s, ok := n.stackAt(payload, at); ok {
			for site := range s.sites() {
				frame, _ := n.frame(site)
				dst = append(dst, frame)
			}
		}
		return dst
	}
	key := func(payload []byte) uint64 {
		if len(payload) < at+8 {
			return 0
		}
		return binary.LittleEndian.Uint64(payload[at:])
	}
	return frames, key
}

// printer words a sample as in "period=250000 ip=0x4011d6 main+0x16 (app) cycles=5120".
func (n *namer) printer(words []store.Field, stackAt int) func(dst, payload []byte) ([]byte, bool) {
	return func(dst, payload []byte) ([]byte, bool) {
		for i := range words {
			field := &words[i]
			value, ok := field.Int(payload)
			if !ok {
				return dst, false
			}
			if i > 0 {
				dst = append(dst, ' ')
			}
			dst = appendValue(append(append(dst, field.Name...), '='), field, value)
			if field.Name == "ip" && stackAt >= 0 {
				dst = n.appendSymbol(dst, payload, stackAt)
			}
		}
		return dst, true
	}
}

func appendValue(dst []byte, field *store.Field, value int64) []byte {
	if field.Label != nil && field.Label(value) != "" {
		return append(dst, field.Label(value)...)
	}
	if field.Kind == store.Pointer {
		return strconv.AppendUint(append(dst, "0x"...), uint64(value), 16)
	}
	return strconv.AppendUint(dst, uint64(value), 10)
}

func (n *namer) appendSymbol(dst, payload []byte, stackAt int) []byte {
	s, ok := n.stackAt(payload, stackAt)
	if !ok {
		return dst
	}
	frame, offset := n.frame(s.ip())
	if dst = append(append(dst, ' '), frame.Symbol...); offset > 0 {
		dst = fmt.Appendf(dst, "+%#x", offset)
	}
	return append(append(append(dst, " ("...), frame.Object...), ')')
}
