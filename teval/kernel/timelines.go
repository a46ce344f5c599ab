package kernel

// Stretches are most of what an overview adds to the loaded trace, so each
// is 12 bytes. Naming only the event that began it would take 8, but one thread's
// events are scattered over the trace, and fetching their times was the largest cost
// of every table. So each has 32 bits of time, from a base that nearby rows share.

import (
	"math"

	"tracetui/internal/chunked"
	"tracetui/model"
)

// noRow stands for an event that is not there.
const noRow = -1

// A moment is the row of an event or, if negative, the complement of an index of timelines.times.
type moment int32

// traceStart is the first of timelines.times.
const traceStart moment = ^0

func (m moment) row() int { return max(int(m), noRow) }

// A stamp is the moment at which something starts, with its time at hand.
type stamp struct {
	start moment
	// offset is the time less the base of the row, or else farOffset.
	offset uint32
}

// rowless returns the stamp of a moment that is no event.
func rowless(m moment) stamp { return stamp{m, farOffset} }

// A threadStretch is a state that a thread is in until its next stretch.
type threadStretch struct {
	stamp
	cpu   int16 // that it is on, waits for or left; -1 if unknown
	begun State // as the event that began it told
	flags stretchFlags
}

const (
	// baseBits sets how many rows share a base.
	baseBits = 12
	// farOffset stands for a time that does not fit, or has no row.
	farOffset = math.MaxUint32
)

type stretchFlags uint8

const (
	// placed is set once a waiting thread's CPU is certain: sched_waking gives only its old one.
	placed stretchFlags = 1 << iota
	// moved marks the rest of a wait, after a migration.
	moved
	// byWaking marks a wait that a sched_waking began.
	byWaking
	// wokenEarly marks a wait whose waker is named by an earlier event, in timelines.wakings.
	wokenEarly
	// switchedOut marks a stretch that its thread's switch-out began.
	switchedOut
	// lost marks a state that may have ended in a gap, and contradicted one that a later event shows to have ended unseen.
	lost
	contradicted

	doubted = lost | contradicted
)

func (s *threadStretch) state() State {
	if s.flags&doubted != 0 {
		return Unknown
	}
	return s.begun
}

// A cpuStretch is a time in which one thread has a CPU, until the next.
type cpuStretch struct {
	stamp
	// given is the thread that got the CPU, or its complement if it lost it unseen.
	given model.Thread
}

func (t *cpuStretch) holder() model.Thread { return max(t.given, model.NoThread) }

func (t *cpuStretch) contradict() {
	if t.given > model.NoThread {
		t.given = ^t.given
	}
}

// timelines is the output of the state machine: the stretches of every thread and of every CPU.
type timelines struct {
	trace   *model.Trace
	threads []threadTimeline
	cpus    []chunked.List[cpuStretch]
	// bases holds a time for each few rows, from which their stretches count.
	bases []int64
	// times holds the moments at which no event happened.
	times []int64
	// retimed holds the events that take effect after their own time: those before which a clock stepped back, and preludes.
	retimed map[moment]int64
	// wakings leads from the event that began a wait to the sched_waking that found the thread still on its CPU.
	wakings map[int32]int32
	coverage
}

type threadTimeline struct {
	stretches chunked.List[threadStretch]
	// early holds a sched_waking that found the thread on a CPU: 0 if none, else the row + 1.
	early int32
	// unseenIns and unseenOuts count its switches that others show to be missing.
	unseenIns, unseenOuts int32
	untold                bool
}

func (t *timelines) time(m moment) int64 {
	if m < 0 {
		return t.times[^m]
	}
	if len(t.retimed) > 0 {
		if ts, found := t.retimed[m]; found {
			return ts
		}
	}
	return t.trace.Event(int(m)).Time()
}

func (t *timelines) startOf(s stamp) int64 {
	if s.offset == farOffset {
		return t.time(s.start)
	}
	return t.bases[s.start>>baseBits] + int64(s.offset)
}

// stampAt makes a stamp of a time at which no event happened.
func (t *timelines) stampAt(ts int64) stamp {
	t.times = append(t.times, ts)
	return rowless(^moment(len(t.times) - 1))
}

// startRow is the event that began a stretch; for Runnable, the one that names the waker.
func (t *timelines) startRow(s *threadStretch) int {
	if s.flags&wokenEarly != 0 {
		return int(t.wakings[int32(s.start)])
	}
	return s.start.row()
}
