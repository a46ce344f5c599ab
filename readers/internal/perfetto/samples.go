package perfetto

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"tracetui/internal/store"
	"tracetui/readers/internal/perfetto/proto"
	"tracetui/readers/internal/symbols"
)

// A sampleReader stores the samples of perf. A payload is a period, and the index of a stack.
type sampleReader struct {
	*loader
	types   map[string]store.TypeID
	streams map[uint64]store.StreamID
	stacks  *stackTable
}

// A stackTable holds each stack's frames by their ids, innermost first.
type stackTable struct {
	stacks [][]uint32
	frames []proto.Frame
	ids    map[proto.Frame]uint32
}

func newSampleReader(l *loader) *sampleReader {
	return &sampleReader{loader: l, types: map[string]store.TypeID{}, streams: map[uint64]store.StreamID{}, stacks: new(stackTable)}
}

func (r *sampleReader) take(s *sequence, sample proto.Sample, at moment) {
	r.b.Info.Lost += max(sample.Lost, 0)
	if !sample.IsSample || !r.isUsable(at) {
		return
	}
	if sample.CPU >= store.MaxCPUs {
		r.faults[damagedPacket]++
		return
	}
	sampling := s.defaults.Sampling
	if sampling.Event == "" {
		sampling.Event, sampling.IsClock = "cpu-clock", true
	}
	period := r.periodOf(s, sample, sampling)
	stack, hasStack := r.stackOf(s, sample.Stack)
	if !hasStack {
		r.faults[noStack]++
		return
	}
	stream, known := r.streams[sample.CPU]
	if !known {
		var err error
		stream, err = r.b.Stream("", int(sample.CPU))
		r.streams[sample.CPU] = stream
		r.ok(err)
	}
	r.tasks.noteProcess(sample.TID, sample.PID)
	var payload [12]byte
	binary.LittleEndian.PutUint64(payload[:], period)
	binary.LittleEndian.PutUint32(payload[8:], stack)
	r.add(at.time, stream, r.typeOf(sampling), sample.TID, payload[:])
}

// periodOf prefers what was asked for. The gain of the CPU's count includes the samples of any processes that the recorder left out.
func (r *sampleReader) periodOf(s *sequence, sample proto.Sample, sampling proto.Sampling) uint64 {
	switch {
	case sampling.Period > 0:
		return sampling.Period
	case sampling.IsClock && sampling.Frequency > 0:
		return uint64(time.Second) / sampling.Frequency
	}
	before, counted := s.counts[sample.CPU]
	if counted || r.hold(mapEntryBytes) {
		put(&s.counts, sample.CPU, sample.Count)
	}
	// The first count is of all that came before, which a ring may have lost.
	if !counted && !s.startsWhole || sample.Count <= before {
		return 1
	}
	return sample.Count - before
}

func (r *sampleReader) typeOf(sampling proto.Sampling) store.TypeID {
	id, known := r.types[sampling.Event]
	if !known {
		var err error
		id, err = r.b.AddType(&store.Type{
			System: "perf", Name: sampling.Event, Fields: []store.Field{{Name: "period", Kind: store.Uint, Size: 8}},
			Weight: "period", WeightIsTime: sampling.IsClock, Stack: r.stacks.append, StackKey: stackIn,
		})
		r.types[sampling.Event] = id
		r.ok(err)
		r.hold(4*mapEntryBytes + len(sampling.Event))
	}
	return id
}

func (r *sampleReader) stackOf(s *sequence, id uint64) (index uint32, found bool) {
	entry, t := s.lookup(proto.Stacks, id), r.stacks
	if index, known := s.stacks[id]; known || entry == nil {
		return index, known
	}
	// An id takes at least a byte of the entry.
	if !r.hold(mapEntryBytes + 4*len(entry)) {
		return 0, false
	}
	var stack []uint32
	for frameID := range entry.Frames() {
		frame := s.lookup(proto.Frames, frameID).Frame(s.lookup)
		number, known := t.ids[frame]
		if !known && r.hold(2*mapEntryBytes+len(frame.Function)+len(frame.Binary)) {
			number, t.frames = uint32(len(t.frames)), append(t.frames, frame)
			put(&t.ids, frame, number)
		}
		stack = append(stack, number)
	}
	slices.Reverse(stack)
	index, t.stacks = uint32(len(t.stacks)), append(t.stacks, stack)
	put(&s.stacks, id, index)
	return index, true
}

func stackIn(payload []byte) uint64 { return uint64(binary.LittleEndian.Uint32(payload[8:])) }

func (t *stackTable) append(dst []store.Frame, payload []byte) []store.Frame {
	for _, id := range t.stacks[stackIn(payload)] {
		f := t.frames[id]
		frame := store.Frame{Symbol: symbols.Demangle(f.Function), Object: cmp.Or(f.Binary, "[unknown]")}
		if f.Binary == "kernel" {
			frame.Object = "[kernel.kallsyms]"
		}
		if f.Function == "" {
			frame.Symbol = fmt.Sprintf("%s+%#x", frame.Object, f.Offset)
		}
		dst = append(dst, frame)
	}
	return dst
}
