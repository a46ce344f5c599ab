package perfdata

import (
	"encoding/binary"
	"fmt"
	"iter"
	"strconv"

	"tracetui/internal/store"
)

// readStacks gives its stacks to a type whose payloads have a stack's id at an offset.
func (n *namer) readStacks(t *store.Type, at int) {
	t.Stack = func(dst []store.Frame, payload []byte) []store.Frame { return n.appendFrames(dst, payload, at) }
	t.Locations = func(payload []byte) iter.Seq[store.Location] { return n.locationsOf(payload, at) }
	t.StackKey = func(payload []byte) uint64 {
		if len(payload) < at+8 {
			return 0
		}
		return binary.LittleEndian.Uint64(payload[at:])
	}
}

func (n *namer) appendFrames(dst []store.Frame, payload []byte, at int) []store.Frame {
	s, ok := n.stackAt(payload, at)
	if !ok {
		return dst
	}
	for site := range s.sites() {
		dst = append(dst, n.name(site).Frame)
	}
	if s.end() != complete {
		dst = append(dst, incomplete)
	}
	return dst
}

func (n *namer) locationsOf(payload []byte, at int) iter.Seq[store.Location] {
	return func(yield func(store.Location) bool) {
		s, ok := n.stackAt(payload, at)
		if !ok {
			return
		}
		for site := range s.sites() {
			if !n.locations(site, yield) {
				return
			}
		}
		if s.end() != complete {
			yield(store.Location{Frame: incomplete})
		}
	}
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
	frame := n.name(s.ip())
	dst = append(append(dst, ' '), frame.Symbol...)
	if frame.offset > 0 {
		dst = fmt.Appendf(dst, "+%#x", frame.offset)
	}
	return append(append(append(dst, " ("...), frame.Object...), ')')
}
