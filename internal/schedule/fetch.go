package schedule

import (
	"iter"

	"tracetui/internal/prefetch"
	"tracetui/model"
)

const (
	// manyThreads is more than the processor's cache holds the state of. Asking ahead then pays.
	manyThreads = 1 << 12
	// fetchStep is how many events' threads are asked for at once.
	fetchStep = 16
)

// fetchingAhead yields a batch in pieces. With many threads it has first shown each piece to
// far, and then to near, which can thus follow the pointers in what far asked for.
func fetchingAhead[T any](batch []T, threads int, far, near func([]T)) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		if threads <= manyThreads {
			yield(batch)
			return
		}
		within := func(i int) int { return min(max(i, 0), len(batch)) }
		piece := func(from int) []T { return batch[within(from):within(from+fetchStep)] }
		for from := -2 * fetchStep; from < len(batch); from += fetchStep {
			far(piece(from + 2*fetchStep))
			near(piece(from + fetchStep))
			if !yield(piece(from)) {
				return
			}
		}
	}
}

func (d *decoder) prefetchReadings(rows []int32) {
	for i, row := range rows {
		prefetch.Set(&d.ahead, i, d.readingOf(d.trace.Event(int(row))))
	}
	d.ahead.Fetch(len(rows))
}

func (m *machine) prefetchThreads(steps []step) {
	for i := range steps {
		prefetch.Set(&m.ahead, 2*i, &m.threads[steps[i].thread])
		prefetch.Set(&m.ahead, 2*i+1, &m.threads[steps[i].prev])
	}
	m.ahead.Fetch(2 * len(steps))
}

func (m *machine) prefetchSpans(steps []step) {
	for i := range steps {
		m.threads[steps[i].thread].spans.SetEnd(&m.ahead, 3*i)
		m.threads[steps[i].prev].spans.SetEnd(&m.ahead, 3*i+1)
		if cpu := steps[i].cpu; cpu >= 0 {
			m.turns[cpu].SetEnd(&m.ahead, 3*i+2)
		}
	}
	m.ahead.Fetch(3 * len(steps))
}

func (p *callPairer) prefetchThreads(crossings []crossing) {
	for i := range crossings {
		prefetch.Set(&p.ahead, i, &p.threads[crossings[i].thread])
	}
	p.ahead.Fetch(len(crossings))
}

func (p *callPairer) prefetchCalls(crossings []crossing) {
	for i := range crossings {
		p.threads[crossings[i].thread].calls.SetEnd(&p.ahead, i)
	}
	p.ahead.Fetch(len(crossings))
}

// PrefetchLatest asks for the last calls of a few threads.
func (s *Syscalls) PrefetchLatest(from, to model.Thread) {
	if !s.Recorded() {
		return
	}
	var ahead prefetch.Batch
	for thread := from; thread < to; thread++ {
		prefetch.Set(&ahead, int(thread-from), s.Of(thread).Last())
	}
	ahead.Fetch(int(to - from))
}
