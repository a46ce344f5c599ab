package perfdata

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"path"
	"strings"
	"sync"

	"tracetui/internal/store"
	"tracetui/readers/internal/perffile"
	"tracetui/readers/internal/symbols"
)

const unknownObject = "[unknown]"

// A namer finds the objects that hold addresses, and gives the addresses names. It is all of the reader that the trace keeps.
type namer struct {
	machine        symbols.Machine
	spaces         spaces
	stacks         [][]countedStack // by worker
	buildIDs       map[string][]byte
	image, modules *symbols.Object
	embedded       func() map[string]*perffile.SymbolFile
	// labelsKernel is set if a tracepoint that has events names the kernel's addresses.
	labelsKernel bool
	dumpSize     uint32 // the most bytes of stack that a sample was to have

	mu      sync.Mutex
	objects map[objectKey]*symbols.Object
	named   map[site]naming
	lines   map[site][]symbols.Line
}

// An objectKey has those fields set that tell objects of its kind apart.
type objectKey struct {
	path, buildID string
	inode, size   uint64
	pid           int32
	embedded      *perffile.SymbolFile
}

func (n *namer) prepare(file *perffile.File, spaces spaces) {
	n.spaces, n.objects, n.buildIDs = spaces, map[objectKey]*symbols.Object{}, map[string][]byte{}
	boot := n.boot()
	boot.Kallsyms = file.Kallsyms
	for _, entry := range file.BuildIDs {
		if entry.Mode > perffile.ModeUser {
			continue
		}
		n.buildIDs[entry.Path] = entry.ID
		if boot.BuildID == nil && (entry.Path == symbols.KernelName || entry.Mode == perffile.ModeKernel && strings.Contains(entry.Path, "vmlinux")) {
			boot.BuildID = entry.ID
		}
	}
	n.image, n.modules = n.machine.Kernel(boot)
	embedded := file.Symbols // and not the file, which may hold the whole input
	n.embedded = sync.OnceValue(func() map[string]*perffile.SymbolFile {
		files := map[string]*perffile.SymbolFile{}
		for _, f := range embedded.Files() {
			files[f.Path] = &f
		}
		return files
	})
}

// keepStacks takes the stacks from the decoders, once they have finished.
func (n *namer) keepStacks(r *reader) {
	n.stacks, n.named, n.lines = make([][]countedStack, len(r.decoders)), map[site]naming{}, map[site][]symbols.Line{}
	for _, d := range r.workers() {
		n.stacks[d.worker] = d.stacks.stacks
	}
	for _, a := range r.file.Attrs {
		n.dumpSize = max(n.dumpSize, a.UserStack)
	}
	r.b.Info.SymbolWarnings = sync.OnceValue(n.warnings)
}

// boot reads the mapping of the kernel's image, which is named after the symbol whose address is its offset.
func (n *namer) boot() symbols.Boot {
	image := n.spaces.image
	if image == nil {
		return symbols.Boot{}
	}
	anchor := strings.Trim(strings.TrimPrefix(image.Path, strings.TrimSuffix(symbols.KernelName, "]")), "].")
	boot := symbols.Boot{BuildID: image.BuildID, Anchor: anchor, Start: image.Offset}
	// Older versions of perf end the mapping at the first module, or with the address space.
	const largestImage = 256 << 20
	if end := image.Start + image.Size; image.Start != 0 && image.Size < largestImage && end > image.Start && n.spaces.find(n.spaces.kernel.latest(), end+1) == nil {
		boot.End = end
	}
	return boot
}

// A place is a site in terms of the object that holds it.
type place struct {
	object *symbols.Object // nil if none is known
	name   string          // of the object
	at     uint64          // as the object counts
	// offset is shown where there is no symbol, unless it is the address itself.
	offset uint64
}

func (n *namer) locate(s site) place {
	m := n.spaces.find(s.view, s.address)
	var p place
	switch {
	case s.mode > perffile.ModeUser || m == nil && s.mode != perffile.ModeKernel:
		return place{name: unknownObject, offset: s.address}
	case m == nil:
		p = place{n.image, symbols.KernelName, s.address, s.address}
		if m = n.spaces.image; m == nil {
			return p
		}
		if s.address >= m.Offset && s.address-m.Start < m.Size {
			p.offset -= m.Offset
		} else {
			p.name = unknownObject
		}
	case m.function:
		code := n.object(objectKey{path: m.Path, size: m.Size}, func() *symbols.Object {
			return symbols.Listed(symbols.KernelName, []symbols.Symbol{{Size: m.Size, Name: m.Path}})
		})
		return place{code, code.Name(), s.address - m.Start, s.address}
	case m.kernel:
		name, _, _ := strings.Cut(strings.Trim(path.Base(m.Path), "[]"), ".ko")
		p = place{n.modules, "[" + strings.ReplaceAll(name, "-", "_") + "]", s.address, s.address - m.Start}
	case symbols.IsAnonymous(m.Path):
		pid := n.spaces.all[s.view.space].pid
		code := n.object(objectKey{pid: pid}, func() *symbols.Object { return n.machine.JIT(pid) })
		p = place{code, code.Name(), s.address, s.address}
	default:
		file, offset := n.binary(m), s.address-m.Start+m.Offset
		p = place{file, file.Name(), offset, offset}
	}
	if file := n.embedded()[m.Path]; file != nil {
		p.object = n.object(objectKey{embedded: file}, func() *symbols.Object { return symbols.Listed(file.Path, file.Symbols) })
		p.at = s.address + file.Bias(&m.Mmap)
	}
	return p
}

func (n *namer) binary(m *mapping) *symbols.Object {
	id := m.BuildID
	if id == nil {
		id = n.buildIDs[m.Path]
	}
	return n.object(objectKey{path: m.Path, buildID: string(id), inode: m.Inode}, func() *symbols.Object {
		return n.machine.Binary(m.Path, id, m.Inode)
	})
}

// object makes each object once, so that its symbols are read once.
func (n *namer) object(key objectKey, create func() *symbols.Object) *symbols.Object {
	n.mu.Lock()
	defer n.mu.Unlock()
	object := n.objects[key]
	if object == nil {
		object = create()
		n.objects[key] = object
	}
	return object
}

func (p place) symbol() (name string, offset uint64, ok bool) {
	if p.object == nil {
		return "", 0, false
	}
	return p.object.Lookup(p.at)
}

// A naming is what a site is called.
type naming struct {
	store.Frame
	why    string // it has no symbol, if so
	offset uint64 // into its function, if that is known
}

// incomplete is the outermost frame of a stack that could not be unwound to its end.
var incomplete = store.Frame{Symbol: "[incomplete]", Object: unknownObject}

func (n *namer) name(s site) naming { return remembered(n, n.named, s, n.lookUp) }

// remembered works out what is asked of a site once, since a site is in many stacks.
func remembered[V any](n *namer, known map[site]V, s site, find func(site) V) V {
	n.mu.Lock()
	value, found := known[s]
	n.mu.Unlock()
	if !found {
		value = find(s)
		n.mu.Lock()
		known[s] = value
		n.mu.Unlock()
	}
	return value
}

func (n *namer) readLines(s site) []symbols.Line {
	if p := n.locateCall(s); p.object != nil {
		return p.object.Lines(p.at)
	}
	return nil
}

// locateCall locates the instruction of a site, which for a return address is the call before it.
func (n *namer) locateCall(s site) place {
	p := n.locate(s)
	if s.returns {
		p.at--
	}
	return p
}

func (n *namer) lookUp(s site) naming {
	p := n.locateCall(s)
	name, offset, ok := p.symbol()
	switch {
	case ok && p.name == unknownObject: // the kernel has code outside the range that perf records
		p.name = p.object.Name()
	case ok:
	case p.offset == s.address:
		name = fmt.Sprintf("%#x", s.address)
	default:
		name = fmt.Sprintf("%s+%#x", p.name, p.offset)
	}
	result := naming{Frame: store.Frame{Symbol: name, Object: p.name}, offset: offset}
	if !ok {
		result.why = noName(s, p)
	}
	return result
}

// locations yields a site's frame, after those of the functions that were inlined there.
func (n *namer) locations(s site, yield func(store.Location) bool) bool {
	frame := n.name(s).Frame
	lines := remembered(n, n.lines, s, n.readLines)
	if len(lines) == 0 {
		return yield(store.Location{Frame: frame})
	}
	for _, line := range lines {
		location := store.Location{Frame: frame, File: line.File, Line: line.Number, Inlined: line.Inlined != ""}
		location.Symbol = cmp.Or(line.Inlined, frame.Symbol)
		if !yield(location) {
			return false
		}
	}
	return true
}

// stackAt returns the stack whose id is at an offset in a payload.
func (n *namer) stackAt(payload []byte, at int) (stack, bool) {
	if len(payload) < at+8 {
		return "", false
	}
	worker, index := binary.LittleEndian.Uint32(payload[at+4:]), binary.LittleEndian.Uint32(payload[at:])
	if worker >= uint32(len(n.stacks)) || index >= uint32(len(n.stacks[worker])) {
		return "", false
	}
	return n.stacks[worker][index].stack, true
}

// kernelSymbol names an address in a tracepoint's field.
func (n *namer) kernelSymbol(address uint64) (name string, offset uint64, ok bool) {
	return n.locate(site{view: n.spaces.kernel.latest(), mode: perffile.ModeKernel, address: address}).symbol()
}
