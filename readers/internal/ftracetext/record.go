package ftracetext

import (
	"bytes"
	"slices"
	"strconv"

	"tracetui/internal/store"
	"tracetui/readers/internal/lines"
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

// trimmed leaves out the blanks at both ends.
func (s span) trimmed(body []byte) span {
	s.to = s.from + len(lines.TrimRight(body[s.from:s.to]))
	s.from = s.to - len(lines.TrimLeft(body[s.from:s.to]))
	return s
}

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
	form := rec.t.family.form
	if form == switchForm && bytes.HasSuffix(rec.body, []byte(" usecs")) {
		rec.body, _, _ = bytes.Cut(rec.body, []byte(" Latency: "))
	}
	rest := rec.matchLayout()
	switch {
	case rest == len(rec.body):
	case form == argumentsForm && !hasPrefix(rec.body, "__syscall_nr=") && !hasPrefix(rec.body, "nr="):
		rec.findArguments(rest)
	case bytes.IndexByte(rec.body[rest:], '=') >= 0:
		eachPair(rec.body, rest, '=', rec.markPair)
	case rec.t.family.key == "" && isSpacedPairs(rec.body[rest:]):
		eachSpacedPair(rec.body, rest, rec.markPair)
	}
}

// matchLayout takes the captures of the first layout that fits, and returns where the rest starts.
func (rec *Record) matchLayout() (rest int) {
	for i, l := range rec.t.family.layouts {
		var ok bool
		if rec.spans, rest, ok = l.match(rec.body, rec.spans[:0]); !ok {
			continue
		}
		// Among other pairs they are another kernel's fields. Otherwise they are part of a message, or all of a report -R.
		if l.isDerived && hasPairs(rec.body, rec.spans) {
			if l.hasSign {
				continue
			}
			eachPair(rec.body, 0, '=', rec.markPair)
		}
		for j, f := range rec.t.capturesOf(i) {
			s := rec.spans[j]
			if l.isDerived {
				s = s.trimmed(rec.body)
			}
			if convert := l.steps[j].convert; convert != nil && f != nil && f.rule.convert == nil {
				rec.set(f, convert(rec, rec.body[s.from:s.to]))
			} else {
				rec.mark(f, s)
			}
		}
		return rest
	}
	return 0
}

func (rec *Record) markPair(name []byte, value span) {
	f := rec.t.field(name, rec.next)
	if f != nil && slices.Contains(rec.t.family.octal, f.name) {
		rec.set(f, fromOctal(rec, rec.body[value.from:value.to]))
		return
	}
	rec.mark(f, value)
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
