package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mikelolasagasti/xz"

	"tracetui/internal/memory"
)

// An elfFile is the headers of an ELF file, which is opened again for each part that is read.
// A nil one has no parts, and whatever cannot be read counts as absent.
type elfFile struct {
	path string
	// data is the contents of a file that was inside another.
	data []byte

	buildID      []byte
	inode, entry uint64
	debugLink    string
	debugSum     uint32
	segments     []elf.ProgHeader
	sections     []string // those with contents
	// oversized is set if a section was dropped for the size that it claims.
	oversized bool
}

var errNotELF = errors.New("not a readable ELF file")

func openELF(name string) (*elfFile, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	e := &elfFile{path: name, inode: inodeOf(info)}
	return e, e.open(e.readHeaders)
}

func (e *elfFile) readHeaders(f *elf.File, oversized bool) {
	e.oversized = oversized
	e.buildID, e.entry = buildIDOf(f), f.Entry
	for _, p := range f.Progs {
		if p.Type == elf.PT_LOAD {
			e.segments = append(e.segments, p.ProgHeader)
		}
	}
	for _, s := range f.Sections {
		if s.Type == elf.SHT_SYMTAB {
			e.sections = append(e.sections, ".symtab")
		} else if s.Type != elf.SHT_NOBITS {
			e.sections = append(e.sections, plainName(s))
		}
		// Older versions of perf inject --jit write no program headers.
		if len(f.Progs) == 0 && s.Flags&elf.SHF_EXECINSTR != 0 && s.Type == elf.SHT_PROGBITS {
			e.segments = append(e.segments, elf.ProgHeader{Off: s.Offset, Vaddr: s.Addr, Filesz: s.Size})
		}
	}
	if link := f.Section(".gnu_debuglink"); link != nil {
		contents := readSmall(link.Open())
		name, _, _ := bytes.Cut(contents, []byte{0})
		if e.debugLink = string(name); len(contents) >= 4 {
			e.debugSum = f.ByteOrder.Uint32(contents[len(contents)-4:])
		}
	}
}

// plainName gives .debug_info for .zdebug_info, as older tools call that section when they compress it.
func plainName(s *elf.Section) string {
	if rest, isPacked := strings.CutPrefix(s.Name, ".zdebug_"); isPacked {
		return ".debug_" + rest
	}
	return s.Name
}

func sectionNamed(f *elf.File, name string) *elf.Section {
	for _, s := range f.Sections {
		if plainName(s) == name && s.Type != elf.SHT_NOBITS {
			return s
		}
	}
	return nil
}

func (e *elfFile) open(use func(f *elf.File, oversized bool)) (err error) {
	contents := io.NewSectionReader(bytes.NewReader(e.data), 0, int64(len(e.data)))
	if e.data == nil {
		file, info, err := openRegular(e.path)
		if err != nil {
			return err
		}
		defer file.Close()
		contents = io.NewSectionReader(file, 0, info.Size())
	}
	// The packages under debug are documented to panic on some malformed files.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errNotELF, cause)
		}
	}()
	if err := checkHeaders(contents); err != nil {
		return err
	}
	f, err := elf.NewFile(contents)
	if err != nil {
		return fmt.Errorf("%w: %w", errNotELF, err)
	}
	use(f, dropOversized(f, contents.Size()))
	return nil
}

// read passes the file to use, unless it has been replaced by another build since its headers were read.
func (e *elfFile) read(use func(*elf.File)) {
	if e == nil {
		return
	}
	_ = e.open(func(f *elf.File, _ bool) {
		if bytes.Equal(buildIDOf(f), e.buildID) {
			use(f)
		}
	})
}

func (e *elfFile) has(section string) bool { return e != nil && slices.Contains(e.sections, section) }

// hasCode is false for a debug file, whose segments are hollow.
func (e *elfFile) hasCode() bool {
	return !slices.ContainsFunc(e.segments, func(p elf.ProgHeader) bool {
		return p.Flags&(elf.PF_X|elf.PF_W) == elf.PF_X && p.Filesz < p.Memsz
	})
}

// section returns a section's contents and its address.
func (e *elfFile) section(name string) (data []byte, address uint64) {
	if e.has(name) {
		e.read(func(f *elf.File) {
			s := sectionNamed(f, name)
			data, address = contentsOf(s), s.Addr
		})
	}
	return data, address
}

func contentsOf(s *elf.Section) []byte { return contentsWithin(s, MaxTable) }

// contentsWithin returns nil for a section that is absent, damaged or too large.
func contentsWithin(s *elf.Section, limit uint64) []byte {
	if s == nil || s.Type == elf.SHT_NOBITS || s.Size > limit || !fits(s.Size) {
		return nil
	}
	data := make([]byte, s.Size)
	if _, err := io.ReadFull(s.Open(), data); err != nil {
		return nil
	}
	return data
}

// wordAt returns pointer-sized word i, or 0.
func wordAt(f *elf.File, data []byte, i int) uint64 {
	switch {
	case f.Class == elf.ELFCLASS32 && len(data) >= 4*i+4:
		return uint64(f.ByteOrder.Uint32(data[4*i:]))
	case f.Class == elf.ELFCLASS64 && len(data) >= 8*i+8:
		return f.ByteOrder.Uint64(data[8*i:])
	}
	return 0
}

// checksum is what a binary's .gnu_debuglink says of its debug file.
func (e *elfFile) checksum() uint32 {
	sum := crc32.NewIEEE()
	if file, info, err := openRegular(e.path); err == nil {
		defer file.Close()
		_, _ = io.CopyN(sum, file, info.Size())
	}
	return sum.Sum32()
}

// miniDebugInfo returns the compressed file of symbols that Fedora and Android leave in a stripped binary, or nil.
func (e *elfFile) miniDebugInfo() *elfFile {
	const largestDictionary = 64 << 20 // that of xz -9
	packed, _ := e.section(".gnu_debugdata")
	if packed == nil {
		return nil
	}
	room := uint64(max(memory.Available()/4, 1))
	unpacker, err := xz.NewReader(bytes.NewReader(packed), uint32(min(largestDictionary, room)))
	if err != nil {
		return nil
	}
	// A file that is cut at the limit lacks its section headers, which come last.
	data, err := io.ReadAll(io.LimitReader(unpacker, int64(min(inflatedLimit(int64(len(packed))), MaxTable, room))))
	inner := &elfFile{data: data}
	if err != nil || inner.open(inner.readHeaders) != nil {
		return nil
	}
	return inner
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
