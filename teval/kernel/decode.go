package kernel

import (
	"tracetui/model"
)

// A step is one scheduler event, as the state machine takes it.
type step struct {
	ts  int64
	row int32
	// At a switch, prev leaves the CPU in state and thread gets it. In a recording of some tasks only, either may be NoThread.
	prev, thread model.Thread
	// target is the CPU of a wakeup or a migration. Either may be -1.
	cpu, target int16
	kind        stepKind
	state       State
	// announced is set if row is the prelude of the record that gives the time.
	announced bool
}

// A decoder makes steps of events.
type decoder struct {
	*Source
	perf perfSwitches
}

func (s *Source) newDecoder() *decoder {
	return &decoder{Source: s, perf: s.newPerfSwitches()}
}

// decode fills in a step, and reports false for an event that is only a part of one.
func (d *decoder) decode(e model.Event, s *step) bool {
	s.kind, s.ts, s.row, s.cpu = d.kinds[e.TypeID()], e.Time(), int32(e.Row()), int16(e.CPU())
	s.prev, s.announced = model.NoThread, false
	if s.kind == recordStep || s.kind == sampleStep || s.kind == preludeStep {
		return d.perf.decode(e, s)
	}
	id := e.TypeID()
	s.thread, s.target = d.thread(d.pid[id], e), -1
	if s.kind == switchStep || s.kind == execStep {
		s.prev = d.thread(d.prevPID[id], e)
	} else if target, ok := d.target[id].Int(e); ok && target >= 0 && target < int64(d.cpus) {
		s.target = int16(target)
	}
	if s.kind == switchStep {
		s.state = stateOf(d.Letters(e))
	}
	return true
}
