package perfetto

import (
	"fmt"
	"slices"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/readers/internal/perfetto/proto"
)

// maxInterned bounds the memory of one sequence's tables.
const maxInterned = 1 << 30

// A sequence is one writer of packets.
type sequence struct {
	*state
	// hasState is false until the writer starts its tables afresh, and again after a loss.
	hasState bool
	// held is the most memory that its tables have taken.
	held   int
	clocks map[proto.ClockID]*privateClock

	// lastEvent is the time of its latest track event, if it hasEvents.
	lastEvent int64
	hasEvents bool
	// losses counts the places where packets of it are missing. startsWhole says that none is before its first.
	losses      int
	startsWhole bool
	source      *kernelSource
	// counts holds what each CPU's counter was at its last sample.
	counts map[uint64]uint64
}

// state is what a sequence's packets leave for later ones, until one clears it.
type state struct {
	defaults proto.Defaults
	entries  map[entryKey]proto.Entry
	bytes    int
	// isKept is set once an event that waits for its track refers to it.
	isKept bool
	// symbols and stacks lead from the sequence's ids to those of the whole trace.
	symbols map[uint64]uint32
	stacks  map[uint64]uint32
	// totals has the values of incremental counters, by track.
	totals map[uint64]proto.Number

	// The oldest writers have no tracks. They name their thread, and a time that events count from.
	thread proto.Task
	micros int64
}

type entryKey struct {
	table proto.Table
	id    uint64
}

func (s *state) lookup(table proto.Table, id uint64) proto.Entry {
	return s.entries[entryKey{table, id}]
}

// put adds to a map that may be nil, as most of a sequence's stay empty.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

func (l *loader) sequenceOf(p *proto.Packet) *sequence {
	s := l.sequences[p.Sequence]
	switch {
	case s == nil:
		s = &sequence{state: new(state), startsWhole: p.First || !p.AfterLoss}
		l.sequences[p.Sequence] = s
		l.hold(8 * mapEntryBytes)
	case p.AfterLoss && !p.First:
		l.faults[packetsLost]++
		s.losses++
		l.tracks.breakOff(s)
		s.replace(&state{thread: s.thread}, false)
	}
	if p.ClearsState {
		s.replace(new(state), true)
	}
	return s
}

func (s *sequence) replace(next *state, isValid bool) {
	if s.isKept {
		s.held -= s.bytes
	}
	s.state, s.hasState = next, isValid
}

func (l *loader) addGap(stream store.StreamID, time int64) {
	if l.hold(mapEntryBytes) {
		l.b.AddGap(store.Gap{Stream: stream, Time: time})
	}
}

// grow accounts for more memory in a sequence's tables. That of those which it cleared is used again.
func (l *loader) grow(s *sequence, bytes int) bool {
	if s.bytes += bytes; s.bytes > maxInterned {
		return l.ok(fmt.Errorf("one writer interns more than %s, which is the limit", units.Bytes(maxInterned)))
	}
	more := max(s.bytes-s.held, 0)
	s.held += more
	return l.hold(more)
}

func (l *loader) intern(s *sequence, interned proto.Message) {
	for f := interned.Fields(); f.Next() && l.err == nil; {
		table, entry := proto.Table(f.Number), proto.Entry(f.Bytes)
		key := entryKey{table, entry.ID()}
		if !table.IsRead() || s.entries[key] == nil && !l.grow(s, mapEntryBytes) || !l.grow(s, max(len(entry)-len(s.entries[key]), 0)) {
			continue
		}
		put(&s.entries, key, slices.Clone(entry))
		if table == proto.KernelSymbols {
			put(&s.symbols, key.id, l.kernel.symbolID(entry.Text()))
		}
	}
}
