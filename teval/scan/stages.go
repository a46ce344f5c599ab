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
	// begin empties the batch of a stride, which decode and noteGap then fill.
	begin(stride)
	decode(rows []int32)
	noteGap(model.Gap)
	apply(stride)
}

// batches is how many strides can be decoded and not yet applied.
const batches = 4

type staging[T any] struct {
	Stages[T]
	gap     func(model.Gap)
	ring    [batches]batch[T]
	filling *batch[T]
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
	room := memory.MakeHuge[T](batches * events)
	for i := range s.ring {
		s.ring[i].elements = room[i*events:][:0:events]
	}
}

func (s *staging[T]) decode(rows []int32) {
	s.filling.elements = s.Decode(s.filling.elements, rows)
}

func (s *staging[T]) noteGap(gap model.Gap) {
	s.filling.gaps = append(s.filling.gaps, placedGap{gap, len(s.filling.elements)})
}

func (s *staging[T]) begin(at stride) {
	s.filling = &s.ring[at.number()%batches]
	s.filling.elements, s.filling.gaps = s.filling.elements[:0], s.filling.gaps[:0]
}

func (s *staging[T]) apply(at stride) {
	full, from := &s.ring[at.number()%batches], 0
	for _, gap := range full.gaps {
		s.Apply(full.elements[from:gap.before])
		s.gap(gap.Gap)
		from = gap.before
	}
	s.Apply(full.elements[from:])
}
