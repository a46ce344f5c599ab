package ftracetext

import (
	"bytes"
	"strconv"

	"tracetui/internal/store"
)

// A Record is the payload being made for one event.
type Record struct {
	bodies  *Bodies
	t       *BodyType
	body    []byte
	slots   store.Slots
	serial  int
	count   int // of its fields
	next    int // the index of the field that probably follows
	spans   []span
	scratch []byte
}

// A span is a part of a body.
type span struct{ from, to int }

// begin starts a record that has only its text.
func (p *Bodies) begin(t *BodyType, body []byte) *Record {
	rec := &p.record
	rec.bodies, rec.t, rec.body, rec.count, rec.next = p, t, body, 0, 0
	rec.serial++
	rec.slots.Reset(body)
	rec.slots.Mark(bodySlot, 0, len(body))
	return rec
}

// findFields tries the layouts of the event's family, and reads what they leave as pairs.
func (rec *Record) findFields() {
	t, rest := rec.t, 0
	if t.family.form == switchForm && bytes.HasSuffix(rec.body, []byte(" usecs")) {
		rec.body, _, _ = bytes.Cut(rec.body, []byte(" Latency: "))
	}
	for i, l := range t.family.layouts {
		var ok bool
		if rec.spans, rest, ok = l.match(rec.body, rec.spans[:0]); !ok {
			continue
		}
		if t.captured[i] == nil {
			for _, name := range l.names {
				t.captured[i] = append(t.captured[i], t.field([]byte(name), 0))
			}
		}
		for j, f := range t.captured[i] {
			rec.mark(f, rec.spans[j])
		}
		break
	}
	if t.family.form == argumentsForm && !hasPrefix(rec.body, "__syscall_nr=") && !hasPrefix(rec.body, "nr=") {
		eachPair(rec.body, rest, ':', rec.argument)
	} else if rest < len(rec.body) {
		eachPair(rec.body, rest, '=', func(name []byte, value span) { rec.mark(rec.t.field(name, rec.next), value) })
	}
}

// argument takes one of a system call's. A number is hex even without 0x, and the text that it points to may follow.
func (rec *Record) argument(name []byte, value span) {
	c := cursor{rec.body, value.from}
	word := c.while(func(b byte) bool { return isWord(b) || b == '|' })
	if _, isNumber := parseInt(word, true); isNumber && !hasPrefix(word, "0x") {
		rec.scratch = append(append(rec.scratch[:0], "0x"...), word...)
		word = rec.scratch
	}
	rec.set(rec.t.field(name, rec.next), word)
}

// mark gives a field a part of the body.
func (rec *Record) mark(f *field, s span) {
	value := rec.body[s.from:s.to]
	if f != nil && f.rule.convert != nil {
		rec.set(f, f.rule.convert(rec, value))
	} else if rec.admit(f, value) {
		rec.slots.Mark(f.slot, s.from, s.to)
	}
}

// set gives a field any value.
func (rec *Record) set(f *field, value []byte) {
	if rec.admit(f, value) {
		rec.slots.Set(f.slot, value)
	}
}

// Set gives a field a value, unless the body gave it one.
func (rec *Record) Set(name string, value []byte) {
	rec.set(rec.t.field([]byte(name), rec.next), value)
}

// admit turns down a field that is beyond the limits, or that the event already has.
func (rec *Record) admit(f *field, value []byte) bool {
	if f == nil || f.setIn == rec.serial {
		return false
	}
	f.setIn, rec.next = rec.serial, f.slot-firstFieldSlot+1
	rec.count++
	if !f.rule.hasKind && f.shapes&words == 0 {
		f.shapes |= shapeOf(value)
	}
	return true
}

// decimal writes a number that is valid until the next.
func (rec *Record) decimal(n int64) []byte {
	rec.scratch = strconv.AppendInt(rec.scratch[:0], n, 10)
	return rec.scratch
}

// LacksKey reports whether the body is without a field that all events of its kind have.
func (rec *Record) LacksKey() bool {
	return rec.t.family.key != "" && (rec.t.key == nil || rec.t.key.setIn != rec.serial)
}

// Payload is valid until the next record.
func (rec *Record) Payload() []byte { return rec.slots.Payload() }

func (rec *Record) payload(flags int) []byte {
	if flags != noFlags {
		rec.t.hasFlags = true
		rec.slots.Set(flagsSlot, rec.decimal(int64(flags)))
	}
	return rec.slots.Payload()
}
