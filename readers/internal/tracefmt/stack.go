package tracefmt

import (
	"math"

	"tracetui/internal/store"
)

// trampoline stands in a stack for a frame of ftrace's own.
const trampoline = math.MaxInt32

// A stackFormat reads kernel_stack or user_stack records.
type stackFormat struct {
	kernel             *Kernel
	caller, size, tgid *store.Field // the last two may be nil
	user               bool
}

func (k *Kernel) newStackFormat(f *Format) *stackFormat {
	return &stackFormat{k, f.Field("caller"), f.Field("size"), f.Field("tgid"), f.Name == "user_stack"}
}

// each visits the return addresses, innermost first. What follows them in the record is stale.
func (s *stackFormat) each(record []byte, visit func(addr uint64)) {
	word := *s.caller
	word.Kind, word.Place, word.Size = store.Pointer, store.Fixed, word.Elem
	count, allOnes := int64(len(record)), uint64(math.MaxUint64)>>(64-8*word.Size)
	if s.size != nil {
		count, _ = s.size.Int(record)
	}
	for ; count > 0; count, word.Offset = count-1, word.Offset+word.Size {
		addr, ok := word.Int(record)
		if !ok || addr == 0 || uint64(addr) == allOnes {
			return
		}
		if addr != trampoline {
			visit(uint64(addr))
		}
	}
}

// appendFrame writes the name of an address, and returns the object that holds it.
func (s *stackFormat) appendFrame(dst, record []byte, addr uint64) (text []byte, object string) {
	if !s.user {
		return s.kernel.appendSymbol(dst, addr), "[kernel.kallsyms]"
	}
	if s.tgid != nil && s.kernel.userObject != nil {
		tgid, _ := s.tgid.Int(record)
		if object, offset, ok := s.kernel.userObject(int32(tgid), addr); ok {
			return appendHex(append(append(dst, object...), '+'), offset), object
		}
	}
	return appendHex(dst, addr), "[unknown]"
}

func (s *stackFormat) frames(dst []store.Frame, record []byte) []store.Frame {
	s.each(record, func(addr uint64) {
		var scratch [64]byte
		name, object := s.appendFrame(scratch[:0], record, addr)
		dst = append(dst, store.Frame{Symbol: string(name), Object: object})
	})
	return dst
}

// print lists all frames on one line. The print fmt would show eight, however many there are.
func (s *stackFormat) print(dst, record []byte) ([]byte, bool) {
	arrow := "=> "
	s.each(record, func(addr uint64) {
		dst, _ = s.appendFrame(append(dst, arrow...), record, addr)
		arrow = " => "
	})
	return dst, true
}
