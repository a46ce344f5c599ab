package symbols

// The packages under debug allocate by the sizes that a file states. This file checks each of those first.

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"tracetui/internal/memory"
)

// maxHeaders bounds each table of headers, and the names of all sections. Those of a linked program have some kilobytes.
const maxHeaders = 32 << 20

var errOversized = errors.New("its headers are beyond the limits")

// inflatedLimit is the most that some stored bytes may stand for. Debug information shrinks to about a fifth.
func inflatedLimit(stored int64) uint64 {
	const anyFile, ratio = 4 << 20, 32
	return anyFile + ratio*uint64(stored)
}

// fits reports whether some bytes leave half of the free memory for the events.
func fits(bytes uint64) bool {
	const notWorthAsking = 1 << 20
	return bytes < notWorthAsking || bytes <= uint64(memory.Available()/2)
}

// checkHeaders looks at what elf.NewFile reads: the tables of headers, and a name for each section.
// What cannot be read here is left for that function to refuse.
func checkHeaders(file io.ReaderAt) error {
	var ident [elf.EI_NIDENT]byte
	if _, err := file.ReadAt(ident[:], 0); err != nil || !bytes.HasPrefix(ident[:], []byte(elf.ELFMAG)) {
		return nil
	}
	var order binary.ByteOrder = binary.LittleEndian
	if elf.Data(ident[elf.EI_DATA]) == elf.ELFDATA2MSB {
		order = binary.BigEndian
	}
	from := func(offset uint64) io.Reader { return io.NewSectionReader(file, int64(offset), math.MaxInt32) }
	var h elf.Header64
	var names elf.Section64
	if elf.Class(ident[elf.EI_CLASS]) == elf.ELFCLASS32 {
		var h32 elf.Header32
		var names32 elf.Section32
		_ = binary.Read(from(0), order, &h32)
		_ = binary.Read(from(uint64(h32.Shoff)+uint64(h32.Shstrndx)*uint64(h32.Shentsize)), order, &names32)
		h = elf.Header64{Phnum: h32.Phnum, Phentsize: h32.Phentsize, Shoff: uint64(h32.Shoff), Shnum: h32.Shnum, Shentsize: h32.Shentsize}
		names = elf.Section64{Flags: uint64(names32.Flags), Size: uint64(names32.Size)}
	} else {
		_ = binary.Read(from(0), order, &h)
		_ = binary.Read(from(h.Shoff+uint64(h.Shstrndx)*uint64(h.Shentsize)), order, &names)
	}
	switch sections := uint64(h.Shnum); {
	case uint64(h.Phnum)*uint64(h.Phentsize) > maxHeaders:
	case h.Shoff == 0:
		return nil
	case sections == 0: // the count has more than 16 bits, and stands elsewhere
	case sections*uint64(h.Shentsize) > maxHeaders:
	case names.Flags&uint64(elf.SHF_COMPRESSED) != 0: // no tool does that
	case names.Size > maxHeaders/sections: // any name may be as long as their table
	default:
		return nil
	}
	return errOversized
}

// dropOversized hollows out the sections that claim more than a file of its size can hold, and reports whether there were any.
func dropOversized(f *elf.File, fileSize int64) (dropped bool) {
	room := inflatedLimit(fileSize)
	for _, s := range f.Sections {
		// The size of a .zdebug section is known once it has been opened.
		s.Open()
		switch {
		case s.Type == elf.SHT_NOBITS:
		case s.Size > room:
			s.Type, dropped = elf.SHT_NOBITS, true
		default:
			room -= s.Size
		}
	}
	return dropped
}

// isSoundLineTable reports whether the folders and files that a line table counts are there. Only DWARF 5 counts them.
func isSoundLineTable(table []byte, order binary.ByteOrder) bool {
	const wideMark, formString, formStrp, formLineStrp = 0xffffffff, 0x08, 0x0e, 0x1f
	const mostFiles = 1 << 18
	in, offsetSize := bytes.NewBuffer(table), 4
	if length := in.Next(4); len(length) == 4 && order.Uint32(length) == wideMark {
		offsetSize = 8
		in.Next(offsetSize)
	}
	if version := in.Next(2); len(version) < 2 || order.Uint16(version) < 5 {
		return true
	}
	octet := func() int {
		n, _ := in.ReadByte()
		return int(n)
	}
	whole := true
	number := func() uint64 {
		n, err := binary.ReadUvarint(in)
		whole = whole && err == nil
		return n
	}
	list := func() (forms []uint64, count uint64) {
		for range octet() {
			number() // what the column holds
			forms = append(forms, number())
		}
		return forms, number()
	}
	in.Next(2 + offsetSize + 5) // the sizes of an address, the header's length, and the constants of the opcodes
	in.Next(max(octet()-1, 0))  // the operands of each opcode
	forms, folders := list()
	if folders > min(uint64(in.Len()), mostFiles) {
		return false
	}
	for range folders {
		for _, form := range forms {
			switch form {
			case formString:
				_, _ = in.ReadBytes(0)
			case formStrp, formLineStrp:
				in.Next(offsetSize)
			default:
				return false
			}
		}
	}
	_, files := list()
	return whole && files <= min(uint64(in.Len()), mostFiles)
}
