package schedule

import "tracetui/internal/prefetch"

const (
	// manyThreads is more than the processor's cache holds the state of. Asking ahead then pays.
	manyThreads = 1 << 12
	// fetchStep is how many events' threads are asked for at once.
	fetchStep = 16
)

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
		m.turns[max(steps[i].cpu, 0)].PrefetchEnd(&m.ahead)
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
