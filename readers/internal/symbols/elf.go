package symbols

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"strings"
)

// An image is what is needed of an ELF file.
type image struct {
	buildID   []byte
	inode     uint64
	debugLink string
	segments  []elf.ProgHeader
	symbols   []Symbol
	// full is set when the symbols are not just the exported ones.
	full bool
}

var (
	errOtherBuild = errors.New("another build")
	errNotELF     = errors.New("not a readable ELF file")
)

// readImage reads an ELF file, if it has the given build id or none is given.
func readImage(name string, id []byte) (im *image, err error) {
	file, info, err := openRegular(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// Package elf is documented to panic on some malformed files.
	defer func() {
		if cause := recover(); cause != nil {
			im, err = nil, fmt.Errorf("%w: %v", errNotELF, cause)
		}
	}()
	f, err := elf.NewFile(io.NewSectionReader(file, 0, info.Size()))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNotELF, err)
	}
	im = &image{buildID: buildIDOf(f), inode: inodeOf(info)}
	if hasID(id) && !sameBuild(id, im.buildID) {
		return nil, errOtherBuild
	}
	for _, p := range f.Progs {
		if p.Type == elf.PT_LOAD {
			im.segments = append(im.segments, p.ProgHeader)
		}
	}
	if link := f.Section(".gnu_debuglink"); link != nil {
		text, _, _ := bytes.Cut(readSmall(link.Open()), []byte{0})
		im.debugLink = string(text)
	}
	im.symbols = functions(f, elf.SHT_SYMTAB, f.Symbols)
	if im.full = len(im.symbols) > 0; !im.full {
		im.symbols = functions(f, elf.SHT_DYNSYM, f.DynamicSymbols)
	}
	return im, nil
}

// readSmall reads notes or a file name. What cannot be read counts as absent.
func readSmall(r io.Reader) []byte {
	data, _ := io.ReadAll(io.LimitReader(r, 4<<10))
	return data
}

func buildIDOf(f *elf.File) []byte {
	for _, s := range f.Sections {
		if s.Type != elf.SHT_NOTE {
			continue
		}
		if id := buildIDIn(readSmall(s.Open()), f.ByteOrder); id != nil {
			return id
		}
	}
	return nil
}

func buildIDIn(notes []byte, order binary.ByteOrder) []byte {
	const noteHeader, gnuBuildID = 12, 3
	for len(notes) >= noteHeader {
		nameSize, size := uint64(order.Uint32(notes)), uint64(order.Uint32(notes[4:]))
		start := noteHeader + (nameSize+3)&^3
		if start+size > uint64(len(notes)) {
			break
		}
		if order.Uint32(notes[8:]) == gnuBuildID && string(notes[noteHeader:][:nameSize]) == "GNU\x00" {
			return notes[start:][:size]
		}
		notes = notes[min(start+(size+3)&^3, uint64(len(notes))):]
	}
	return nil
}

// functions lists the code in one symbol table, with the best name for an address first.
func functions(f *elf.File, kind elf.SectionType, read func() ([]elf.Symbol, error)) []Symbol {
	table := f.SectionByType(kind)
	if table == nil || table.Size > MaxTable || table.Link >= uint32(len(f.Sections)) || f.Sections[table.Link].Size > MaxTable {
		return nil
	}
	all, _ := read() // a damaged table counts as absent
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

// address returns where an offset in the file is when the file is loaded as it was linked.
func (im *image) address(offset uint64) (uint64, bool) {
	for _, p := range im.segments {
		if offset-p.Off < p.Filesz {
			return offset - p.Off + p.Vaddr, true
		}
	}
	return 0, false
}
