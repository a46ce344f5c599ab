package tables

import (
	"context"

	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/query"
	"tracetui/teval/scan"
)

// noItem is the Item of an instance that has only a stop.
const noItem = -1

// A reach says which losses of events break a pair.
type reach bool

const (
	// anyCPU is for pairs whose two ends may be on different CPUs.
	anyCPU reach = false
	// oneCPU is for pairs that stay on a CPU, so that a loss on another does not matter.
	oneCPU reach = true
)

// An opening is what a start carries to its stop.
type opening struct {
	row    int32
	thread model.Thread
	item   int32
	cpu    int32
}

// A tracker pairs events by a key and collects the instances.
type tracker[K comparable] struct {
	*teval.Pairer[K, opening]
	trace           *model.Trace
	whole, unpaired query.Pairs
	reach           reach
}

func newTracker[K comparable](s *Source, policy teval.Policy, reach reach) *tracker[K] {
	return &tracker[K]{Pairer: teval.NewPairer[K, opening](policy), trace: s.Trace, reach: reach}
}

func (t *tracker[K]) start(key K, e model.Event, thread model.Thread, item int32) {
	t.Start(key, e.Time(), opening{row: int32(e.Row()), thread: thread, item: item, cpu: int32(e.CPU())})
}

// stop closes a pair. Its instance belongs to the start's thread, or to this one if the start named none.
func (t *tracker[K]) stop(key K, e model.Event, thread model.Thread) {
	delta, matched := t.Stop(key, e.Time())
	if !matched {
		if t.Counts().NeverStarted > t.unpaired.Len() {
			t.unpaired.Add(query.NoRow, int32(e.Row()), thread, noItem)
		}
		return
	}
	if delta.Value.thread != model.NoThread {
		thread = delta.Value.thread
	}
	t.whole.Add(delta.Value.row, int32(e.Row()), thread, delta.Value.item)
}

func (t *tracker[K]) lose(gap model.Gap) {
	t.Drop(func(_ K, open opening) bool { return t.reach == anyCPU || gap.CPU < 0 || int(open.cpu) == gap.CPU })
}

// fill gives a set the instances, once the scan is over.
func (t *tracker[K]) fill(set *query.Set) *query.Set {
	for _, delta := range t.Unfinished(t.trace.Info().End) {
		open := delta.Value
		if open.thread == model.NoThread {
			open.thread = t.trace.Event(int(open.row)).Thread()
		}
		t.unpaired.Add(open.row, query.NoRow, open.thread, open.item)
	}
	counts := t.Counts()
	set.Whole, set.Unpaired, set.Pairing = t.whole.List(t.trace), t.unpaired.List(t.trace), &counts
	t.Pairer = nil
	return set
}

// plan has the scan give the events at a set's ends to step, which calls start and stop.
func (t *tracker[K]) plan(set *query.Set, step func(model.Event)) plan {
	return plan{
		needs:  []scan.Need{scan.Consumer{Types: set.Both(), Step: step, Gap: t.lose}},
		finish: func(context.Context) (*query.Set, error) { return t.fill(set), nil },
	}
}

// pairEvents plans the tables in which both ends give their key alike.
func pairEvents[K comparable](s *Source, set *query.Set, reach reach, key func(model.Event, model.Thread) K) plan {
	t, starts := newTracker[K](s, teval.Last, reach), scan.SetOf(set.Starts)
	return t.plan(set, func(e model.Event) {
		thread := e.Thread()
		if starts.Has(e) {
			t.start(key(e, thread), e, thread, 0)
		} else {
			t.stop(key(e, thread), e, thread)
		}
	})
}

// owned is the key of something that one thread or one CPU does.
type owned struct{ owner, what int64 }
