package perfscript

import (
	"encoding/binary"
	"iter"
	"slices"

	"tracetui/internal/intern"
	"tracetui/internal/store"
)

// stacks numbers the call chains of a file. It is all of the reader that the trace keeps.
type stacks struct {
	// chains has for each site, innermost first, its address and its place as varints.
	chains  intern.Texts
	scratch []byte

	// These are set by finish.
	names  *names
	placed []placedAddress
}

func (t *stacks) number(chain []site, p *places) int32 {
	for _, s := range chain {
		p.printed.Expect(s.place)
	}
	t.scratch = t.scratch[:0]
	for _, s := range chain {
		// A kernel's address is short as a negative number.
		t.scratch = binary.AppendVarint(t.scratch, int64(s.address))
		t.scratch = binary.AppendUvarint(t.scratch, uint64(p.printed.Number(s.place)))
	}
	return t.chains.Number(t.scratch)
}

func (t *stacks) finish(p *places) {
	t.chains.Close()
	if t.names = p.name(); p.hasInlined {
		t.placeAddresses()
	}
}

// appendChain appends the frames of a chain as they were printed.
func (t *stacks) appendChain(locations []location, number int32) []location {
	for rest := []byte(t.chains.At(number)); len(rest) > 0; {
		address, addressBytes := binary.Varint(rest)
		place, placeBytes := binary.Uvarint(rest[addressBytes:])
		rest = rest[addressBytes+placeBytes:]
		locations = append(locations, t.names.locate(uint64(address), placeID(place)))
	}
	return locations
}

// chain returns the frames of the stack whose number is in a field, in the memory of room.
func (t *stacks) chain(room []location, field *store.Field, payload []byte) []location {
	number, ok := field.Int(payload)
	if !ok || number < 0 || number >= int64(t.chains.Len()) {
		return nil
	}
	locations := t.appendChain(room[:0], int32(number))
	for i := range locations {
		if l := &locations[i]; l.inlined {
			l.object = t.objectNear(l.address)
		}
	}
	return settleInlining(locations)
}

// attach gives a type the stacks whose numbers are in a field of its payloads.
func (t *stacks) attach(typ *store.Type, field store.Field) {
	field.Kind = store.Uint
	var chain []location
	typ.Stack = func(frames []store.Frame, payload []byte) []store.Frame {
		chain = t.chain(chain, &field, payload)
		for i := range chain {
			if !chain[i].inlined {
				frames = append(frames, chain[i].frame())
			}
		}
		return frames
	}
	typ.StackKey = func(payload []byte) uint64 {
		if number, ok := field.Int(payload); ok {
			return uint64(number) + 1
		}
		return 0
	}
	typ.Locations = func(payload []byte) iter.Seq[store.Location] {
		return func(yield func(store.Location) bool) {
			for _, s := range t.chain(nil, &field, payload) {
				if !yield(store.Location{Frame: s.frame(), File: s.file, Line: s.line, Inlined: s.inlined}) {
					return
				}
			}
		}
	}
}

// printer words a sample as in "period=250000 ip=0x4011d6 main (app) cycles=5120".
func (t *stacks) printer(fields []store.Field, stack store.Field) func(dst, payload []byte) ([]byte, bool) {
	columns := store.Field{Place: store.Slot, Offset: columnsSlot}
	return func(dst, payload []byte) ([]byte, bool) {
		for i, field := range fields {
			value, ok := field.Bytes(payload)
			if !ok {
				continue
			}
			if i > 0 {
				dst = append(dst, ' ')
			}
			dst = append(append(dst, field.Name...), '=')
			if field.Kind != store.Pointer {
				dst = append(dst, value...)
				continue
			}
			dst = append(append(dst, "0x"...), value...)
			sites := t.chain(nil, &stack, payload)
			if leaf := slices.IndexFunc(sites, func(l location) bool { return !l.inlined }); leaf >= 0 {
				frame := sites[leaf].frame()
				dst = append(dst, " "+frame.Symbol+" ("+frame.Object+")"...)
			}
		}
		if text, _ := columns.Bytes(payload); len(text) > 0 {
			dst = append(append(dst, ' '), text...)
		}
		return dst, true
	}
}
