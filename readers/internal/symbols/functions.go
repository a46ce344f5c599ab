package symbols

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"
	"strings"
)

// functions lists the code in one symbol table, with the best name for an address first.
func (e *elfFile) functions(kind elf.SectionType) (list []Symbol) {
	e.read(func(f *elf.File) { list = functionsOf(f, symbolsOf(f, kind)) })
	return list
}

// symbolsOf reads a symbol table, with its null entry. One that is damaged or too large counts as absent.
// Package elf would copy the name of each symbol, though all may share one of any length.
func symbolsOf(f *elf.File, kind elf.SectionType) []elf.Symbol {
	const bytesInMemory = 160 // of a symbol, here and in the lists that are made of it
	table, entrySize := f.SectionByType(kind), elf.Sym64Size
	if f.Class == elf.ELFCLASS32 {
		entrySize = elf.Sym32Size
	}
	if table == nil || table.Link >= uint32(len(f.Sections)) || !fits(table.Size/uint64(entrySize)*bytesInMemory) {
		return nil
	}
	entries, names := contentsOf(table), string(contentsOf(f.Sections[table.Link]))
	all, nameBytes := make([]elf.Symbol, len(entries)/entrySize), 0
	for i := range all {
		entry := entries[i*entrySize:]
		all[i] = decodeSymbol(f, entry)
		all[i].Name, _, _ = strings.Cut(names[min(f.ByteOrder.Uint32(entry), uint32(len(names))):], "\x00")
		if nameBytes += len(all[i].Name); nameBytes > 2*MaxTable {
			return nil
		}
	}
	return all
}

func decodeSymbol(f *elf.File, entry []byte) elf.Symbol {
	order := f.ByteOrder
	if f.Class == elf.ELFCLASS32 {
		return elf.Symbol{
			Value: uint64(order.Uint32(entry[4:])), Size: uint64(order.Uint32(entry[8:])),
			Info: entry[12], Section: elf.SectionIndex(order.Uint16(entry[14:])),
		}
	}
	return elf.Symbol{
		Info: entry[4], Section: elf.SectionIndex(order.Uint16(entry[6:])),
		Value: order.Uint64(entry[8:]), Size: order.Uint64(entry[16:]),
	}
}

func functionsOf(f *elf.File, all []elf.Symbol) []Symbol {
	all = slices.DeleteFunc(all, func(s elf.Symbol) bool { return !isCode(f, s) })
	if f.Machine == elf.EM_ARM {
		for i := range all {
			all[i].Value &^= 1 // marks Thumb code
		}
	}
	slices.SortFunc(all, func(x, y elf.Symbol) int {
		if x.Value != y.Value {
			return cmp.Compare(x.Value, y.Value)
		}
		return cmp.Or(obscurity(x)-obscurity(y), len(y.Name)-len(x.Name), cmp.Compare(x.Name, y.Name))
	})
	symbols := make([]Symbol, len(all))
	for i, s := range all {
		// Assembly code often gives no size: it runs to the next symbol, within its section.
		if section := f.Sections[s.Section]; s.Size == 0 && s.Value < section.Addr+section.Size {
			s.Size = section.Addr + section.Size - s.Value
			if next := sort.Search(len(all), func(j int) bool { return all[j].Value > s.Value }); next < len(all) {
				s.Size = min(s.Size, all[next].Value-s.Value)
			}
		}
		symbols[i] = Symbol{s.Value, s.Size, s.Name}
	}
	return symbols
}

func isCode(f *elf.File, s elf.Symbol) bool {
	if s.Name == "" || s.Section == elf.SHN_UNDEF || s.Section >= elf.SHN_LORESERVE || int(s.Section) >= len(f.Sections) {
		return false
	}
	switch elf.ST_TYPE(s.Info) {
	case elf.STT_FUNC, elf.STT_GNU_IFUNC:
		return true
	case elf.STT_NOTYPE: // a label, unless it only marks a kind of instruction or is the assembler's own
		return f.Sections[s.Section].Flags&elf.SHF_EXECINSTR != 0 && s.Name[0] != '$' && !strings.HasPrefix(s.Name, ".L")
	}
	return false
}

// obscurity ranks the aliases of a function: one with a size, then global, local and weak, then by leading underscores.
func obscurity(s elf.Symbol) int {
	rank := min(len(s.Name)-len(strings.TrimLeft(s.Name, "_")), 9)
	switch elf.ST_BIND(s.Info) {
	case elf.STB_LOCAL:
		rank += 10
	case elf.STB_WEAK:
		rank += 20
	}
	if s.Size == 0 {
		rank += 100
	}
	return rank
}
