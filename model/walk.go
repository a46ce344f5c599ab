package model

import (
	"context"
	"iter"
	"math/bits"

	"tracetui/internal/store"
)

// rowsBetweenChecks is how far an index is built before it looks whether loading was cancelled.
const rowsBetweenChecks = 1 << 18

// EventsOf yields the events of the given types among the rows [from, to), less the copies: see Event.IsCopy.
// It passes over the groups of rows that have none, and reads only the column of records in the others.
func (t *Trace) EventsOf(types []*Type, from, to int) iter.Seq[Event] {
	choice := t.choose(types)
	return func(yield func(Event) bool) {
		to := min(to, t.Len())
		for first := from &^ inGroup; first < to && choice.bits != 0; first += store.GroupRows {
			if t.store.Holds[first/store.GroupRows]&choice.bits == 0 {
				continue
			}
			page := t.store.Pages[first>>store.PageBits]
			for found := t.match(choice, page, first, from, to); found != 0; found &= found - 1 {
				if !yield(Event{t, page, first + bits.TrailingZeros64(found)}) {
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

// match has a bit for each chosen event among the rows [from, to) of the group that starts at first.
func (t *Trace) match(choice typeChoice, page *store.Page, first, from, to int) uint64 {
	records := page.Record[first&inPage:][:min(to-first, store.GroupRows)]
	found := t.store.Match(records, choice.wanted)
	if t.copies != nil {
		found &^= t.copies[first/store.GroupRows]
	}
	skipped := max(from-first, 0)
	return found >> skipped << skipped
}
