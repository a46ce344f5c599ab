package proto

import (
	"cmp"
	"iter"
)

// Sampling says what a sequence's samples are of. One of Period and Frequency is set.
type Sampling struct {
	Event             string // as perf names it
	IsClock           bool
	Period, Frequency uint64
}

// counters is in the order of the schema's numbers, from 1.
var counters = []string{
	"cpu-clock", "page-faults", "task-clock", "context-switches", "cpu-migrations", "minor-faults", "major-faults",
	"alignment-faults", "emulation-faults", "cycles", "instructions", "cache-references", "cache-misses", "branches",
	"branch-misses", "bus-cycles", "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles",
}

func (m Message) sampling() Sampling {
	event := counters[0]
	if counter := m.Uint(4); counter-1 < uint64(len(counters)) {
		event = counters[counter-1]
	} else if counter != 0 || m.message(3) != nil || m.message(5) != nil {
		event = cmp.Or(m.message(3).string(1), "raw")
	}
	return Sampling{Event: cmp.Or(m.string(10), event), IsClock: event == "cpu-clock" || event == "task-clock", Period: m.Uint(1), Frequency: m.Uint(2)}
}

// A Sample is one of perf's, or a report of some that were lost.
type Sample struct {
	CPU      uint64
	PID, TID int32
	Stack    uint64 // in Stacks, or 0
	Count    uint64 // of the sampled event on this CPU so far
	Lost     int64
	IsSample bool
}

// Sample decodes a PerfSample.
func (m Message) Sample() Sample {
	_, hasThread := m.find(3)
	return Sample{CPU: m.Uint(1), PID: m.int32(2), TID: m.int32(3), Stack: m.Uint(4), Count: m.Uint(6), Lost: m.int(17), IsSample: hasThread}
}

// Frames yields the ids of a stack's frames, outermost first.
func (e Entry) Frames() iter.Seq[uint64] { return Message(e).numbers(2) }

// A Frame is a place in a binary.
type Frame struct {
	Function, Binary string // either may be empty
	Offset           uint64
}

// Frame decodes an entry of Frames. Its binary is the last part of its mapping's path.
func (e Entry) Frame(interned Lookup) Frame {
	m := Message(e)
	var lastPart uint64
	for lastPart = range Message(interned(Mappings, m.Uint(3))).numbers(7) {
	}
	return Frame{Function: string(interned(FunctionNames, m.Uint(2)).Text()), Binary: string(interned(MappingPaths, lastPart).Text()), Offset: m.Uint(4)}
}
