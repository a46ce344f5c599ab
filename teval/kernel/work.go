package kernel

import (
	"tracetui/internal/chunked"
	"tracetui/model"
	"tracetui/teval"
)

// Work is a request or a turn of an event loop. An end that the trace lacks is -1.
type Work struct {
	StartRow, StopRow int32
	// Thread is the one that finished it, or else the last that worked on it.
	Thread model.Thread
	// Descriptor and Side are a request's.
	Descriptor int32
	Side       Side
}

// WorkList is all the work of one kind in a trace, one process or thread after another.
type WorkList struct {
	Whole, Unpaired chunked.List[Work]
	Counts          teval.Counts
	// Guessed is the number of connections whose side the trace does not show for certain.
	Guessed int

	answers func() []int32
}

func (l *WorkList) add(trace *model.Trace, w Work) {
	last := w.StopRow
	if last == noRow {
		last = int32(trace.Len())
	}
	switch {
	case w.StartRow == noRow:
		l.Counts.NeverStarted++
		l.Unpaired.Append(w)
	case lostBetween(trace, w.StartRow, last):
		l.Counts.Dropped++
	case w.StopRow == noRow:
		l.Counts.NeverStopped++
		l.Unpaired.Append(w)
	case trace.Event(int(w.StopRow)).Time() < trace.Event(int(w.StartRow)).Time():
		l.Counts.Backwards++
	default:
		l.Counts.Matched++
		l.Whole.Append(w)
	}
}
