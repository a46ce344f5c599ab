package perfdata

import (
	"encoding/binary"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"tracetui/internal/store"
	"tracetui/readers/internal/perffile"
	"tracetui/readers/internal/symbols"
)

const unknownObject = "[unknown]"

// A namer gives names to addresses once loading has ended. It is all of the reader that the trace keeps.
type namer struct {
	machine        symbols.Machine
	spaces         spaces
	stacks         [][]stack // by worker
	buildIDs       map[string][]byte
	image, modules *symbols.Object
	embedded       func() map[string]*perffile.SymbolFile
	// labelsKernel is set if a tracepoint that has events names the kernel's addresses.
	labelsKernel bool

	mu      sync.Mutex
	objects map[objectKey]*symbols.Object
}

// An objectKey has those fields set that tell objects of its kind apart.
type objectKey struct {
	path, buildID string
	inode, size   uint64
	pid           int32
	embedded      *perffile.SymbolFile
}

func (n *namer) prepare(r *reader) {
	file := r.file
	n.spaces, n.objects, n.buildIDs = r.spaces, map[objectKey]*symbols.Object{}, map[string][]byte{}
	n.stacks = make([][]stack, len(r.decoders))
	for _, d := range r.workers() {
		n.stacks[d.worker] = d.stacks.stacks
	}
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
	r.b.Info.SymbolWarnings = n.warnings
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
		p.object, p.at = n.listed(file), s.address+file.Bias(&m.Mmap)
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

func (n *namer) listed(file *perffile.SymbolFile) *symbols.Object {
	return n.object(objectKey{embedded: file}, func() *symbols.Object {
		list := make([]symbols.Symbol, len(file.Symbols))
		for i, symbol := range file.Symbols {
			list[i] = symbols.Symbol(symbol)
		}
		return symbols.Listed(file.Path, list)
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

// frame names a site, and says how far into its function it is if that is known.
func (n *namer) frame(s site) (frame store.Frame, offset uint64) {
	p := n.locate(s)
	if s.returns {
		p.at--
	}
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
	return store.Frame{Symbol: name, Object: p.name}, offset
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
	return n.stacks[worker][index], true
}

// kernelSymbol names an address in a tracepoint's field.
func (n *namer) kernelSymbol(address uint64) (name string, offset uint64, ok bool) {
	return n.locate(site{view: n.spaces.kernel.latest(), mode: perffile.ModeKernel, address: address}).symbol()
}

// warnings covers the objects that events lie in.
func (n *namer) warnings() []string {
	used, seen := map[*symbols.Object]bool{}, map[site]bool{}
	if n.labelsKernel {
		used[n.image] = true
	}
	for _, s := range slices.Concat(n.stacks...) {
		for site := range s.sites() {
			if !seen[site] {
				seen[site], used[n.locate(site).object] = true, true
			}
		}
	}
	delete(used, nil)
	return symbols.Warnings(slices.Collect(maps.Keys(used)))
}
