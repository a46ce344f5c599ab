package perfetto

import (
	"math"
	"slices"

	"tracetui/internal/store"
	"tracetui/readers/internal/perfetto/proto"
)

const (
	// mapEntryBytes is about what a map takes for a key and a value, beyond their text, with the garbage that its growth leaves.
	mapEntryBytes = 192
	// maxSources is more sources of kernel events than any recording has.
	maxSources = 16
)

// A loader follows the packets of a trace.
type loader struct {
	b *store.Builder
	// w takes all but the kernel's events. noCPU is their stream, unless they are samples.
	w                *store.Writer
	noCPU            store.StreamID
	added            int
	earliest, latest int64
	// err ends the loading once the packet is done.
	err error

	// ftraceBuffers has the recorder's buffer for each source of kernel events.
	ftraceBuffers []uint64

	sequences map[uint32]*sequence
	clocks    clocks
	tasks     tasks
	kernel    *kernelReader
	tracks    *trackReader
	samples   *sampleReader
	frames    *frameReader
	losses
}

func newLoader(b *store.Builder) (*loader, error) {
	l := &loader{b: b, w: b.NewWriter(), earliest: math.MaxInt64, sequences: map[uint32]*sequence{}}
	l.noCPU, l.err = b.Stream("", store.NoCPU)
	l.unread = map[proto.Kind]int{}
	l.clocks, l.tasks = newClocks(), newTasks(l)
	l.kernel, l.tracks, l.samples, l.frames = newKernelReader(l), newTrackReader(l), newSampleReader(l), newFrameReader(l)
	return l, l.err
}

// ok keeps the first error, and reports whether there has been none.
func (l *loader) ok(err error) bool {
	if l.err == nil {
		l.err = err
	}
	return l.err == nil
}

// hold accounts for memory that is kept to the end, and reports whether loading can go on.
func (l *loader) hold(bytes int) bool { return l.ok(l.b.Reserve(int64(bytes))) }

func (l *loader) add(time int64, stream store.StreamID, typ store.TypeID, pid int32, payload []byte) {
	l.earliest, l.latest = min(l.earliest, time), max(l.latest, time)
	l.w.Add(time, stream, typ, pid, payload)
	// A small packet may give many events, or a long one.
	const checkedEvery = 256
	if l.added++; l.added%checkedEvery == 0 {
		l.ok(l.b.Advance(0))
	}
}

func (l *loader) packet(p *proto.Packet) error {
	l.packets++
	if p.Machine != 0 {
		l.faults[otherMachine]++
		return nil
	}
	s := l.sequenceOf(p)
	if p.NeedsState && !s.hasState {
		l.faults[stateLost]++
		return l.err
	}
	if p.Defaults != nil {
		s.defaults = p.Defaults.Defaults()
	}
	l.intern(s, p.Interned)
	if p.Kind == proto.ClockSnapshot {
		l.snapshot(s, p.Data)
		return l.err
	}
	// Packets of any kind move an incremental clock.
	at := l.timeOf(s, p)
	switch p.Kind {
	case proto.FtraceEvents:
		l.kernel.queue(s, p)
	case proto.TrackEvents:
		l.tracks.event(s, p, at)
	case proto.TrackDescriptor:
		l.tracks.describe(p.Data.Track())
	case proto.PerfSample:
		l.samples.take(s, p.Data.Sample(), at)
	case proto.FrameTimeline:
		// Android writes 0 for a time that it does not know.
		at.known = at.known && p.Time != 0
		l.frames.take(p.Data.FrameEvent(), at)
	case proto.ProcessTree:
		l.tasks.readTree(p.Data, at)
	case proto.ProcessDescriptor:
		l.tasks.describe(p.Data.Process())
	case proto.ThreadDescriptor:
		s.thread, s.micros = p.Data.Thread()
		l.tasks.describe(s.thread)
	default:
		l.describe(p)
	}
	return l.err
}

// describe takes what a packet says of the recording as a whole.
func (l *loader) describe(p *proto.Packet) {
	switch p.Kind {
	case proto.SystemInfo:
		info, system := &l.b.Info, p.Data.System()
		if system.Release != "" {
			info.Kernel, info.Arch, info.Command, info.CPUs = system.Release, system.Arch, system.Recorder, system.CPUs
		}
	case proto.TraceConfig:
		l.ftraceBuffers = l.ftraceBuffers[:0]
		for buffer := range p.Data.FtraceBuffers() {
			if len(l.ftraceBuffers) < maxSources {
				l.ftraceBuffers = append(l.ftraceBuffers, buffer)
			}
		}
	case proto.TraceStats:
		var number uint64
		for buffer := range p.Data.Buffers() {
			hasKernel := len(l.ftraceBuffers) == 0 || slices.Contains(l.ftraceBuffers, number)
			l.noteBuffer(buffer, hasKernel)
			number++
		}
	case proto.FtraceStats:
		l.noteKernelLosses(p.Data.KernelLosses())
	default:
		if _, counted := l.unread[p.Kind]; !p.Kind.IsBookkeeping() && (counted || l.hold(mapEntryBytes)) {
			l.unread[p.Kind]++
		}
	}
}

func (l *loader) finish() error {
	l.tracks.finish()
	l.kernel.finish()
	l.frames.finish()
	l.tasks.finish()
	l.b.Info.Clock = l.clocks.name()
	l.report()
	return l.err
}
