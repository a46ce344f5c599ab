package findings

import (
	"iter"

	"tracetui/teval/query"
	"tracetui/teval/scan"
)

// An interval is a span that a program marked, or a disk request.
type interval struct {
	intervalKey
	query.Instance
	// async marks a span that is no one thread's work.
	async bool
}

// An intervalKey is a span's name, or a request's device and operation.
type intervalKey struct{ name, op string }

func (in interval) isOpen() bool { return in.StopRow == query.NoRow }

func (in interval) symptom(f form, usual int64) symptom {
	return symptom{
		form: f, start: in.Start, stop: in.Stop, usual: usual, loss: in.Stop - in.Start - usual,
		subject: in.name, op: in.op, row: in.StartRow, stopRow: in.StopRow, async: in.async,
	}
}

// readIntervals takes spans and requests from their tables.
func (s *search) readIntervals() (err error) {
	if s.Calls.HasSpans() {
		s.spans, err = s.intervalsOf("spans", []string{"name"}, s.spanOf)
	}
	if err == nil && scan.Types(s.Trace, "block_rq_issue") != nil && scan.Types(s.Trace, "block_rq_complete") != nil {
		s.requests, err = s.intervalsOf("block", []string{"dev", "op"}, requestOf)
	}
	return err
}

func (s *search) spanOf(in *query.Instance, keys []query.Key) interval {
	nests := s.Calls.Spans.Get().Call(in.Item).Nests()
	return interval{Instance: *in, intervalKey: intervalKey{name: keys[0].Cell(in).Text}, async: !nests}
}

func requestOf(in *query.Instance, keys []query.Key) interval {
	return interval{Instance: *in, intervalKey: intervalKey{name: keys[0].Cell(in).Text, op: keys[1].Cell(in).Text}}
}

// intervalsOf yields a table's instances, and then those that started and never stopped.
func (s *search) intervalsOf(table string, keyNames []string, describe func(*query.Instance, []query.Key) interval) (iter.Seq[interval], error) {
	scope, err := s.Scope(s.ctx, query.Query{Table: table, Unpaired: true})
	if err != nil {
		return nil, err
	}
	keys, err := scope.Keys(keyNames)
	return func(yield func(interval) bool) {
		wanted := true
		for _, list := range []query.List{scope.Set.Whole, scope.Set.Unpaired} {
			list.Each(s.ctx, 0, list.Count, func(_ int, in *query.Instance) {
				wanted = wanted && (in.StartRow == query.NoRow || yield(describe(in, keys)))
			})
		}
	}, err
}

func habitsOf(intervals iter.Seq[interval]) map[intervalKey]habit {
	durations := habits[intervalKey]{}
	for in := range intervals {
		if !in.isOpen() {
			durations.add(in.intervalKey, in.Value)
		}
	}
	return durations.learnt()
}
