package perfetto

import (
	"cmp"
	"fmt"
	"slices"

	"tracetui/internal/linux"
	"tracetui/internal/parallel"
	"tracetui/internal/store"
	"tracetui/readers/internal/perfetto/proto"
)

// maxQueued bounds the bundles that are decoded at once, where they are small.
const maxQueued = 4096

// A kernelReader decodes bundles of ftrace events, in three steps. Each is surveyed by itself. Then, in the file's
// order, each learns from those before it what it leaves unsaid. Then each is decoded by itself.
type kernelReader struct {
	*loader
	// known has the schema's types by number, and generic the others by group and name.
	known   []*layout
	generic map[[2]string]*layout
	symbols *symbolTable

	sources int
	cpus    map[store.Stream]*cpuState
	// changes has the new names and priorities of each pid, by time.
	changes map[int32][]change
	drains  uint32
	// drained is the time of the latest event so far, and lastCPU the CPU of the last bundle.
	drained int64
	lastCPU *cpuState

	queued   []bundle
	sections int64
	workers  []*bundleDecoder
}

// A kernelSource is a sequence that writes bundles.
type kernelSource struct {
	buffer string
	breaks int
	// types has those that its bundles described.
	types map[int]*layout
	// The recorder drains the CPUs in turn, and numbers pointers afresh in each round.
	drain      uint32
	drainCPU   uint64
	drainUntil int64
}

func newKernelReader(l *loader) *kernelReader {
	k := &kernelReader{
		loader: l, generic: map[[2]string]*layout{}, symbols: newSymbolTable(),
		cpus: map[store.Stream]*cpuState{}, changes: map[int32][]change{}, workers: make([]*bundleDecoder, parallel.Workers()),
	}
	l.kernel = k
	for _, d := range proto.KernelEvents() {
		t := l.newLayout(d)
		k.known = append(k.known, make([]*layout, max(d.Number+1-len(k.known), 0))...)
		k.known[d.Number] = t
		prepareMarkers(t)
	}
	k.known[proto.SchedWaking].addField(wakingFlags, store.Field{Name: "common_flags", Kind: store.Uint, Size: 4, Hidden: true}, half)
	return k
}

// A bundle is one that waits to be decoded.
type bundle struct {
	message  proto.Message
	sequence *sequence
	symbols  map[uint64]uint32
	// breaks counts the places before it where a bundle of its sequence may be missing.
	breaks int

	proto.Bundle
	survey
	start
}

// queue takes a packet whose memory stays valid until the next flush.
func (k *kernelReader) queue(s *sequence, p *proto.Packet) {
	if s.source == nil {
		s.source = new(kernelSource)
		// Two sources may both record an event. In buffers of their own, the model knows the copies.
		if k.sources++; k.sources > 1 && len(k.ftraceBuffers) > 1 {
			s.source.buffer = fmt.Sprint("source ", k.sources)
		}
	}
	// The packet that started the symbols afresh may be among what was damaged.
	if s.source.breaks != k.breaks && !p.ClearsState {
		s.symbols = nil
	}
	s.source.breaks = k.breaks
	k.queued = append(k.queued, bundle{message: p.Data, sequence: s, symbols: s.symbols, breaks: s.losses + k.breaks})
	if len(k.queued) == maxQueued {
		k.ok(k.flush())
	}
}

func (k *kernelReader) flush() error {
	bundles, first := k.queued, k.sections+1
	k.queued, k.sections = bundles[:0], k.sections+int64(len(bundles))
	defer clear(bundles)
	err := parallel.For(k.b.Context(), len(bundles), func(_, i int) error { return bundles[i].look(k.b) })
	damaged := 0
	for i := 0; i < len(bundles) && k.ok(err); i++ {
		if bundles[i].breaks += damaged; bundles[i].whole {
			k.link(&bundles[i])
		} else {
			damaged++
		}
	}
	k.faults[damagedPacket] += damaged
	k.breaks += damaged
	if k.err != nil {
		return k.err
	}
	return parallel.For(k.b.Context(), len(bundles), func(worker, i int) error {
		if k.workers[worker] == nil {
			k.workers[worker] = &bundleDecoder{kernelReader: k, w: k.b.NewWriter()}
		}
		return k.workers[worker].decode(&bundles[i], first+int64(i))
	})
}

// learnTypes takes in the types that a bundle has beyond the schema.
func (k *kernelReader) learnTypes(b *bundle) {
	typeOf := func(d proto.Description) *layout {
		key := [2]string{d.Group, d.Name}
		if k.generic[key] == nil && k.hold(len(d.Group)+len(d.Name)) {
			k.generic[key] = k.newLayout(d)
		}
		return k.generic[key]
	}
	for _, descriptor := range b.Descriptors {
		d, source := descriptor.Description(), b.sequence.source
		if source.types[d.Number] != nil || k.hold(mapEntryBytes) {
			put(&source.types, d.Number, typeOf(d))
		}
	}
	for _, example := range b.named {
		if k.generic[[2]string{"", string(example.Name())}] == nil {
			typeOf(example.Description())
		}
	}
}

func (k *kernelReader) finish() {
	k.markEnds()
	var states linux.States
	unnamed := 0
	for _, d := range k.workers {
		if d != nil {
			states.Join(&d.states)
			unnamed += d.unnamed
			k.faults[damagedEvent] += d.damaged
			k.faults[unknownType] += d.unknown
		}
	}
	switches := k.known[proto.SchedSwitch]
	switches.stored.Fields[switches.columns[prevState].index].Label = states.Label(k.b.Info.Kernel)
	for _, t := range k.known {
		if t != nil {
			t.dropUnseen()
		}
	}
	if unnamed > 0 && len(k.symbols.ids) == 0 {
		k.b.Info.SymbolWarnings = func() []string {
			return []string{"the kernel's functions have no names; record with symbolize_ksyms: true"}
		}
	}
}

// unknownSymbol is the id of every function that has no name.
const unknownSymbol = 1

// A symbolTable gives each of the kernel's functions one id for the whole trace.
type symbolTable struct {
	names []string
	ids   map[string]uint32
}

func newSymbolTable() *symbolTable {
	return &symbolTable{names: []string{unknownSymbol: "[unknown]"}, ids: map[string]uint32{}}
}

func (t *symbolTable) name(id int64) string {
	if uint64(id) < uint64(len(t.names)) {
		return t.names[id]
	}
	return ""
}

func (k *kernelReader) symbolID(name []byte) uint32 {
	t := k.symbols
	id, known := t.ids[string(name)]
	if !known && k.hold(mapEntryBytes+len(name)) {
		id, t.names = uint32(len(t.names)), append(t.names, string(name))
		t.ids[t.names[id]] = id
	}
	return id
}

// A change is a new name or priority. It makes stale what a compact switch said of a thread when it came to its CPU.
type change struct {
	time     int64
	pid      int32
	priority int32
	name     []byte // nil for a priority
}

func (k *kernelReader) noteChange(c change) {
	changes := k.changes[c.pid]
	k.changes[c.pid] = slices.Insert(changes, firstAfter(changes, c.time), c)
}

func firstAfter(changes []change, time int64) int {
	i, _ := slices.BinarySearchFunc(changes, time+1, func(c change, time int64) int { return cmp.Compare(c.time, time) })
	return i
}
