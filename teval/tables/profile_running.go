package tables

import (
	"iter"
	"slices"
	"sort"

	"tracetui/model"
	"tracetui/teval/scan"
)

// RunningSamples lists each thread's samples of an event that comes with running: a clock, or else cycles.
type RunningSamples struct {
	trace *model.Trace
	event *sampledEvent
	rows  [][]int32 // by thread
}

func (s *Source) startRunningSamples() (*RunningSamples, scan.Consumer) {
	samples, events := &RunningSamples{trace: s.Trace}, s.sampledEvents()
	i := slices.IndexFunc(events, func(e *sampledEvent) bool {
		return !e.isCounter && slices.Contains([]string{"cpu-clock", "task-clock", "cycles", "cpu-cycles", "ref-cycles"}, plainName(e.name))
	})
	if i < 0 {
		return samples, scan.Consumer{}
	}
	samples.event, samples.rows = events[i], make([][]int32, s.Trace.Threads())
	return samples, scan.Consumer{Types: samples.event.types, Step: samples.add}
}

func (r *RunningSamples) add(e model.Event) {
	r.rows[e.Thread()] = append(r.rows[e.Thread()], int32(e.Row()))
}

// In yields the time and the function of a thread's samples from one time up to another.
func (r *RunningSamples) In(thread model.Thread, from, to int64) iter.Seq2[int64, string] {
	return func(yield func(int64, string) bool) {
		if r.event == nil || thread == model.NoThread {
			return
		}
		rows := r.rows[thread]
		first := sort.Search(len(rows), func(i int) bool { return r.trace.Event(int(rows[i])).Time() >= from })
		for _, row := range rows[first:] {
			e := r.trace.Event(int(row))
			if e.Time() >= to {
				return
			}
			if e.Stack() == model.NoStack {
				continue
			}
			frame, _ := r.trace.Innermost(e.Stack())
			if !yield(e.Time(), frame.Symbol) {
				return
			}
		}
	}
}
