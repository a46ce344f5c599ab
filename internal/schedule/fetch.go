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

func (m *machine) prefetchThreads(steps []step) {
	for i := range steps {
		prefetch.Add(&m.ahead, &m.threads[steps[i].thread])
		prefetch.Add(&m.ahead, &m.threads[steps[i].prev])
	}
	m.ahead.Fetch()
}

func (m *machine) prefetchSpans(steps []step) {
	for i := range steps {
		m.threads[steps[i].thread].spans.PrefetchEnd(&m.ahead)
		m.threads[steps[i].prev].spans.PrefetchEnd(&m.ahead)
		if cpu := steps[i].cpu; cpu >= 0 {
			m.turns[cpu].PrefetchEnd(&m.ahead)
		}
	}
	m.ahead.Fetch()
}

func (p *callPairer) prefetchThreads(crossings []crossing) {
	for i := range crossings {
		prefetch.Add(&p.ahead, &p.threads[crossings[i].thread])
	}
	p.ahead.Fetch()
}

func (p *callPairer) prefetchCalls(crossings []crossing) {
	for i := range crossings {
		p.threads[crossings[i].thread].calls.PrefetchEnd(&p.ahead)
	}
	p.ahead.Fetch()
}

// PrefetchLatest asks for the last calls of a few threads.
func (s *Syscalls) PrefetchLatest(from, to model.Thread) {
	if !s.Recorded() {
		return
	}
	var ahead prefetch.Batch
	for thread := from; thread < to; thread++ {
		prefetch.Add(&ahead, s.Of(thread).Last())
	}
	ahead.Fetch()
}
