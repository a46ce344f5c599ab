package kernel

import (
	"iter"
	"math"
	"sort"

	"tracetui/model"
)

// An OffCPUClock gives what Schedule.OffCPU does, for intervals that lie in each other and would each walk the same stretches.
// It is not safe for concurrent use.
type OffCPUClock struct {
	schedule *Schedule
	threads  map[model.Thread][]offCPUTime
}

// An offCPUTime is when a thread was switched out, and how long it had been before.
type offCPUTime struct{ start, stop, before int64 }

// NewOffCPUClock returns a clock that reads a thread's stretches when it is first asked about it.
func (s *Schedule) NewOffCPUClock() *OffCPUClock {
	return &OffCPUClock{s, map[model.Thread][]offCPUTime{}}
}

// Between returns how long a thread is known to have been switched out between two times.
func (c *OffCPUClock) Between(thread model.Thread, from, to int64) int64 {
	times, known := c.threads[thread]
	if !known {
		var total int64
		for stretch := range c.schedule.offCPUStretches(thread, math.MinInt64, math.MaxInt64) {
			times = append(times, offCPUTime{stretch.Start, stretch.Stop, total})
			total += stretch.Duration()
		}
		c.threads[thread] = times
	}
	return max(offCPUUntil(times, to)-offCPUUntil(times, from), 0)
}

func offCPUUntil(times []offCPUTime, ts int64) int64 {
	begun := sort.Search(len(times), func(i int) bool { return times[i].start > ts })
	if begun == 0 {
		return 0
	}
	last := times[begun-1]
	return last.before + min(last.stop, ts) - last.start
}

// OffCPU returns how long a thread is known to have been switched out between two times.
func (s *Schedule) OffCPU(thread model.Thread, from, to int64) (total int64) {
	for stretch := range s.offCPUStretches(thread, from, to) {
		total += stretch.Within(from, to).Duration()
	}
	return total
}

func (s *Schedule) offCPUStretches(thread model.Thread, from, to int64) iter.Seq[Stretch] {
	stretches := s.stretchesOf(thread, from, to)
	if s.trace.IsIdle(thread) {
		stretches = s.OfThread(thread, from, to)
	}
	return func(yield func(Stretch) bool) {
		for stretch := range stretches {
			if stretch.State > Interrupted && !yield(stretch) {
				return
			}
		}
	}
}
