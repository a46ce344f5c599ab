package analysis

import (
	"iter"
	"sort"

	"tracetui/internal/schedule"
	"tracetui/model"
)

// A Stretch is a time in which a thread or a CPU stayed in one State.
type Stretch = schedule.Stretch

// State is what a thread or a CPU is doing. Its String is the name that tables use.
type State = schedule.State

// The states.
const (
	Unknown     = schedule.Unknown
	Running     = schedule.Running
	Interrupted = schedule.Interrupted
	Runnable    = schedule.Runnable
	Preempted   = schedule.Preempted
	Sleeping    = schedule.Sleeping
	Blocked     = schedule.Blocked
	Away        = schedule.Away
	Idle        = schedule.Idle
	Dead        = schedule.Dead
)

// A Lane yields, in order and whole, its stretches that overlap [from, to). They do not overlap each other.
type Lane func(from, to int64) iter.Seq[Stretch]

// HasSchedule reports whether the trace tells when threads ran. Without that, thread and CPU lanes say little.
func (a *Analyzer) HasSchedule() bool { return hasSwitches(a) }

// ThreadLane gives a thread's states, which tile its life.
func (a *Analyzer) ThreadLane(thread model.Thread) Lane {
	return func(from, to int64) iter.Seq[Stretch] { return a.schedule.OfThread(thread, from, to) }
}

// CPULane gives the threads, interrupts and idle times of a CPU, which tile the trace.
func (a *Analyzer) CPULane(cpu int) Lane {
	return func(from, to int64) iter.Seq[Stretch] { return a.schedule.OfCPU(cpu, from, to) }
}

// A Waker is the thread or the interrupt behind a wakeup.
type Waker = schedule.Waker

// Waker says who ended a sleep, or began a wait for a CPU.
func (a *Analyzer) Waker(s Stretch) (Waker, bool) { return a.schedule.WakerOf(s) }

// CallLanes gives a thread's spans and then its function calls, a lane for each
// depth. Spans that do not nest follow those that do.
func (a *Analyzer) CallLanes(thread model.Thread) (lanes []Lane) {
	for _, forest := range []*callForest{a.calls[1](), a.calls[0]()} {
		for _, ids := range forest.levels()[thread] {
			lanes = append(lanes, forest.lane(ids))
		}
	}
	return lanes
}

func (f *callForest) lane(ids []int32) Lane {
	return func(from, to int64) iter.Seq[Stretch] {
		return func(yield func(Stretch) bool) {
			for _, id := range ids[sort.Search(len(ids), func(i int) bool { return f.calls[ids[i]].stop > from }):] {
				c := &f.calls[id]
				s := Stretch{Start: c.start, Stop: c.stop, State: Running, Thread: c.thread, CPU: -1, Name: f.name(id), StartRow: int(c.startRow), StopRow: int(c.stopRow)}
				if c.start >= to || !yield(s) {
					return
				}
			}
		}
	}
}

// maxApartLanes bounds the lanes for spans that overlap without nesting. The rest are only in the table.
const maxApartLanes = 8

// arrange sorts calls into lanes, by thread.
func (f *callForest) arrange() map[model.Thread][][]int32 {
	nested, apart := map[model.Thread][][]int32{}, map[model.Thread][][]int32{}
	depths := make([]int32, len(f.calls))
	for id := range f.calls {
		c := &f.calls[id]
		if c.startRow == noRow || c.stop < c.start {
			continue
		}
		lanes, depth := nested, 0
		if c.apart {
			lanes = apart
			for own := apart[c.thread]; depth < len(own) && f.calls[own[depth][len(own[depth])-1]].stop > c.start; {
				depth++
			}
		} else if c.parent >= 0 {
			depth = int(depths[c.parent]) + 1
		}
		depths[id] = int32(depth)
		for own := lanes[c.thread]; len(own) <= depth && (!c.apart || depth < maxApartLanes); own = lanes[c.thread] {
			lanes[c.thread] = append(own, nil)
		}
		if own := lanes[c.thread]; depth < len(own) {
			own[depth] = append(own[depth], int32(id))
		}
	}
	for thread, lanes := range apart {
		nested[thread] = append(nested[thread], lanes...)
	}
	return nested
}
