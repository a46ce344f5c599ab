package perffile

import (
	"strings"

	"tracetui/readers/internal/perfetto/proto"
	"tracetui/readers/internal/symbols"
)

func (f *File) readSimpleperfMeta(c *cursor) {
	const mostEntries = 1000
	for f.meta = nil; c.more() && len(f.meta) < mostEntries; {
		entry := Field{c.name(), c.name()}
		if f.meta = append(f.meta, entry); entry.Name != "event_type_info" {
			continue
		}
		f.names.byIndex = nil
		for line := range strings.Lines(entry.Value) {
			name, _, _ := strings.Cut(line, ",")
			f.names.byIndex = append(f.names.byIndex, name)
		}
	}
}

// Meta returns one of simpleperf's notes on the recording, or "".
func (f *Features) Meta(name string) string {
	for _, entry := range f.meta {
		if entry.Name == name {
			return entry.Value
		}
	}
	return ""
}

// A SymbolFile is the symbols of one binary that simpleperf put in the recording.
type SymbolFile struct {
	Path    string
	Symbols []symbols.Symbol

	kind uint64
	// The lowest address of code, and if hasOffset, where that is in the file.
	lowest, lowestOffset uint64
	hasOffset            bool
}

// Kinds of SymbolFile.
const (
	fileModule = 1
	fileELF    = 2
	fileDex    = 3
)

// IsJIT reports whether simpleperf made the mapping for compiled Java, whose symbols have their addresses in memory.
func (m *Mmap) IsJIT() bool {
	const protJITSymfile = 0x4000
	return m.protection&protJITSymfile != 0
}

// Bias is what turns an address in a mapping of the file into the address that its symbols have.
func (s *SymbolFile) Bias(m *Mmap) uint64 {
	switch {
	case m.IsJIT():
		return 0
	case s.kind == fileDex:
		return m.Offset - m.Start
	case s.kind == fileELF && s.hasOffset:
		return m.Offset - m.Start + s.lowest - s.lowestOffset
	case s.kind == fileELF || s.kind == fileModule:
		return s.lowest - s.lowestOffset - m.Start
	}
	return 0
}

// EmbeddedSymbols is the symbol tables that a recording holds, in either of their encodings.
type EmbeddedSymbols struct{ packed, proto cursor }

// Files decodes the tables, leaving out damaged ones.
func (e EmbeddedSymbols) Files() (files []SymbolFile) {
	add := func(c cursor, decode func(cursor) (SymbolFile, bool)) {
		for c.more() {
			if file, ok := decode(c.order.cursor(c.take(uint64(c.u32())))); ok && len(file.Symbols) > 0 {
				files = append(files, file)
			}
		}
	}
	add(e.packed, packedSymbolFile)
	add(e.proto, protoSymbolFile)
	return files
}

func packedSymbolFile(c cursor) (SymbolFile, bool) {
	file := SymbolFile{Path: c.name(), kind: uint64(c.u32()), lowest: c.u64()}
	for n := c.u32(); n > 0 && !c.short; n-- {
		file.Symbols = append(file.Symbols, symbols.Symbol{Address: c.u64(), Size: uint64(c.u32()), Name: c.name()})
	}
	if (file.kind == fileELF || file.kind == fileModule) && c.more() {
		file.setOffset(c.u64())
	}
	return file, !c.short
}

func (s *SymbolFile) setOffset(offset uint64) {
	if unknown := ^uint64(0); offset != unknown {
		s.lowestOffset, s.hasOffset = offset, true
	}
}

func protoSymbolFile(c cursor) (file SymbolFile, ok bool) {
	for field := proto.Message(c.data).Fields(); field.Next(); {
		switch field.Number {
		case 1:
			file.Path = string(field.Bytes)
		case 2:
			file.kind = field.Value
		case 3:
			file.lowest = field.Value
		case 4:
			file.Symbols = append(file.Symbols, protoSymbol(field.Bytes))
		case 6, 7: // about an ELF file or a module
			file.setOffset(field.Bytes.Uint(1))
		}
	}
	return file, file.Path != ""
}

func protoSymbol(message proto.Message) (symbol symbols.Symbol) {
	for field := message.Fields(); field.Next(); {
		switch field.Number {
		case 1:
			symbol.Address = field.Value
		case 2:
			symbol.Size = field.Value
		case 3:
			symbol.Name = string(field.Bytes)
		}
	}
	return symbol
}
