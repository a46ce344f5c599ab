package tracejson

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// A member is one of the parts of an entry that are read.
type member uint8

const (
	phaseMember member = iota
	nameMember
	categoryMember
	timeMember
	durationMember
	pidMember
	tidMember
	idMember
	id2Member
	scopeMember
	argsMember
	members
)

// memberOf returns members for a name that is not read.
func memberOf(quoted []byte) member {
	switch string(quoted) {
	case `"ph"`:
		return phaseMember
	case `"name"`:
		return nameMember
	case `"cat"`:
		return categoryMember
	case `"ts"`:
		return timeMember
	case `"dur"`:
		return durationMember
	case `"pid"`:
		return pidMember
	case `"tid"`:
		return tidMember
	case `"id"`:
		return idMember
	case `"id2"`:
		return id2Member
	case `"scope"`:
		return scopeMember
	case `"args"`:
		return argsMember
	}
	return members
}

// An entry is one object of the list. Its memory is used again for the next.
type entry struct {
	number int // from 1
	// values holds strings without their quotes, and all else as it was written. Writers differ in which they use for a number.
	values [members][]byte
	empty  bool
	// afterDamage is set if entries were lost just before this one.
	afterDamage bool
}

// read takes the members and the closing brace.
func (e *entry) read(json *jsontext.Decoder) error {
	e.number++
	e.empty = true
	for i := range e.values {
		e.values[i] = e.values[i][:0]
	}
	for json.PeekKind() == '"' {
		name, err := json.ReadValue()
		if err != nil {
			return err
		}
		m := memberOf(name)
		value, err := json.ReadValue()
		if err != nil {
			return err
		}
		e.empty = false
		if m < members && value.Kind() != 'n' {
			e.values[m] = appendPlain(e.values[m][:0], value)
		}
	}
	_, err := json.ReadToken()
	return err
}

// phase returns 0 unless the entry has one.
func (e *entry) phase() byte {
	if phase := e.values[phaseMember]; len(phase) == 1 {
		return phase[0]
	}
	return 0
}

// appendPlain appends a string's characters, or any other value's JSON.
func appendPlain(dst []byte, value jsontext.Value) []byte {
	switch {
	case value.Kind() != '"':
		return append(dst, value...)
	case bytes.IndexByte(value, '\\') < 0:
		return append(dst, value[1:len(value)-1]...)
	}
	// The decoder has checked all but the encoding, and bad bytes become U+FFFD.
	dst, _ = jsontext.AppendUnquote(dst, value)
	return dst
}

// An objectReader visits the members of objects that were read whole.
type objectReader struct {
	json jsontext.Decoder
	text bytes.Buffer
	name []byte
}

// each does nothing if object is something else.
func (o *objectReader) each(object []byte, visit func(name []byte, value jsontext.Value)) {
	if len(object) <= len("{}") || object[0] != '{' {
		return
	}
	o.text = *bytes.NewBuffer(object)
	o.json.Reset(&o.text, lenient...)
	if _, err := o.json.ReadToken(); err != nil {
		return
	}
	for o.json.PeekKind() == '"' {
		name, err := o.json.ReadValue()
		if err != nil {
			return
		}
		o.name = appendPlain(o.name[:0], name)
		value, err := o.json.ReadValue()
		if err != nil {
			return
		}
		visit(o.name, value)
	}
}
