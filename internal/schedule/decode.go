package schedule

import (
	"math/bits"
	"slices"

	"tracetui/model"
)

// A step is one scheduler event, as the state machine takes it.
type step struct {
	ts int64
	// offset is that of the spans that it begins. Lying next to row, the two would be read as one, and wait for the write.
	offset uint32
	kind   stepKind
	row    int32
	cpu    int
	// At a switch, prev leaves the CPU in state and thread gets it. In a recording of some tasks only, either may be NoThread.
	prev, thread           model.Thread
	prevPriority, priority seenPriority
	state                  State
	// announced is set if row is the prelude of the record that gives the time.
	announced bool
	target    int // the CPU of a wakeup or a migration, or -1
}

func (s *step) stamp() stamp { return stamp{moment(s.row), s.offset} }

// A reading is what a record of a scheduler event says.
type reading struct {
	record                 uint32
	prevPID, pid           int32
	target                 int16
	prevPriority, priority seenPriority
	state                  State
	filled                 bool
}

// mostReadings keeps the readings in the processor's cache, which the records are too scattered for.
const mostReadings = 1 << 13

// A decoder makes steps of events.
type decoder struct {
	*Source
	recent     []reading
	recentBits uint
	// lastLetters spares most switches the parsing of their state.
	lastLetters string
	lastState   State
	perf        perfSwitches
}

func (s *Source) newDecoder() *decoder {
	size := uint(bits.Len(uint(min(s.trace.Len(), mostReadings-1))))
	return &decoder{Source: s, recent: make([]reading, 1<<size), recentBits: size, lastState: stateOf(""), perf: s.newPerfSwitches()}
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
	s.kind, s.ts, s.row, s.cpu = d.kinds[e.Type().ID()], e.Time(), int32(e.Row()), e.CPU()
	s.prev, s.announced = model.NoThread, false
	if s.kind == recordStep || s.kind == sampleStep || s.kind == preludeStep {
		s.prevPriority, s.priority = changingPriority, changingPriority
		return d.perf.decode(e, s)
	}
	record := e.Fingerprint()
	r := &d.recent[uint64(record*0x9e3779b1)<<d.recentBits>>32]
	if r.record != record || !r.filled {
		d.read(e, s.kind, r)
	}
	s.thread, s.state, s.target = d.trace.ThreadAt(int(r.pid), e), r.state, int(r.target)
	s.prevPriority, s.priority = r.prevPriority, r.priority
	if s.kind == switchStep || s.kind == execStep {
		s.prev = d.trace.ThreadAt(int(r.prevPID), e)
	}
	return true
}

func (d *decoder) read(e model.Event, kind stepKind, r *reading) {
	id := e.Type().ID()
	r.record, r.filled, r.target, r.state = e.Fingerprint(), true, -1, Unknown
	r.pid, r.prevPID = pidIn(d.pid[id], e), pidIn(d.prevPID[id], e)
	r.priority = priorityIn(d.prio[id], e)
	if kind == switchStep {
		r.prevPriority = priorityIn(d.prevPrio[id], e)
		if letters, _ := d.state[id].Text(e); letters != d.lastLetters {
			d.lastLetters, d.lastState = letters, stateOf(letters)
		}
		r.state = d.lastState
	} else if target, ok := d.target[id].Int(e); ok && target >= 0 && target < int64(d.cpus) {
		r.target = int16(target)
	}
}
