package model

import (
	"bytes"
	"slices"

	"tracetui/internal/store"
)

// A Window is the part of a file that a trace holds, where the file is too large to be loaded at once.
type Window = store.Window

// Window says which part of its file the trace is. The caller must not change it.
func (t *Trace) Window() *Window { return &t.store.Window }

// CarriedRows is the number of first rows that were carried over from earlier windows. The events between them are missing.
func (t *Trace) CarriedRows() int { return len(t.store.Window.Events) }

// CarryInto gives the next window the events in some rows, and all the losses, as far as they are before its own events.
func (t *Trace) CarryInto(next *Window, rows []int32) {
	slices.Sort(rows)
	for _, row := range slices.Compact(rows) {
		if row < 0 {
			continue
		}
		if e := t.Event(int(row)); e.Time() < next.From {
			next.Events = append(next.Events, store.CarriedEvent{
				Time: e.Time(), Stream: e.stream(), Type: e.Type().id, PID: int32(e.PID()), Payload: bytes.Clone(e.payload()),
			})
		}
	}
	for _, gap := range t.store.Gaps {
		if gap.Time < next.From {
			next.Gaps = append(next.Gaps, gap)
		}
	}
	if t.Len() > 0 {
		next.Start = t.info.Start
	}
}

// NamedAt returns the row that gave a thread the name which it has at another, or -1.
func (t *Trace) NamedAt(thread Thread, row int) int32 { return t.names.naming(thread, row).row }

// OwnRows returns the range of the events that are in no other window's own time.
func (t *Trace) OwnRows() (first, end int) {
	w := t.Window()
	if w.IsLast() {
		return t.Search(w.OwnFrom), t.Len()
	}
	return t.Search(w.OwnFrom), t.Search(w.OwnTo + 1)
}
