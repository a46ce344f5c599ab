package kernel

import (
	"iter"
	"sort"

	"tracetui/model"
)

// A Lane yields, in order and whole, its stretches that overlap [from, to). They do not overlap each other.
type Lane func(from, to int64) iter.Seq[Stretch]

// LaneOf makes a lane of things that are in order, each of which is a stretch.
func LaneOf[T any](all []T, stretch func(T) Stretch) Lane {
	return func(from, to int64) iter.Seq[Stretch] {
		return func(yield func(Stretch) bool) {
			first := sort.Search(len(all), func(i int) bool { return stretch(all[i]).Stop > from })
			for _, thing := range all[first:] {
				if s := stretch(thing); s.Start >= to || !yield(s) {
					return
				}
			}
		}
	}
}

// ThreadLane gives a thread's states, which tile its life.
func (s *Schedule) ThreadLane(thread model.Thread) Lane {
	return func(from, to int64) iter.Seq[Stretch] { return s.OfThread(thread, from, to) }
}

// CPULane gives the threads, interrupts and idle times of a CPU, which tile the trace.
func (s *Schedule) CPULane(cpu int) Lane {
	return func(from, to int64) iter.Seq[Stretch] { return s.OfCPU(cpu, from, to) }
}
