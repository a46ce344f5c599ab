package kernel

import (
	"slices"
	"sort"
	"strings"

	"tracetui/model"
	"tracetui/teval/scan"
)

// The kinds of stall.
const (
	Reclaim    = "reclaim"
	Compaction = "compaction"
)

// A Stall is a time in which a thread made room in memory instead of doing its work.
type Stall struct {
	Start, Stop int64
	Kind        string
}

// Memory knows the threads' stalls and page faults.
type Memory struct {
	Begins, Ends []*model.Type
	// Stalls and Faults are by thread, in order. A fault has only a time, as the kernel has no event for its end.
	Stalls *scan.Index[map[model.Thread][]Stall]
	Faults *scan.Index[map[model.Thread][]int64]

	faults []*model.Type
}

func newMemory(trace *model.Trace) *Memory {
	m := &Memory{
		Begins: scan.Types(trace, "mm_vmscan_direct_reclaim_begin", "mm_vmscan_memcg_reclaim_begin", "mm_vmscan_node_reclaim_begin", "mm_compaction_begin"),
		Ends:   scan.Types(trace, "mm_vmscan_direct_reclaim_end", "mm_vmscan_memcg_reclaim_end", "mm_vmscan_node_reclaim_end", "mm_compaction_end"),
		faults: scan.Types(trace, "page_fault_user", "page_fault_kernel"),
	}
	m.Stalls = scan.NewIndex(trace, m.startPairing)
	m.Faults = scan.NewIndex(trace, m.startListing)
	return m
}

// KindOf returns the kind of stall that an event begins or ends.
func KindOf(e model.Event) string {
	if strings.HasPrefix(e.Type().Name(), "mm_compaction") {
		return Compaction
	}
	return Reclaim
}

// A stallPairer keeps the outermost of stalls that nest.
type stallPairer struct {
	begins scan.TypeSet
	open   map[model.Thread]Stall
	done   map[model.Thread][]Stall
}

func (m *Memory) startPairing() (*map[model.Thread][]Stall, scan.Consumer) {
	p := &stallPairer{begins: scan.SetOf(m.Begins), open: map[model.Thread]Stall{}, done: map[model.Thread][]Stall{}}
	return &p.done, scan.Consumer{Types: slices.Concat(m.Begins, m.Ends), Step: p.step, Gap: func(model.Gap) { clear(p.open) }}
}

func (p *stallPairer) step(e model.Event) {
	thread, kind := e.Thread(), KindOf(e)
	stall, open := p.open[thread]
	switch {
	case open && stall.Kind != kind:
	case p.begins.Has(e):
		p.open[thread] = Stall{Start: e.Time(), Kind: kind}
	case open:
		delete(p.open, thread)
		stall.Stop = max(e.Time(), stall.Start)
		p.done[thread] = append(p.done[thread], stall)
	}
}

func (m *Memory) startListing() (*map[model.Thread][]int64, scan.Consumer) {
	times := map[model.Thread][]int64{}
	note := func(e model.Event) {
		thread := e.Thread()
		times[thread] = append(times[thread], e.Time())
	}
	return &times, scan.Consumer{Types: m.faults, Step: note}
}

// StallsIn returns a thread's stalls that overlap a time, whole. The caller must not change them.
func (m *Memory) StallsIn(thread model.Thread, from, to int64) []Stall {
	if m.Ends == nil {
		return nil
	}
	all := (*m.Stalls.Get())[thread]
	all = all[sort.Search(len(all), func(i int) bool { return all[i].Stop > from }):]
	return all[:sort.Search(len(all), func(i int) bool { return all[i].Start >= to })]
}

// FaultsIn returns the times of a thread's page faults in [from, to). The caller must not change them.
func (m *Memory) FaultsIn(thread model.Thread, from, to int64) []int64 {
	if m.faults == nil {
		return nil
	}
	all := (*m.Faults.Get())[thread]
	first, _ := slices.BinarySearch(all, from)
	last, _ := slices.BinarySearch(all, to)
	return all[first:max(first, last)]
}
