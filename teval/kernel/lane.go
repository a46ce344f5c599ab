package kernel

import (
	"iter"

	"tracetui/model"
)

// A Lane yields, in order and whole, its stretches that overlap [from, to). They do not overlap each other.
type Lane func(from, to int64) iter.Seq[Stretch]

// ThreadLane gives a thread's states, which tile its life.
func (s *Schedule) ThreadLane(thread model.Thread) Lane {
	return func(from, to int64) iter.Seq[Stretch] { return s.OfThread(thread, from, to) }
}

// CPULane gives the threads, interrupts and idle times of a CPU, which tile the trace.
func (s *Schedule) CPULane(cpu int) Lane {
	return func(from, to int64) iter.Seq[Stretch] { return s.OfCPU(cpu, from, to) }
}
