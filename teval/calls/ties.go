package calls

import (
	"slices"

	"tracetui/model"
)

// This file says which span an end closes: the innermost of its name. But a program may write its events in any order,
// and sorting them leaves the order of those at one time to chance. So an end that is in doubt waits until time moves on.

// maxWaiting bounds the ends that wait, as each may be tried again for each of the others.
const maxWaiting = 256

// A spanEnd is the end of a span that nests, in its thread or under its key.
type spanEnd struct {
	model.Event
	annotation
}

// A matchLevel is what a span must have in common with an end to be closed by it. Each asks for less than the one before.
type matchLevel uint8

const (
	sameRun   matchLevel = iota // its name, and the two were written with no step back in time between them
	sameName                    // an end with no name fits any span
	laterSpan                   // its name, though it begins after the end: it takes no time
	anySpan                     // in a thread, a program may call the two ends as it likes
)

func (r *spanReader) takeEnd(end spanEnd) {
	if r.tryEnd(end, sameRun) {
		return
	}
	r.waiting = append(r.waiting, end)
	// The order of markers is the kernel's.
	if len(r.waiting) == maxWaiting || r.buf.Of(end.Event) != nil {
		r.settleEnds()
	}
}

func (r *spanReader) settleEnds() {
	for asked := sameRun; asked <= anySpan && len(r.waiting) > 0; {
		before := len(r.waiting)
		r.waiting = slices.DeleteFunc(r.waiting, func(end spanEnd) bool { return r.tryEnd(end, asked) })
		// An end that closes a span may lay bare the one that an earlier end is for.
		if len(r.waiting) == before {
			asked++
		}
	}
	for _, end := range r.waiting {
		r.neverStarted(end.Event, end.name)
	}
	r.waiting = r.waiting[:0]
}

// tryEnd reports whether an end closed a span. Those that were opened inside that span and stay open then lie elsewhere.
func (r *spanReader) tryEnd(end spanEnd, asked matchLevel) bool {
	owner := r.ownerOf(end.Event)
	open := r.open[owner]
	if end.nests {
		open = r.nested[end.key]
	}
	i := r.closedBy(end, open, asked)
	if i == None {
		return false
	}
	r.stop(open[i].id, end.Event)
	r.hasClosed = r.hasClosed || i < len(open)-1
	switch open = slices.Delete(open, i, i+1); {
	case !end.nests:
		r.open[owner] = open
	case len(open) > 0:
		r.nested[end.key] = open
	default:
		delete(r.nested, end.key)
	}
	return true
}

// closedBy returns an index of the open spans, or None. Any that began just now could be the innermost, and so could the last to begin before.
func (r *spanReader) closedBy(end spanEnd, open []openCall, asked matchLevel) int {
	latest := end.Time()
	for i, o := range slices.Backward(open) {
		c := r.Call(o.id)
		isNamed := c.Name == end.closes || end.closes == "" && (asked != laterSpan || end.nests)
		switch isLater := int(c.StartRow) > end.Row(); {
		case isLater != (asked == laterSpan), !isNamed && (asked != anySpan || end.nests):
			continue
		case c.Start < latest && latest < end.Time():
			return None
		case asked != sameRun || r.runOf(r.trace.Event(int(c.StartRow))) == r.runOf(end.Event):
			return i
		}
		latest = c.Start
	}
	return None
}

func (r *spanReader) runOf(e model.Event) int64 {
	run, _ := r.run.Int(e)
	return run
}
