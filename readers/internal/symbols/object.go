// Package symbols finds names for the addresses in a recording: in binaries,
// debug files, perf's build-id cache, kallsyms and the maps of JIT compilers.
// Nothing is opened until a name is asked for, and a file that is not the one
// recorded gives no names, since wrong ones are worse than none.
package symbols

import (
	"cmp"
	"sync"
)

// A Machine says where a recording was made, and where to look for its files.
type Machine struct {
	Host, Release string
	// SymFS is a copy of the machine's files, and Kallsyms of its /proc/kallsyms.
	SymFS, Kallsyms string
	// Folder is the recording's, if it has one: perf record --kcore leaves kallsyms there.
	Folder string

	listFiles sync.Once
	files     folder
}

// An Object is a binary, a kernel or a process's generated code. It is safe for concurrent use.
type Object struct {
	name string
	load func() (lookup, problem)
	// between is why an address that lies between the object's symbols has no name.
	between problem
	binary  *executable // nil for other objects
}

// VDSO is the name of the library that the kernel maps into every process.
const VDSO = "[vdso]"

type lookup func(at uint64) (name string, offset uint64, ok bool)

// A problem is why an object has no names, and what would help.
type problem string

const (
	notFound           problem = "binary not found (--symfs DIR says where a copy of the recorded machine's files is)"
	otherBuild         problem = "the binary here has another build id (--symfs DIR says where the recorded one is)"
	unverified         problem = "no build id was recorded, and the binary here may be another (--symfs / trusts it)"
	unreadable         problem = "not a readable ELF file"
	oversized          problem = "the binary is damaged, or a part of it is beyond the limits on size"
	stripped           problem = "the binary is stripped (install its debug symbols)"
	ambiguous          problem = "no build id was recorded, and several files under --symfs have that name (put the right one at its recorded path)"
	noVDSO             problem = "the recorded kernel's vdso is not here (perf archive packs it, with the other binaries)"
	noFunction         problem = "the address is in no function that the symbols list (a wrong frame pointer, or assembly code with no symbol)"
	notInJITMap        problem = "the map of generated code does not list the address (the runtime must write all its code there)"
	noFrameInformation problem = "the code has no usable call frame information (compile it with -fasynchronous-unwind-tables)"
	noJITMap           problem = "generated code has no map file (the runtime must write it to /tmp, or put it under --symfs DIR)"
	noKernel           problem = "no symbols of the recorded kernel are here (--kallsyms FILE takes a copy of its /proc/kallsyms)"
	otherKernel        problem = "kallsyms is that of another kernel"
	hiddenKernel       problem = "kallsyms has no addresses (copy it as root)"
	movedModules       problem = "the kernel's symbols are not from the recorded boot, and modules move (--kallsyms FILE)"
)

func newObject(name string, load func() (lookup, problem)) *Object {
	return &Object{name: name, load: sync.OnceValues(load), between: noFunction}
}

// Name is what people call the object.
func (o *Object) Name() string { return o.name }

// Lookup returns the function at a place, and how far into it that is. The
// place is an offset in the file for a binary, and otherwise an address.
func (o *Object) Lookup(at uint64) (name string, offset uint64, ok bool) {
	if find, _ := o.load(); find != nil {
		return find(at)
	}
	return "", 0, false
}

// HasNames reports whether the object has any symbols.
func (o *Object) HasNames() bool {
	_, why := o.load()
	return why == ""
}

// NoName says why an address in the object has no name, and what would help.
func (o *Object) NoName() string {
	_, why := o.load()
	if why == "" && o.binary != nil && !o.binary.symbols().full {
		why = o.binary.noSymbols()
	}
	return string(cmp.Or(why, o.between))
}
