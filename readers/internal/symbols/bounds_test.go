package symbols

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"encoding/binary"
	"hash/crc32"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"tracetui/internal/corpus"
)

var little = binary.LittleEndian

// rewrite replaces a section of a 64-bit file, by its index. The contents go to the end of the file.
func rewrite(file []byte, index int, flags elf.SectionFlag, contents []byte) []byte {
	file = slices.Clone(file)
	header := file[little.Uint64(file[0x28:])+64*uint64(index):]
	little.PutUint64(header[8:], uint64(flags))
	little.PutUint64(header[24:], uint64(len(file)))
	little.PutUint64(header[32:], uint64(len(contents)))
	return append(file, contents...)
}

func deflate(text []byte) []byte {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write(text)
	_ = w.Close()
	return packed.Bytes()
}

// bomb is a compressed section that does hold the 64 MiB that it claims.
func bomb() []byte {
	const size = 64 << 20
	header, _ := binary.Append(nil, little, elf.Chdr64{Type: uint32(elf.COMPRESS_ZLIB), Size: size})
	return append(header, deflate(make([]byte, size))...)
}

func sectionOf(t *testing.T, file []byte, name string) (index int, contents []byte) {
	t.Helper()
	f, err := elf.NewFile(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	contents, err = io.ReadAll(f.Section(name).Open())
	if err != nil {
		t.Fatal(err)
	}
	return slices.Index(f.Sections, f.Section(name)), contents
}

// use asks a binary for all that it can tell, and fails if that takes much memory.
func use(t *testing.T, file []byte) *Object {
	t.Helper()
	app := symFS(t, map[string][]byte{"app": file}).Binary("/app", nil, 0)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for at := uint64(0); at < 0x2000; at += 0x10 {
		app.Lookup(at)
		app.Lines(at)
	}
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > 24<<20 {
		t.Errorf("a file of %d bytes took %d", len(file), taken)
	}
	return app
}

func TestNoSectionInflatesWithoutBound(t *testing.T) {
	file, packed := corpus.Read(t, corpus.Shipped("chain/amd64-shared")), bomb()
	for index := range int(little.Uint16(file[0x3c:])) {
		use(t, rewrite(file, index, elf.SHF_COMPRESSED, packed))
	}
	names, _ := sectionOf(t, file, ".shstrtab")
	check(t, use(t, rewrite(file, names, elf.SHF_COMPRESSED, packed)), 0x1100, "", oversized)
	info, _ := sectionOf(t, file, ".debug_info")
	if !use(t, rewrite(file, info, elf.SHF_COMPRESSED, packed)).HasNames() {
		t.Error("the names went with the debug information")
	}
}

func TestSymbolsShareTheirNames(t *testing.T) {
	file := program(buildID, elf.SHT_SYMTAB, strings.Repeat("x", 1<<20))
	symbols, _ := binary.Append(nil, little, slices.Repeat([]elf.Sym64{{Name: 16}}, 100_000))
	check(t, use(t, rewrite(file, 3, 0, symbols)), 0x1000, "", stripped)
}

func TestCountsOfALineTable(t *testing.T) {
	file := corpus.Read(t, corpus.Shipped("chain/amd64-shared"))
	index, table := sectionOf(t, file, ".debug_line")
	const folderCount = 33 // in a table of DWARF 5 with 13 opcodes, whose folders have a column
	if little.Uint16(table[4:]) != 5 || !isSoundLineTable(table, little) {
		t.Fatal("the table is not a sound one of DWARF 5")
	}
	fileCount := folderCount + 1 + 4*int(table[folderCount])
	fileCount += 1 + 2*int(table[fileCount])
	for _, at := range []int{folderCount, fileCount} {
		damaged := slices.Clone(table)
		binary.PutUvarint(damaged[at:], 1<<27)
		use(t, rewrite(file, index, 0, damaged))
	}
}

// stored wraps data as an xz stream that is not compressed, and asks for a dictionary of 4 KiB << shift.
func stored(data []byte, shift byte) []byte {
	summed := func(b ...byte) []byte { return little.AppendUint32(b, crc32.ChecksumIEEE(b)) }
	padded := func(b []byte) []byte { return append(b, make([]byte, -len(b)&3)...) }
	block := binary.BigEndian.AppendUint16(append(summed(2, 0, 0x21, 1, 2*shift, 0, 0, 0), 1), uint16(len(data)-1))
	block = append(append(block, data...), 0)
	index := summed(padded(binary.AppendUvarint(binary.AppendUvarint([]byte{0, 1}, uint64(len(block))), uint64(len(data))))...)
	footer := summed(byte(len(index)/4-1), 0, 0, 0, 0, 0)
	return slices.Concat([]byte("\xfd7zXZ\x00"), summed(0, 0), padded(block), index, footer[6:], footer[:6], []byte("YZ"))
}

func TestMiniDebugInfo(t *testing.T) {
	outer := bytes.Replace(program(buildID, elf.SHT_DYNSYM), []byte(".gnu_debuglink"), []byte(".gnu_debugdata"), 1)
	inner := program(buildID, elf.SHT_SYMTAB, "inner")
	check(t, use(t, rewrite(outer, 5, 0, stored(inner, 11))), 0x1000, "inner", "")
	check(t, use(t, rewrite(outer, 5, 0, stored(inner, 19))), 0x1000, "", stripped)
}

func TestOlderCompressionOfDWARF(t *testing.T) {
	plain := corpus.Read(t, corpus.Shipped("chain/amd64-shared"))
	namesAt, names := sectionOf(t, plain, ".shstrtab")
	file := plain
	for _, name := range []string{"debug_info", "debug_line"} {
		index, contents := sectionOf(t, plain, "."+name)
		file = rewrite(file, index, 0, append(binary.BigEndian.AppendUint64([]byte("ZLIB"), uint64(len(contents))), deflate(contents)...))
		little.PutUint32(file[little.Uint64(file[0x28:])+64*uint64(index):], uint32(len(names)))
		names = append(names, ".z"+name+"\x00"...)
	}
	got, want, withLines := use(t, rewrite(file, namesAt, 0, names)), use(t, plain), 0
	for at := range uint64(0x2000) {
		if withLines += len(want.Lines(at)); !slices.Equal(got.Lines(at), want.Lines(at)) {
			t.Fatalf("%#x is at %v, want %v", at, got.Lines(at), want.Lines(at))
		}
	}
	if withLines == 0 {
		t.Error("no address has a line")
	}
}

func TestFileWithNoProgramHeaders(t *testing.T) {
	file := program(buildID, elf.SHT_SYMTAB, "jitted")
	little.PutUint16(file[0x38:], 0)
	little.PutUint32(file[little.Uint64(file[0x28:])+64+4:], uint32(elf.SHT_PROGBITS))
	check(t, use(t, rewrite(file, 1, elf.SHF_EXECINSTR, make([]byte, 0x80))), uint64(len(file))+0x10, "jitted", "")
}
