package ftracetext

import (
	"bytes"

	"tracetui/readers/internal/lines"
)

// maxPieces is how many lines a mail program may have made of one event.
const maxPieces = 4

// A shortEvent lacks a field that its kind always has. It waits for the next line, which may hold the rest.
type shortEvent struct {
	t      *BodyType // nil when none waits
	at     place
	line   int
	body   []byte
	pieces int
}

func (e *shortEvent) begin(t *BodyType, at place, line int, body []byte) {
	*e = shortEvent{t, at, line, append(e.body[:0], body...), 1}
}

// continueEvent reports whether a line with no head is the rest of the event before it.
func (r *reader) continueEvent(line []byte) bool {
	e := &r.short
	if e.t == nil || r.in.Unfinished {
		return false
	}
	joined := lines.TrimLeft(append(append(lines.TrimRight(e.body[:len(e.body):len(e.body)]), ' '), line...))
	if rec := r.Parse(e.t, joined); !rec.LacksKey() {
		r.emit(e.at, e.t, rec.payload(e.at.flags))
		e.t = nil
		return true
	}
	if e.pieces++; e.pieces == maxPieces || bytes.IndexByte(line, '=') < 0 {
		return false
	}
	e.body = joined
	return true
}

// endShortEvent adds an event whose rest did not come.
func (r *reader) endShortEvent() {
	if e := &r.short; e.t != nil {
		r.misshapen.Add(e.line)
		r.emit(e.at, e.t, r.Parse(e.t, e.body).payload(e.at.flags))
		e.t = nil
	}
}
