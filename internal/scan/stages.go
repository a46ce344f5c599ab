package scan

import (
	"tracetui/internal/memory"
	"tracetui/model"
)

// Stages is a consumer of millions of events, split in two. Decoding a batch in one short loop lets the processor
// wait for many records at once, and the two stages run side by side. They must share no state.
type Stages[T any] struct {
	// Decode appends what some events say to a batch.
	Decode func(batch []T, rows []int32) []T
	// Apply takes the batches in order.
	Apply func(batch []T)
}

// For returns a consumer that has these stages in place of a Step. Its Gap and its Finish belong to the second.
func (s Stages[T]) For(c Consumer) Consumer {
	c.stages = &staging[T]{Stages: s, gap: c.Gap}
	return c
}

// A stager is a staging, whatever its batches hold.
type stager interface {
	// reserve makes room for batches of up to so many events.
	reserve(events int)
	decode(rows []int32)
	noteGap(model.Gap)
	// handOver makes all that was decoded the next for apply, which must be done with the last.
	handOver()
	apply()
}

type staging[T any] struct {
	Stages[T]
	gap           func(model.Gap)
	filling, full batch[T]
}

type batch[T any] struct {
	elements []T
	gaps     []placedGap
}

// A placedGap comes before the element with an index.
type placedGap struct {
	model.Gap
	before int
}

func (s *staging[T]) reserve(events int) {
	room := memory.MakeHuge[T](2 * events)
	s.filling.elements, s.full.elements = room[:0:events], room[events:events]
}

func (s *staging[T]) decode(rows []int32) {
	s.filling.elements = s.Decode(s.filling.elements, rows)
}

func (s *staging[T]) noteGap(gap model.Gap) {
	s.filling.gaps = append(s.filling.gaps, placedGap{gap, len(s.filling.elements)})
}

func (s *staging[T]) handOver() {
	s.filling, s.full = batch[T]{s.full.elements[:0], s.full.gaps[:0]}, s.filling
}

func (s *staging[T]) apply() {
	from := 0
	for _, gap := range s.full.gaps {
		s.Apply(s.full.elements[from:gap.before])
		s.gap(gap.Gap)
		from = gap.before
	}
	s.Apply(s.full.elements[from:])
}
