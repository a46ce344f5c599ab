package model

// Where two ftrace instances have the same event enabled, the kernel writes it
// to one and then to the other, each time with a timestamp of its own. Taken for
// two events, a switch would leave a thread that no longer runs.

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"tracetui/internal/store"
	"tracetui/internal/units"
)

const (
	// copyDelay bounds the time from an event to its copy. It is usually a microsecond, unless an interrupt or a hypervisor comes between.
	copyDelay = 100_000_000
	// copyNesting is how many events of a type can be half written on a CPU: in a thread, a softirq, an interrupt and an NMI.
	copyNesting = 4
)

// A copySet has a bit for each row. It is nil where there are no copies.
type copySet []uint64

func (s copySet) has(row int) bool { return row/64 < len(s) && s[row/64]>>(row%64)&1 != 0 }

// IsCopy reports whether another buffer has just recorded this same event.
// Tables leave copies out, and so does Trace.EventsOf.
func (e Event) IsCopy() bool { return e.trace.copies.has(e.row) }

// An original is a recent event, and the streams that have it so far.
type original struct {
	event   Event
	streams []store.StreamID
}

// recentOriginals holds the latest events of one type on one CPU, newest first.
type recentOriginals [copyNesting]original

func (t *Trace) findCopies(ctx context.Context) error {
	if len(t.Buffers()) < 2 {
		return nil
	}
	types := t.typesInSeveralBuffers()
	if len(types) == 0 {
		return nil
	}
	type place struct {
		cpu int32
		typ int32
	}
	recent := map[place]*recentOriginals{}
	copies := make(copySet, t.Len()/64+1)
	for e := range t.eventsWhileWanted(ctx, types, 0, t.Len()) {
		here := place{int32(e.CPU()), int32(e.Type().id)}
		if recent[here] == nil {
			recent[here] = new(recentOriginals)
		}
		if recent[here].repeatedBy(e) {
			copies[e.row/64] |= 1 << (e.row % 64)
			t.copyCount++
		}
	}
	t.copies = copies
	return context.Cause(ctx)
}

func (t *Trace) typesInSeveralBuffers() (types []*Type) {
	names := t.Buffers()
	bufferOf := make([]int, len(t.store.Streams)) // counted from 1
	for id, stream := range t.store.Streams {
		at, _ := slices.BinarySearch(names, stream.Buffer)
		bufferOf[id] = at + 1
	}
	const several = -1
	seenIn := make([]int, len(t.types))
	for e := range t.Events() {
		switch seen, buffer := &seenIn[e.Type().id], bufferOf[e.stream()]; *seen {
		case buffer, several:
		case 0:
			*seen = buffer
		default:
			*seen = several
			types = append(types, e.Type())
		}
	}
	return types
}

// repeatedBy reports whether an event is the copy of a recent one, and otherwise remembers it.
func (r *recentOriginals) repeatedBy(e Event) bool {
	for i := range r {
		o := &r[i]
		if o.streams == nil || e.Time()-o.event.Time() > copyDelay {
			break
		}
		if !slices.Contains(o.streams, e.stream()) && saySame(o.event, e) {
			o.streams = append(o.streams, e.stream())
			return true
		}
	}
	spare := r[len(r)-1].streams[:0]
	copy(r[1:], r[:])
	r[0] = original{e, append(spare, e.stream())}
	return false
}

// saySame compares events of one type field by field, as the bytes between and after fields are stale.
func saySame(x, y Event) bool {
	if x.PID() != y.PID() {
		return false
	}
	for _, f := range x.Type().listed {
		// Each instance of function_graph reads the clock by itself.
		if f.Name() != "calltime" && f.Name() != "rettime" && !f.same(x, y) {
			return false
		}
	}
	return true
}

func (f *Field) same(x, y Event) bool {
	if f.Kind() == Text {
		first, _ := f.Text(x)
		second, _ := f.Text(y)
		return first == second
	}
	first, _ := f.described.Bytes(x.payload())
	second, _ := f.described.Bytes(y.payload())
	return bytes.Equal(first, second)
}

func (t *Trace) copyNotes() []string {
	if t.copyCount == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s recorded again in another buffer; tables count each once", units.Plural(t.copyCount, "event"))}
}
