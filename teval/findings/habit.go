package findings

import (
	"slices"

	"tracetui/internal/memory"
)

// A habit sums up how long something usually takes.
type habit struct {
	count int
	// median and high are the 50th and the 90th percentile, both rounded down so that a lone outlier is neither.
	median, high int64
}

// settledCount is how many instances make a habit that the 90th percentile can be trusted of.
const settledCount = 8

// habitOf may reorder the durations.
func habitOf(durations []int64) habit {
	if len(durations) == 0 {
		return habit{}
	}
	sortDurations(durations)
	last := len(durations) - 1
	return habit{count: len(durations), median: durations[last/2], high: durations[last*9/10]}
}

// sortDurations is for the very many threads that have only a few. Inserting by minimum and maximum leaves no branch to mispredict.
func sortDurations(durations []int64) {
	const few = 24
	if len(durations) > few {
		slices.Sort(durations)
		return
	}
	for count, carried := range durations {
		for i, d := range durations[:count] {
			durations[i], carried = min(d, carried), max(d, carried)
		}
		durations[count] = carried
	}
}

// roughHabitOf is habitOf of an even sample, for the many threads that have no deadlines. It reorders the durations.
func roughHabitOf(durations []int64) habit {
	const enough = 128
	count := len(durations)
	if count <= enough {
		return habitOf(durations)
	}
	for i := range enough {
		other := i * count / enough
		durations[i], durations[other] = durations[other], durations[i]
	}
	h := habitOf(durations[:enough])
	h.count = count
	return h
}

func (h habit) isSettled() bool { return h.count >= settledCount }

// usual is the median, or 0 if there were too few instances to speak of one.
func (h habit) usual() int64 {
	if h.count < 3 {
		return 0
	}
	return h.median
}

// limit is the least duration that is far beyond the habit.
func (h habit) limit() int64 {
	switch {
	case h.isSettled():
		return max(4*h.median, 3*h.high)
	case h.count > 1:
		return 4 * h.median
	}
	return 0
}

// A sample holds evenly spaced durations out of any number of them.
type sample struct {
	kept []int64
	seen int
	// One in 1<<thinning is kept.
	thinning int
}

const sampleSize = 4096

func (s *sample) add(duration int64) {
	if s.seen&(1<<s.thinning-1) == 0 {
		s.kept = append(s.kept, duration)
	}
	s.seen++
	if len(s.kept) == sampleSize {
		for i := range sampleSize / 2 {
			s.kept[i] = s.kept[2*i]
		}
		s.kept = s.kept[:sampleSize/2]
		s.thinning++
	}
}

// habits learns the habit of each of several things.
type habits[K comparable] map[K]*sample

func (h habits[K]) add(key K, duration int64) {
	if h[key] == nil {
		h[key] = &sample{}
	}
	h[key].add(duration)
}

func (h habits[K]) learnt() map[K]habit {
	learnt := map[K]habit{}
	for key, s := range h {
		memory.CheckEvery(len(learnt))
		learnt[key] = habitOf(s.kept)
	}
	return learnt
}
