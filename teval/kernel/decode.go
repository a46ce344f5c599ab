package kernel

import (
	"math/bits"
	"slices"

	"tracetui/model"
)

// A step is one scheduler event, as the state machine takes it.
type step struct {
	ts  int64
	row int32
	// At a switch, prev leaves the CPU in state and thread gets it. In a recording of some tasks only, either may be NoThread.
	prev, thread model.Thread
	// target is the CPU of a wakeup or a migration. Either may be -1.
	cpu, target            int16
	kind                   stepKind
	state                  State
	prevPriority, priority seenPriority
	// announced is set if row is the prelude of the record that gives the time.
	announced bool
}

// A reading is what a record of a scheduler event says, in a quarter of a cache line.
type reading struct {
	record uint32
	pid    int32
	// other is the pid that leaves at a switch or an exec, and otherwise the target.
	other                  int32
	prevPriority, priority seenPriority
	state                  State
	filled                 bool
}

// mostReadings keeps the readings in the processor's cache, which the records are too scattered for.
const mostReadings = 1 << 13

// stateSlots is a prime that gives each bit of prev_state a slot of its own.
const stateSlots = 61

// A numberedState is what a value of a prev_state field means.
type numberedState struct {
	field  *model.Field
	number int64
	state  State
}

// A decoder makes steps of events.
type decoder struct {
	*Source
	recent []reading
	// states spares most switches the wording of their state, and the parsing of that.
	states [stateSlots]numberedState
	perf   perfSwitches
}

func (s *Source) newDecoder() *decoder {
	size := uint(bits.Len(uint(min(s.trace.Len(), mostReadings-1))))
	return &decoder{Source: s, recent: make([]reading, 1<<size), perf: s.newPerfSwitches()}
}

// decodeAll appends the steps of some rows.
func (d *decoder) decodeAll(batch []step, rows []int32) []step {
	count := len(batch)
	batch = slices.Grow(batch, len(rows))[:count+len(rows)]
	for _, row := range rows {
		if d.decode(d.trace.Event(int(row)), &batch[count]) {
			count++
		}
	}
	return batch[:count]
}

// decode fills in a step, and reports false for an event that is only a part of one.
func (d *decoder) decode(e model.Event, s *step) bool {
	s.kind, s.ts, s.row, s.cpu = d.kinds[e.Type().ID()], e.Time(), int32(e.Row()), int16(e.CPU())
	s.prev, s.announced = model.NoThread, false
	if s.kind == recordStep || s.kind == sampleStep || s.kind == preludeStep {
		s.prevPriority, s.priority = changingPriority, changingPriority
		return d.perf.decode(e, s)
	}
	r := d.readingOf(e)
	if r.record != e.Fingerprint() || !r.filled {
		d.read(e, s.kind, r)
	}
	s.thread, s.state = d.trace.ThreadAt(int(r.pid), e), r.state
	s.prevPriority, s.priority = r.prevPriority, r.priority
	if s.kind.hasPrev() {
		s.prev = d.trace.ThreadAt(int(r.other), e)
	} else {
		s.target = int16(r.other)
	}
	return true
}

// readingOf gives neighbouring entries to records that were stored one after another, so that they share cache lines.
func (d *decoder) readingOf(e model.Event) *reading {
	return &d.recent[int(e.Fingerprint()>>2)&(len(d.recent)-1)]
}

func (k stepKind) hasPrev() bool { return k == switchStep || k == execStep }

func (d *decoder) read(e model.Event, kind stepKind, r *reading) {
	id := e.Type().ID()
	r.record, r.filled = e.Fingerprint(), true
	r.pid, r.priority, r.other = pidIn(d.pid[id], e), priorityIn(d.prio[id], e), -1
	if kind.hasPrev() {
		r.other = pidIn(d.prevPID[id], e)
	} else if target, ok := d.target[id].Int(e); ok && target >= 0 && target < int64(d.cpus) {
		r.other = int32(target)
	}
	if kind == switchStep {
		r.state, r.prevPriority = d.stateIn(d.state[id], e), priorityIn(d.prevPrio[id], e)
	}
}

func (d *decoder) stateIn(field *model.Field, e model.Event) State {
	number, isNumber := field.Int(e)
	if !isNumber {
		return stateOf(d.Letters(e))
	}
	known := &d.states[uint64(number)%stateSlots]
	if known.field != field || known.number != number {
		*known = numberedState{field, number, stateOf(d.Letters(e))}
	}
	return known.state
}
