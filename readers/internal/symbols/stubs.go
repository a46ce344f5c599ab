package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
)

// stubSuffix ends the name of a stub in a procedure linkage table (PLT), through which a binary calls another.
const stubSuffix = "@plt"

// A slot is an entry of the global offset table, and the function whose address the dynamic linker puts there.
type slot struct {
	address  uint64
	function string
}

// readStubs names the stubs of a binary, which have no symbols.
func readStubs(file *elfFile, own *table) (stubs []Symbol) {
	file.read(func(f *elf.File) {
		links := readLinkage(f, own)
		for _, name := range []string{".plt", ".plt.sec", ".plt.got", ".iplt"} {
			if section := f.Section(name); section != nil {
				stubs = append(stubs, links.stubsIn(f, section)...)
			}
		}
	})
	return stubs
}

// A linkage is what a binary's relocations say of its slots.
type linkage struct {
	// lazy is in the order of the stubs of .plt.
	lazy      []slot
	functions map[uint64]string
}

func readLinkage(f *elf.File, own *table) linkage {
	imported := symbolsOf(f, elf.SHT_DYNSYM)
	slots := func(section string) []slot { return readSlots(f, section, imported, own) }
	l := linkage{slices.Concat(slots(".rela.plt"), slots(".rel.plt")), map[uint64]string{}}
	for _, s := range slices.Concat(slots(".rela.dyn"), slots(".rela.iplt"), l.lazy) {
		l.functions[s.address] = s.function
	}
	return l
}

func (l linkage) stubsIn(f *elf.File, section *elf.Section) (stubs []Symbol) {
	code := contentsOf(section)
	header, size := stubLayout(f.Machine, section, code)
	for at := 0; size > 0 && at+size <= len(code); at += size {
		if at == 0 && header > 0 {
			stubs, at = append(stubs, Symbol{section.Addr, uint64(header), "[resolver]" + stubSuffix}), header-size
			continue
		}
		address, function := section.Addr+uint64(at), ""
		if target, ok := stubTarget(f.Machine, code[at:at+size], address); ok {
			function = l.functions[target]
		} else if i := (at - header) / size; i < len(l.lazy) && section.Name != ".plt.got" {
			function = l.lazy[i].function
		}
		if function == "" {
			function = "[indirect]"
		}
		stubs = append(stubs, Symbol{address, uint64(size), function + stubSuffix})
	}
	return stubs
}

// stubLayout returns the bytes of the code that calls the dynamic linker, and of each stub after it, which is 0 if unknown.
func stubLayout(machine elf.Machine, section *elf.Section, code []byte) (header, size int) {
	switch machine {
	case elf.EM_X86_64, elf.EM_386:
		// A table of plain jumps has no header, and its stubs are short.
		if bytes.HasPrefix(code, []byte{0xff, 0x25}) && len(code) >= 8 && code[6] != 0x68 {
			return 0, 8
		}
		header, size = 16, 16
	case elf.EM_AARCH64:
		header, size = armStubLayout(code)
	case elf.EM_RISCV, elf.EM_LOONGARCH:
		header, size = 32, 16
	case elf.EM_S390:
		header, size = 32, 32
	}
	if section.Name != ".plt" {
		header = 0
	}
	return header, size
}

// armStubLayout measures from one stub's jump to the next: stubs are longer where branches are protected.
func armStubLayout(code []byte) (header, size int) {
	const saveRegisters, jump = 0xa9bf7bf0, 0xd61f0220
	var jumps []int
	for at := 0; at+4 <= len(code) && len(jumps) < 2; at += 4 {
		switch instruction := binary.LittleEndian.Uint32(code[at:]); {
		case instruction == saveRegisters && at <= 4:
			header = 32
		case instruction == jump && at >= header:
			jumps = append(jumps, at)
		}
	}
	if len(jumps) < 2 {
		return header, len(code) - header
	}
	return header, jumps[1] - jumps[0]
}

// stubTarget decodes which slot a stub jumps through.
func stubTarget(machine elf.Machine, code []byte, address uint64) (uint64, bool) {
	switch machine {
	case elf.EM_X86_64: // jmp *distance(%rip), perhaps after endbr64 and a bnd prefix
		jump := bytes.TrimPrefix(bytes.TrimPrefix(code, []byte{0xf3, 0x0f, 0x1e, 0xfa}), []byte{0xf2})
		if len(jump) >= 6 && jump[0] == 0xff && jump[1] == 0x25 {
			next := address + uint64(len(code)-len(jump)+6)
			return next + uint64(int32(binary.LittleEndian.Uint32(jump[2:]))), true
		}
	case elf.EM_AARCH64: // adrp x16, page; ldr x17, [x16, offset]
		for at := 0; at+8 <= len(code); at += 4 {
			page, load := binary.LittleEndian.Uint32(code[at:]), binary.LittleEndian.Uint32(code[at+4:])
			if page&0x9f00001f == 0x90000010 && load&0xffc003ff == 0xf9400211 {
				pages := int64(int32(page<<8)>>13<<2) | int64(page>>29&3)
				return (address+uint64(at))&^0xfff + uint64(pages<<12) + uint64(load>>10&0xfff)*8, true
			}
		}
	}
	return 0, false
}

// readSlots reads a section of relocations. One with no symbol has the address of a function that chooses the target.
func readSlots(f *elf.File, name string, imported []elf.Symbol, own *table) (slots []slot) {
	section := f.Section(name)
	data := contentsOf(section)
	if data == nil {
		return nil
	}
	wordSize, symbolShift, words := 8, 32, 3
	if f.Class == elf.ELFCLASS32 {
		wordSize, symbolShift = 4, 8
	}
	if section.Type == elf.SHT_REL {
		words = 2
	}
	for ; len(data) >= words*wordSize; data = data[words*wordSize:] {
		s := slot{address: wordAt(f, data, 0)}
		if index := wordAt(f, data, 1) >> symbolShift; index > 0 && index < uint64(len(imported)) {
			s.function = imported[index].Name
		} else if name == ".rela.dyn" {
			continue // most of these are data
		} else if words == 3 {
			s.function = own.nameAt(wordAt(f, data, 2))
		}
		slots = append(slots, s)
	}
	return slots
}
