package schedule

import (
	"context"
	"math/bits"
	"slices"

	"tracetui/model"
)

// A reading is what a record of a scheduler event says.
type reading struct {
	record       uint32
	prevPID, pid int32
	target       int16
	state        State
	filled       bool
}

// mostReadings keeps the readings in the processor's cache, which the records are too scattered for.
const mostReadings = 1 << 14

// Replay visits the steps of some kinds, and the gaps among them. The Step is reused.
func (s *Source) Replay(ctx context.Context, kinds StepKind, visit func(*Step), lost func(model.Gap)) {
	types := slices.DeleteFunc(slices.Concat(s.Switches, s.Wakes, s.migrations, s.execs),
		func(t *model.Type) bool { return s.kinds[t.ID()]&kinds == 0 })
	var perf perfSwitches
	if s.form != tracepoints {
		perf = s.newPerfSwitches()
	}
	size := bits.Len(uint(min(s.trace.Len(), mostReadings-1)))
	step, recent := new(Step), make([]reading, 1<<size)
	Scan(ctx, s.trace, types, func(e model.Event) {
		step.Kind, step.Event, step.CPU = s.kinds[e.Type().ID()], e, e.CPU()
		if step.Kind == Switch && s.form != tracepoints {
			if step.Prev, step.Thread = model.NoThread, model.NoThread; perf.decode(step) {
				visit(step)
			}
			return
		}
		record := e.Fingerprint()
		r := &recent[uint64(record*0x9e3779b1)<<size>>32]
		if r.record != record || !r.filled {
			*r = s.read(e)
		}
		step.Prev, step.Thread, step.State, step.Target = model.NoThread, s.trace.ThreadAt(int(r.pid), e), r.state, int(r.target)
		if step.Kind&(Switch|Exec) != 0 {
			step.Prev = s.trace.ThreadAt(int(r.prevPID), e)
		}
		visit(step)
	}, func(gap model.Gap) {
		clear(perf.current)
		lost(gap)
	})
}

func (s *Source) read(e model.Event) reading {
	id := e.Type().ID()
	r := reading{record: e.Fingerprint(), filled: true, pid: pidIn(s.pid[id], e), prevPID: pidIn(s.prevPID[id], e), target: -1}
	if s.kinds[id] == Switch {
		letters, _ := s.state[id].Text(e)
		r.state = stateOf(letters)
	} else if target, ok := s.target[id].Int(e); ok && target >= 0 && target < int64(s.cpus) {
		r.target = int16(target)
	}
	return r
}

func pidIn(field *model.Field, e model.Event) int32 {
	if pid, ok := field.Int(e); ok {
		return int32(pid)
	}
	return -1
}
