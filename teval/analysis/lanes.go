package analysis

import (
	"iter"

	"tracetui/model"
	"tracetui/teval/calls"
	"tracetui/teval/kernel"
)

// A Stretch is a time in which a thread or a CPU stayed in one State. It has these fields and methods:
//
//	Start, Stop       int64
//	State             State
//	Thread            model.Thread
//	CPU               int    // that the thread is on, waits for or left; -1 if unknown
//	Name              string // of the interrupt or call
//	StartRow, StopRow int    // the events at its ends, or -1
//
//	Duration() int64                // Stop - Start
//	Within(from, to int64) Stretch  // the part that lies between two times
type Stretch = kernel.Stretch

// State is what a thread or a CPU is doing. Its String is the name that tables use.
type State = kernel.State

// The states.
const (
	Unknown     = kernel.Unknown
	Running     = kernel.Running
	Interrupted = kernel.Interrupted
	Runnable    = kernel.Runnable
	Preempted   = kernel.Preempted
	Sleeping    = kernel.Sleeping
	Blocked     = kernel.Blocked
	Away        = kernel.Away
	Idle        = kernel.Idle
	Dead        = kernel.Dead
)

// A Lane yields, in order and whole, its stretches that overlap [from, to). They do not overlap each other.
type Lane func(from, to int64) iter.Seq[Stretch]

// HasSchedule reports whether the trace tells when threads ran. Without that, thread and CPU lanes say little.
func (a *Analyzer) HasSchedule() bool { return a.source.Schedule.Switches != nil }

// ScheduleWarnings says what the trace's switches cannot tell, and what to record instead. Call it after Survey or Prepare.
func (a *Analyzer) ScheduleWarnings() []string { return a.source.Schedule.Warnings() }

// ThreadLane gives a thread's states, which tile its life.
func (a *Analyzer) ThreadLane(thread model.Thread) Lane {
	return func(from, to int64) iter.Seq[Stretch] { return a.source.Schedule.OfThread(thread, from, to) }
}

// CPULane gives the threads, interrupts and idle times of a CPU, which tile the trace.
func (a *Analyzer) CPULane(cpu int) Lane {
	return func(from, to int64) iter.Seq[Stretch] { return a.source.Schedule.OfCPU(cpu, from, to) }
}

// CallLanes gives a thread's spans and then its function calls, a lane for each
// depth. Spans that do not nest follow those that do.
func (a *Analyzer) CallLanes(thread model.Thread) []Lane {
	return convertAll(a.source.Calls.Lanes(thread), func(l calls.Lane) Lane { return l.Between })
}

// Policy returns how a thread was scheduled at a time, as chrt counts it: "RT 50", "nice 0" or "deadline". It is "" if the trace does not tell.
func (a *Analyzer) Policy(thread model.Thread, ts int64) string {
	return a.source.Schedule.PolicyAt(thread, ts)
}

// A Waker is the thread or the interrupt behind a wakeup. It has these fields:
//
//	Thread   model.Thread // NoThread for an interrupt
//	Name     string
//	Timer    string // the function of the timer that was expiring, if any
//	Row      int    // the wakeup event
//	TimerRow int    // the timer's entry, if there is a Timer
type Waker = kernel.Waker

// Waker says who ended a sleep, or began a wait for a CPU.
func (a *Analyzer) Waker(s Stretch) (Waker, bool) {
	return a.source.Schedule.WakerOf(s)
}

// A Counter is the values that a program gave one name.
type Counter struct {
	Name   string
	Rows   []int32 // of the markers, in order
	Values []int64 // rounded to whole numbers
	// Exact is nil unless some value has decimals.
	Exact []float64
}

// Counters lists the marker counters. The caller must not change them.
func (a *Analyzer) Counters() []Counter {
	return convertAll(*a.source.Calls.Counters.Get(), func(c calls.Counter) Counter { return Counter(c) })
}
