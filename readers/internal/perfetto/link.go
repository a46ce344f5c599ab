package perfetto

import (
	"cmp"
	"maps"
	"slices"

	"tracetui/internal/store"
	"tracetui/readers/internal/perfetto/proto"
)

// A holder is the thread that has a CPU. Compact events do not say who that is.
type holder struct {
	pid, priority int32
	name          []byte
	since         int64
}

var nobody = holder{pid: store.NoPID}

func holderFrom(e *proto.Event) holder { return holder{e.PID, e.Priority, e.Name, e.Time} }

// A survey is what a bundle has for those after it.
type survey struct {
	whole bool
	// first and last are the times of its events, or 0.
	first, last int64
	// leaves is whom its last compact switch brings, if it has one.
	leaves    holder
	hasSwitch bool
	changes   []change
	// named has the first event of each type that spells out its own name.
	named []proto.Generic
}

// look surveys a bundle.
func (b *bundle) look(builder *store.Builder) (err error) {
	if b.Bundle, b.whole = b.message.Bundle(); !b.whole || b.CPU >= store.MaxCPUs {
		b.whole = false
		return nil
	}
	var names map[string]bool
	for c := b.Events(); c.Next() && err == nil; {
		b.first, b.last = cmp.Or(b.first, c.Time), max(b.last, c.Time)
		switch {
		case c.Type == proto.SchedSwitch && c.IsCompact:
			b.leaves, b.hasSwitch = holderFrom(&c.Event), true
		case c.Type == proto.TaskRename:
			pid, name := c.Rename()
			b.changes = append(b.changes, change{time: c.Time, pid: pid, name: append([]byte{}, name...)})
			err = builder.Reserve(int64(2*mapEntryBytes + len(name)))
		case c.Type == proto.SetPriority:
			pid, priority := c.NewPriority()
			b.changes = append(b.changes, change{time: c.Time, pid: pid, priority: priority})
			err = builder.Reserve(2 * mapEntryBytes)
		case c.Type == proto.NamedGeneric:
			if example := proto.Generic(c.Body); !names[string(example.Name())] && len(names) <= store.MaxTypes {
				put(&names, string(example.Name()), true)
				b.named = append(b.named, example)
			}
		}
	}
	return err
}

// A start is what a bundle learns from those before it.
type start struct {
	stream store.StreamID
	holder holder
	drain  uint32
}

// A cpuState is what is known of a CPU after the bundles so far.
type cpuState struct {
	stream   store.StreamID
	sequence *sequence
	holder   holder
	// breaks is that of its last bundle. overran is set until an event follows the kernel's loss.
	breaks  int
	overran bool
	// last is the time of its last event, as the file has it.
	last int64
	// On the trace's clock, its events are whole from one time until at least another, gaps aside.
	from, until, end int64
	// lacksStart is set if its sequence may have begun before the file does, and hasEarlier if the CPU is known to have had events then.
	lacksStart, hasEarlier bool
}

func (k *kernelReader) cpuOf(b *bundle) *cpuState {
	stream := store.Stream{Buffer: b.sequence.source.buffer, CPU: int(b.CPU)}
	cpu := k.cpus[stream]
	if cpu == nil {
		id, err := k.b.Stream(stream.Buffer, stream.CPU)
		k.ok(err)
		cpu = &cpuState{stream: id, holder: nobody, lacksStart: !b.sequence.startsWhole || b.breaks > 0, breaks: b.breaks}
		if cpu.hasEarlier = b.Previous > 0; cpu.hasEarlier {
			cpu.from = b.Previous + b.Offset + 1
		}
		k.cpus[stream] = cpu
	}
	return cpu
}

func (k *kernelReader) link(b *bundle) {
	k.learnTypes(b)
	for _, c := range b.changes {
		k.noteChange(c)
	}
	if b.first != 0 {
		at := k.clocks.convert(b.Clock, b.first+b.Offset)
		k.isUsable(at)
		b.Offset = at.time - b.first
	}
	cpu := k.cpuOf(b)
	// Packets that were lost may have been other CPUs'. The time of the event before tells.
	missesBundle := b.breaks != cpu.breaks && (b.Previous == 0 || b.Previous != cpu.last)
	cpu.overran = cpu.overran || b.Overrun || missesBundle
	cpu.sequence, cpu.breaks = b.sequence, b.breaks
	if b.first == 0 {
		return
	}
	first, last := b.first+b.Offset, b.last+b.Offset
	if cpu.overran {
		k.addGap(cpu.stream, first)
		cpu.overran, cpu.holder = false, nobody
	}
	b.start = start{cpu.stream, cpu.holder, k.drainOf(b)}
	if b.hasSwitch {
		cpu.holder = b.leaves
		cpu.holder.name = slices.Clone(cpu.holder.name)
	}
	k.earliest, k.drained, k.lastCPU = min(k.earliest, first), max(k.drained, last), cpu
	// The CPU was drained after the events that stand before its own in the file.
	cpu.from, cpu.until, cpu.end, cpu.last = cmp.Or(cpu.from, first), k.drained, last, b.last
}

// drainOf keeps to a round of the recorder's only where that is sure: a later CPU has an event that was there when an earlier one was drained.
func (k *kernelReader) drainOf(b *bundle) uint32 {
	s := b.sequence.source
	if b.CPU < s.drainCPU || b.first > s.drainUntil {
		k.drains++
		s.drain = k.drains
	}
	s.drainCPU, s.drainUntil = b.CPU, max(s.drainUntil, b.last)
	return s.drain
}

// markEnds puts a gap where a CPU's events start late or stop early.
func (k *kernelReader) markEnds() {
	for _, cpu := range slices.SortedFunc(maps.Values(k.cpus), func(x, y *cpuState) int { return cmp.Compare(x.stream, y.stream) }) {
		if cpu.last == 0 {
			continue
		}
		if cpu.lacksStart && (cpu.hasEarlier || k.kernelBuffer.Wrapped) {
			k.addGap(cpu.stream, cpu.from)
		}
		// The rest of the last bundle's drain may be missing too.
		if cpu == k.lastCPU {
			cpu.until = cpu.end
		}
		if cpu.overran || k.kernelBuffer.Filled || cpu.breaks != cpu.sequence.losses+k.breaks {
			k.addGap(cpu.stream, cpu.until+1)
		}
	}
}
