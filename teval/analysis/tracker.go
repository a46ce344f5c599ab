package analysis

import (
	"tracetui/internal/schedule"
	"tracetui/model"
	"tracetui/teval"
)

// An opening is what a start carries to its stop.
type opening struct {
	row    int32
	thread model.Thread
	tag    int32
	cpu    int32
}

// A tracker pairs events by a key and collects the instances.
type tracker[K comparable] struct {
	*teval.Pairer[K, opening]
	trace           *model.Trace
	whole, unpaired pile
	// tied is set when both ends of a pair are on one CPU, so that a loss on another does not matter.
	tied bool
}

func newTracker[K comparable](b *build, policy teval.Policy, tied bool) *tracker[K] {
	return &tracker[K]{Pairer: teval.NewPairer[K, opening](policy), trace: b.trace, tied: tied}
}

func (t *tracker[K]) start(key K, e model.Event, thread model.Thread, tag int32) {
	open := opening{row: int32(e.Row()), thread: thread, tag: tag}
	if t.tied {
		open.cpu = int32(e.CPU())
	}
	t.Start(key, e.Time(), open)
}

// stop closes a pair, and returns its instance or nil. That belongs to the start's thread, or to this one if the start named none.
func (t *tracker[K]) stop(key K, e model.Event, thread model.Thread) *instance {
	delta, matched := t.Stop(key, e.Time())
	if !matched {
		if t.Counts().NeverStarted > t.unpaired.count {
			t.unpaired.add(instance{t.trace.Info().Start, e.Time(), noRow, int32(e.Row()), thread, -1})
		}
		return nil
	}
	if delta.Value.thread != model.NoThread {
		thread = delta.Value.thread
	}
	return t.whole.add(instance{delta.Start, delta.Stop, delta.Value.row, int32(e.Row()), thread, delta.Value.tag})
}

func (t *tracker[K]) lose(gap model.Gap) {
	t.Drop(func(_ K, open opening) bool { return !t.tied || gap.CPU < 0 || int(open.cpu) == gap.CPU })
}

// finish adds the instances to a set.
func (t *tracker[K]) finish(s *set) *set {
	for _, delta := range t.Unfinished(t.trace.Info().End) {
		open := delta.Value
		if open.thread == model.NoThread {
			open.thread = t.trace.Event(int(open.row)).Thread()
		}
		t.unpaired.add(instance{delta.Start, delta.Stop, open.row, noRow, open.thread, open.tag})
	}
	counts := t.Counts()
	s.whole, s.unpaired, s.pairing = t.whole.list(), t.unpaired.list(), &counts
	return s
}

// pairEvents fills a set from its start and stop types, for the tables in which both ends give their key alike.
func pairEvents[K comparable](b *build, s *set, tied bool, key func(model.Event, model.Thread) K) *set {
	t := newTracker[K](b, teval.Last, tied)
	starts := schedule.SetOf(s.starts)
	schedule.Scan(b.ctx, b.trace, s.ends(), func(e model.Event) {
		if thread := e.Thread(); starts.Has(e) {
			t.start(key(e, thread), e, thread, 0)
		} else {
			t.stop(key(e, thread), e, thread)
		}
	}, t.lose)
	return t.finish(s)
}

// owned is the key of something that one thread or one CPU does.
type owned struct{ owner, what int64 }

// textOfEnds makes a key of a field that both ends have.
func (a *Analyzer) textOfEnds(s *set, name, fieldName string) key {
	field := schedule.FieldOf(s.ends(), fieldName)
	return a.eventKey(name, Text, func(e model.Event) Cell { return TextCell(field.Text(e)) })
}

// withinLives lists a set's unpaired instances, cut where their thread was
// forked or exited: a call to exit did not hang until the end of the trace.
func (a *Analyzer) withinLives(s *set) list {
	return generated(s.unpaired.count, func(i int) instance {
		in := *s.unpaired.at(i)
		if s.ofCPU == nil {
			born, died := a.schedule.Life(in.thread)
			if in.startRow == noRow {
				in.start = min(born, in.stop)
			} else {
				in.stop = max(min(died, in.stop), in.start)
			}
		}
		return in
	})
}
