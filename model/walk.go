package model

import (
	"context"
	"iter"
	"slices"

	"tracetui/internal/store"
)

// rowsBetweenChecks is how far an index is built before it looks whether loading was cancelled.
const rowsBetweenChecks = 1 << 18

// EventsOf yields the events of the given types among the rows [from, to), less the copies: see Event.IsCopy.
// It passes over the pages that have none, and reads only the column of records in the others.
func (t *Trace) EventsOf(types []*Type, from, to int) iter.Seq[Event] {
	choice := t.choose(types)
	return func(yield func(Event) bool) {
		var matches [store.PageRows + 1]uint16
		for row, to := from, min(to, t.Len()); row < to && choice.bits != 0; row = (row | inPage) + 1 {
			page, first := t.store.Pages[row>>store.PageBits], row&^inPage
			for _, i := range t.match(&matches, choice, row, to) {
				if !yield(Event{t, page, first + int(i)}) {
					return
				}
			}
		}
	}
}

// eventsWhileWanted is EventsOf, but ends early once ctx is cancelled.
func (t *Trace) eventsWhileWanted(ctx context.Context, types []*Type, from, to int) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for from := from; from < to && ctx.Err() == nil; from += rowsBetweenChecks {
			for e := range t.EventsOf(types, from, from+min(rowsBetweenChecks, to-from)) {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// A typeChoice is a set of types, in the two forms that a walk tests.
type typeChoice struct {
	wanted []uint8 // by id: 1 or 0
	bits   uint64  // as in store.Store.Holds
}

func (t *Trace) choose(types []*Type) typeChoice {
	choice := typeChoice{wanted: make([]uint8, len(t.types))}
	for _, typ := range types {
		if typ.count > 0 {
			choice.wanted[typ.id] = 1
			choice.bits |= t.store.TypeBits[typ.id]
		}
	}
	return choice
}

// match lists the places of the chosen events in the page of row, from there on and before the row to.
// Collecting them first, without a branch, avoids a misprediction for each event: a scan takes up to 10% longer with one.
func (t *Trace) match(matches *[store.PageRows + 1]uint16, choice typeChoice, row, to int) []uint16 {
	if t.store.Holds[row>>store.PageBits]&choice.bits == 0 {
		return nil
	}
	page, first := t.store.Pages[row>>store.PageBits], row&^inPage
	start, n := row-first, 0
	for i, record := range page.Record[start:min(to-first, store.PageRows)] {
		matches[n] = uint16(start + i)
		n += int(choice.wanted[t.store.Type(record)])
	}
	if t.copies != nil {
		return slices.DeleteFunc(matches[:n], func(i uint16) bool { return t.copies.has(first + int(i)) })
	}
	return matches[:n]
}
