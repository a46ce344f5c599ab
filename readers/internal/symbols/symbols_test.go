package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"tracetui/readers/internal/unwind"
)

var (
	buildID = []byte("\xab\xcd0123456789abcd")
	idPath  = ".build-id/ab/cd3031323334353637383961626364"
)

// program returns an ELF file whose code is at offset 0x1000 and address 0x402000, with a symbol every 0x100 bytes from there.
// A name that ends in "?" has no size, and the others have 0x80 bytes.
func program(id []byte, table elf.SectionType, names ...string) []byte {
	encode := func(values ...any) []byte {
		var b bytes.Buffer
		for _, v := range values {
			if err := binary.Write(&b, binary.LittleEndian, v); err != nil {
				panic(err)
			}
		}
		return b.Bytes()
	}
	text, symbols := []byte("\x00.gnu_debuglink\x00"), []elf.Sym64{{}}
	for i, name := range names {
		symbol := elf.Sym64{Name: uint32(len(text)), Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC), Shndx: 1, Value: 0x402000 + 0x100*uint64(i)}
		if !strings.HasSuffix(name, "?") {
			symbol.Size = 0x80
		}
		text, symbols = append(append(text, name...), 0), append(symbols, symbol)
	}
	const headers = 64 + 56
	var contents []byte
	sections := []elf.Section64{{}, {Type: uint32(elf.SHT_NOBITS), Flags: uint64(elf.SHF_EXECINSTR), Addr: 0x402000, Size: 0x1000}}
	add := func(name uint32, kind elf.SectionType, data []byte) {
		sections = append(sections, elf.Section64{Name: name, Type: uint32(kind), Off: uint64(headers + len(contents)), Size: uint64(len(data)), Link: 2})
		contents = append(contents, data...)
	}
	add(0, elf.SHT_STRTAB, text)
	add(0, table, encode(symbols))
	add(0, elf.SHT_NOTE, encode(uint32(4), uint32(len(id)), uint32(3), []byte("GNU\x00"), id))
	add(1, elf.SHT_PROGBITS, []byte("linked.debug\x00"))
	header := elf.Header64{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_DYN), Version: 1, Phoff: 64, Phentsize: 56, Phnum: 1,
		Shoff: uint64(headers + len(contents)), Shentsize: 64, Shnum: uint16(len(sections)), Shstrndx: 2,
	}
	return encode(header, elf.Prog64{Type: uint32(elf.PT_LOAD), Off: 0x1000, Vaddr: 0x402000, Filesz: 0x1000}, contents, sections)
}

// symFS returns a machine that has just these files.
func symFS(t *testing.T, files map[string][]byte) *Machine {
	t.Helper()
	m := &Machine{SymFS: t.TempDir(), Release: "0.1"}
	t.Setenv("PERF_BUILDID_DIR", filepath.Join(m.SymFS, "cache"))
	for name, data := range files {
		name = filepath.Join(m.SymFS, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return m
}

func check(t *testing.T, o *Object, at uint64, want string, why problem) {
	t.Helper()
	got, _, _ := o.Lookup(at)
	if _, gotWhy := o.load(); got != want || gotWhy != why {
		t.Errorf("%#x of %s is %q (%s), want %q (%s)", at, o.Name(), got, gotWhy, want, why)
	}
}

func TestNames(t *testing.T) {
	names := []string{"main", "label?", "_ZN2ns3Foo3barEi", "_RNvCs1234_7mycrate3foo", "_ZN4core3fmt5write17h0123456789abcdefE", "_Zbroken"}
	app := symFS(t, map[string][]byte{"no/app": program(buildID, elf.SHT_SYMTAB, names...)}).Binary("/no/app (deleted)", nil, 0)
	for offset, want := range map[uint64]string{
		0xfff: "", 0x1000: "main", 0x107f: "main", 0x1080: "", 0x11ff: "label?",
		0x1200: "ns::Foo::bar", 0x1300: "mycrate::foo", 0x1400: "core::fmt::write", 0x1500: "_Zbroken",
	} {
		check(t, app, offset, want, "")
	}
}

func TestWhereSymbolsAreFound(t *testing.T) {
	full, exported := program(buildID, elf.SHT_SYMTAB, "own"), program(buildID, elf.SHT_DYNSYM, "exported")
	other := program([]byte("something else!!"), elf.SHT_SYMTAB, "wrong")
	type files = map[string][]byte
	for name, test := range map[string]struct {
		files files
		want  string
		why   problem
	}{
		"in place":         {files{"no/app": full}, "own", ""},
		"cache":            {files{"no/app": other, "cache/" + idPath + "/elf": full}, "own", ""},
		"old cache":        {files{".debug/" + idPath: full}, "own", ""},
		"debug file by id": {files{"no/app": exported, "usr/lib/debug/" + idPath + ".debug": full}, "own", ""},
		"debug link":       {files{"no/app": exported, "no/.debug/linked.debug": full}, "own", ""},
		"stale debug file": {files{"no/app": exported, "usr/lib/debug/no/app.debug": other}, "exported", ""},
		"anywhere by id":   {files{"no/app": other, "builds/7/renamed": full}, "own", ""},
		"debug anywhere":   {files{"app": exported, "dbg/any.sym": full}, "own", ""},
		"other build":      {files{"no/app": other}, "", otherBuild},
		"stripped":         {files{"no/app": program(buildID, elf.SHT_DYNSYM)}, "", stripped},
		"cut":              {files{"no/app": full[:100]}, "", unreadable},
		"a folder":         {files{"no/app/file": other}, "", notFound},
	} {
		t.Run(name, func(t *testing.T) {
			padded := slices.Concat(buildID, make([]byte, 4))
			check(t, symFS(t, test.files).Binary("/no/app", padded, 0), 0x1010, test.want, test.why)
		})
	}
}

func TestWithoutBuildIDTheNameDecides(t *testing.T) {
	one, other := program(buildID, elf.SHT_SYMTAB, "one"), program([]byte("something else!!"), elf.SHT_SYMTAB, "other")
	m := symFS(t, map[string][]byte{"x/bin/app": one, "y/lib/app": other, "z/lib/app": other})
	check(t, m.Binary("/opt/bin/app", nil, 0), 0x1010, "one", "")
	check(t, m.Binary("/opt/lib/app", nil, 0), 0x1010, "other", "")
	check(t, m.Binary("/opt/app", nil, 0), 0x1010, "", ambiguous)
}

func TestOverloadsHaveTheirParameters(t *testing.T) {
	names := [][2]string{
		{"_ZN2db5parseEi", "db::parse(int)"}, {"_ZN2db5parseEd", "db::parse(double)"}, {"_ZN2db5parseEd.cold", "db::parse(double)"},
		{"_ZN3Foo3getEv", "Foo::get()"}, {"_ZNK3Foo3getEv", "Foo::get() const"},
		{"_ZN3FooD0Ev", "Foo::~Foo"}, {"_ZN3FooD2Ev", "Foo::~Foo"},
		{"_Z4onlyi", "only"}, {"_Z4onlyi.part.0", "only"},
		{"_Z3maxIiET_S0_", "max<int>(int)"}, {"_Z3maxIiET_S0_S0_", "max<int>(int, int)"},
		{"_Znwm@@GLIBCXX_3.4", "operator new@@GLIBCXX_3.4"},
	}
	var symbols []Symbol
	for i, name := range names {
		symbols = append(symbols, Symbol{uint64(i), 1, name[0]})
	}
	app := Listed("app", symbols)
	for i, name := range names {
		check(t, app, uint64(i), name[1], "")
	}
}

func TestPathsStayUnderSymFS(t *testing.T) {
	m := symFS(t, map[string][]byte{"app": program(buildID, elf.SHT_SYMTAB, "outside")})
	m.SymFS = filepath.Join(m.SymFS, "root")
	check(t, m.Binary("/../app", nil, 0), 0x1010, "", notFound)
}

func TestJITMap(t *testing.T) {
	m := symFS(t, map[string][]byte{"tmp/perf-7.map": []byte("1000 20 old\nnoise\n0x1000 0x10 LazyCompile:*run app.js:1\n2000 10 other")})
	check(t, m.JIT(7), 0x1008, "LazyCompile:*run app.js:1", "")
	check(t, m.JIT(7), 0x2000, "other", "")
	check(t, m.JIT(8), 0x2000, "", noJITMap)
}

func TestWhereKernelSymbolsAreFound(t *testing.T) {
	kallsyms := []byte("402000 T _text\n402100 T schedule\n402200 T _etext\n")
	vmlinux := program(buildID, elf.SHT_SYMTAB, "_text", "schedule", "_etext")
	for name, data := range map[string][]byte{"cache/" + idPath + "/kallsyms": kallsyms, "kcore_dir/kallsyms": kallsyms, "boot/vmlinux-0.1": vmlinux} {
		m := symFS(t, map[string][]byte{name: data})
		m.Folder = m.SymFS
		image, modules := m.Kernel(Boot{BuildID: buildID, Anchor: "_text", Start: 0x9000})
		check(t, image, 0x9110, "schedule", "")
		check(t, modules, 0x402110, "", movedModules)
	}
	m := symFS(t, map[string][]byte{"boot/vmlinux-0.1": vmlinux, "hidden": []byte("0 T _text\n0 T schedule\n")})
	boot := Boot{BuildID: []byte("something else!!"), Anchor: "_text", Start: 0x402000}
	image, _ := m.Kernel(boot)
	check(t, image, 0x402110, "", noKernel)
	m.Kallsyms = filepath.Join(m.SymFS, "hidden")
	image, _ = m.Kernel(boot)
	check(t, image, 0x402110, "", hiddenKernel)
}

func FuzzBinary(f *testing.F) {
	f.Add(program(buildID, elf.SHT_SYMTAB, "label?", "_ZN2ns3Foo3barEi", "_RNvCs1234_7mycrate3foo"))
	for _, name := range []string{"amd64-shared", "arm64-static"} {
		data, err := os.ReadFile("../../../testdata/chain/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Add([]byte("1000 200 _Z3runv\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m := symFS(t, map[string][]byte{"app": data, "tmp/perf-1.map": data})
		for _, object := range []*Object{m.Binary("/app", nil, 0), m.JIT(1)} {
			for at := uint64(0x100); at < 0x1400; at += 0x40 {
				object.Lines(at)
				if object.binary != nil {
					object.Rule(unwind.AMD64, at, false)
				}
				if name, _, ok := object.Lookup(at); !ok && name != "" {
					t.Fatalf("%#x has no symbol, yet is called %q", at, name)
				}
			}
		}
	})
}

// A Go stack ends at runtime.goexit, though on x86-64 the call frame information says that it has a caller.
func TestGoStacksEndAtTheirRoots(t *testing.T) {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	f, err := elf.Open(path)
	if err != nil || f.Type != elf.ET_EXEC {
		t.Skip("the test is not an ELF program at a fixed address")
	}
	defer f.Close()
	callers := make([]uintptr, 8)
	callers = callers[:runtime.Callers(1, callers)]
	text, program := f.Section(".text"), (&Machine{SymFS: filepath.Dir(path)}).Binary("/"+filepath.Base(path), nil, 0)
	for i, pc := range callers {
		offset := uint64(pc) - text.Addr + text.Offset
		name, _, _ := program.Lookup(offset - 1)
		isRoot := program.Rule(unwind.AMD64, offset, true) == unwind.Outermost
		if want := runtime.FuncForPC(pc - 1).Name(); strings.TrimSuffix(name, ".abi0") != want || isRoot != (i == len(callers)-1) {
			t.Errorf("caller %d is %s, want %s; being the root is %v", i, name, want, isRoot)
		}
	}
}
