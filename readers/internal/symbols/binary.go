package symbols

import (
	"cmp"
	"debug/elf"
	"path"
	"slices"
	"strings"
	"sync"

	"tracetui/readers/internal/unwind"
)

// An executable is a program or library. Each of its parts is read when it is first needed.
type executable struct {
	machine  *Machine
	recorded string
	// file is the one that was mapped. Its segments place everything, since those of a debug file have no place in it.
	file    func() (*elfFile, problem)
	symbols func() binarySymbols
	frames  func() []*unwind.Table
	source  func() sourceReader
}

type binarySymbols struct {
	*table
	// full is set when the symbols are not just the exported ones.
	full bool
	// golang is set if they are from a Go program's own table, which has source lines too.
	golang *goTable
}

// Binary returns the program or library that was mapped from a path. The build id and the inode may be unknown.
func (m *Machine) Binary(recorded string, buildID []byte, inode uint64) *Object {
	b := &executable{machine: m, recorded: strings.TrimSuffix(recorded, " (deleted)")}
	b.file = sync.OnceValues(func() (*elfFile, problem) { return m.findBinary(b.recorded, buildID, inode) })
	b.symbols, b.frames, b.source = sync.OnceValue(b.readSymbols), sync.OnceValue(b.readFrames), sync.OnceValue(b.readSource)
	o := newObject(path.Base(b.recorded), b.names)
	o.binary = b
	return o
}

func (b *executable) names() (lookup, problem) {
	if _, why := b.file(); why != "" {
		return nil, why
	}
	if len(b.symbols().symbols) == 0 {
		return nil, b.noSymbols()
	}
	return func(offset uint64) (string, uint64, bool) {
		if address, ok := b.address(offset); ok {
			return b.symbols().lookup(address)
		}
		return "", 0, false
	}, ""
}

// noSymbols says why a binary that is here gives no full list of its functions.
func (b *executable) noSymbols() problem {
	if file, _ := b.file(); file.oversized {
		return oversized
	}
	return stripped
}

// address returns where an offset in the file is when the file is loaded as it was linked.
func (b *executable) address(offset uint64) (uint64, bool) {
	file, _ := b.file()
	if file == nil {
		return 0, false
	}
	for _, p := range file.segments {
		if offset-p.Off < p.Filesz {
			return offset - p.Off + p.Vaddr, true
		}
	}
	return 0, false
}

// holder returns the binary or its debug file, whichever has a section, or nil.
func (b *executable) holder(section string) *elfFile {
	file, _ := b.file()
	if file.has(section) {
		return file
	}
	return b.machine.findDebugFile(b.recorded, file, section)
}

func (b *executable) readSymbols() (s binarySymbols) {
	file, _ := b.file()
	list := b.holder(".symtab").functions(elf.SHT_SYMTAB)
	if len(list) == 0 {
		list = file.miniDebugInfo().functions(elf.SHT_SYMTAB)
		if s.golang = readGoTable(file); s.golang != nil {
			list = append(list, s.golang.functions()...)
		}
		s.full = len(list) > 0
		list = append(file.functions(elf.SHT_DYNSYM), list...)
	} else {
		s.full = true
	}
	// A stub for a function that is chosen at run time is named after the function that chooses.
	own := newTable(list)
	s.table = newTable(append(readStubs(file, own), own.symbols...))
	return s
}

// readFrames returns the tables of call frame information. Code may be in either, as the flags of its compiler decide.
func (b *executable) readFrames() (tables []*unwind.Table) {
	file, _ := b.file()
	if data, address := file.section(".eh_frame"); data != nil {
		tables = append(tables, unwind.NewTable(unwind.Section{Data: data, Address: address}))
	}
	holder := b.holder(".debug_frame")
	if holder == nil {
		holder = file.miniDebugInfo()
	}
	if data, _ := holder.section(".debug_frame"); data != nil {
		tables = append(tables, unwind.NewTable(unwind.Section{Data: data, Debug: true}))
	}
	return tables
}

// Rule says how to find the caller of a frame whose address is at an offset in a binary. Where the binary
// has no call frame information for it, the rule is a guess. It is nil if the binary is not here.
func (o *Object) Rule(arch *unwind.Arch, offset uint64, returns bool) *unwind.Rule {
	b := o.binary
	address, ok := b.address(offset)
	if !ok {
		return nil
	}
	call := address
	if returns {
		call--
	}
	if returns && b.startsGoStack(call) {
		return unwind.Outermost
	}
	for _, table := range b.frames() {
		if rule := table.Rule(call); rule != nil {
			return rule
		}
	}
	name, into, named := b.symbols().lookup(address)
	const startUpCode = 64
	switch file, _ := b.file(); {
	case endsSignal(name):
		return arch.Signal
	case !returns && (named && into == 0 || strings.HasSuffix(name, stubSuffix)):
		return arch.Entry
	case address-file.entry < startUpCode && (!named || strings.Contains(name, "_start")):
		return unwind.Outermost
	}
	return arch.FramePointer
}

// goRoots are the functions at the bottom of Go's stacks, which its call frame information does not mark on x86-64.
// The last four move to another stack, of which a dump has nothing.
var goRoots = []string{"runtime.goexit", "runtime.rt0_go", "runtime.mstart", "runtime.clone",
	"runtime.mcall", "runtime.systemstack", "runtime.morestack", "runtime.asmcgocall"}

func (b *executable) startsGoStack(address uint64) bool {
	if file, _ := b.file(); !file.has(".go.buildinfo") {
		return false
	}
	name, _, _ := b.symbols().lookup(address)
	return slices.Contains(goRoots, strings.TrimSuffix(name, ".abi0"))
}

// endsSignal knows the C libraries', the kernel's and Go's names for the code to which a signal handler returns.
func endsSignal(name string) bool {
	return name == "__restore_rt" || name == "__kernel_rt_sigreturn" || strings.HasPrefix(name, "runtime.sigreturn")
}

// NoRule says why a binary does not lead to a frame's caller, and what would help.
func (o *Object) NoRule() string {
	_, why := o.binary.file()
	return string(cmp.Or(why, noFrameInformation))
}
