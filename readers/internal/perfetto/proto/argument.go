package proto

import (
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxDepth bounds the nesting of an argument. What lies deeper is left out.
	MaxDepth = 32
	// MaxText bounds the text of one value. It is more than an event can hold.
	MaxText = 1 << 16
)

// Arguments writes out those of track events, with dictionaries and arrays as JSON.
type Arguments struct {
	// TooDeep counts the values that were left out for their depth.
	TooDeep int

	interned Lookup
	text     []byte
}

// Each gives visit an event's debug annotations, its flows, where its task was posted and what it logs, until visit returns false.
func (a *Arguments) Each(e *TrackEvent, interned Lookup, visit func(name, value []byte, isNumber bool) bool) {
	a.interned = interned
	for f := e.Fields(); f.Next(); {
		var name []byte
		isNumber := false
		switch a.text = a.text[:0]; f.Number {
		case 4:
			name, isNumber = a.name(f.Bytes), a.annotation(f.Bytes, 0)
		case 5:
			name, a.text = postedFrom, append(a.text, interned(SourceLocations, f.Bytes.Uint(1)).Text()...)
		case 21:
			name, a.text = logMessage, append(a.text, interned(LogMessages, f.Bytes.Uint(2)).Text()...)
		case 36, 42, 47, 48:
			if f.Bytes != nil {
				continue
			}
			name, a.text = flow, strconv.AppendUint(append(a.text, "0x"...), f.Value, 16)
		default:
			continue
		}
		if !visit(name, a.text, isNumber) {
			return
		}
	}
}

var postedFrom, logMessage, flow = []byte("posted_from"), []byte("message"), []byte("flow")

func (a *Arguments) name(annotation Message) []byte {
	if id := annotation.Uint(1); id != 0 {
		return a.interned(ArgumentNames, id).Text()
	}
	return annotation.message(10)
}

// annotation appends the value of a DebugAnnotation.
func (a *Arguments) annotation(m Message, depth int) (isNumber bool) {
	if !a.fits(depth) {
		return false
	}
	var closer byte
	start := len(a.text)
	for f := m.Fields(); f.Next() && len(a.text) < MaxText; {
		switch f.Number {
		case 3:
			a.text = strconv.AppendUint(a.text, f.Value, 10)
			return true
		case 2, 4, 5, 6:
			return a.scalar(f, 2, 4, 5, depth)
		case 7:
			a.string(strconv.AppendUint([]byte("0x"), f.Value, 16), depth)
		case 8:
			return a.nested(f.Bytes, depth)
		case 9:
			a.text = append(a.text, f.Bytes...)
		case 17:
			a.string(a.interned(ArgumentValues, f.Value).Text(), depth)
		case 11:
			closer = a.separate(closer, "{}")
			a.key(a.name(f.Bytes))
			a.annotation(f.Bytes, depth+1)
		case 12:
			closer = a.separate(closer, "[]")
			a.annotation(f.Bytes, depth+1)
		}
	}
	return a.close(closer, start, depth)
}

// nested appends a NestedValue, the older form, which lists a dictionary's keys apart from its values.
func (a *Arguments) nested(m Message, depth int) (isNumber bool) {
	if !a.fits(depth) {
		return false
	}
	var closer byte
	start := len(a.text)
	keys := m.Fields()
	for f := m.Fields(); f.Next() && len(a.text) < MaxText; {
		switch f.Number {
		case 3:
			for keys.Next() && keys.Number != 2 {
			}
			closer = a.separate(closer, "{}")
			a.key(keys.Bytes)
			a.nested(f.Bytes, depth+1)
		case 4:
			closer = a.separate(closer, "[]")
			a.nested(f.Bytes, depth+1)
		case 5, 6, 7, 8:
			return a.scalar(f, 7, 5, 6, depth)
		}
	}
	return a.close(closer, start, depth)
}

func (a *Arguments) fits(depth int) bool {
	if depth > MaxDepth {
		a.TooDeep++
		a.text = append(a.text, "null"...)
	}
	return depth <= MaxDepth
}

// scalar takes the numbers that a message gives to three kinds of value. Any other is a string.
func (a *Arguments) scalar(f Fields, truth, whole, float, depth int) (isNumber bool) {
	switch f.Number {
	case truth:
		a.text = strconv.AppendBool(a.text, f.Value != 0)
	case whole:
		a.text = strconv.AppendInt(a.text, int64(f.Value), 10)
		return true
	case float:
		a.text = strconv.AppendFloat(a.text, math.Float64frombits(f.Value), 'g', -1, 64)
		return true
	default:
		a.string(f.Bytes, depth)
	}
	return false
}

func (a *Arguments) string(text []byte, depth int) {
	text = text[:min(len(text), MaxText)]
	if depth == 0 {
		a.text = append(a.text, text...)
	} else {
		// Bad UTF-8, the only error, is replaced.
		a.text, _ = jsontext.AppendQuote(a.text, text)
	}
}

func (a *Arguments) key(name []byte) {
	a.string(name, 1)
	a.text = append(a.text, ':')
}

// separate writes what comes before a member, and returns the bracket that will close the list.
func (a *Arguments) separate(closer byte, brackets string) byte {
	if closer == 0 {
		a.text = append(a.text, brackets[0])
	} else {
		a.text = append(a.text, ',')
	}
	return brackets[1]
}

// close ends a list, or writes null for a member that wrote nothing.
func (a *Arguments) close(closer byte, start, depth int) (isNumber bool) {
	if closer != 0 {
		a.text = append(a.text, closer)
	} else if depth > 0 && len(a.text) == start {
		a.text = append(a.text, "null"...)
	}
	return false
}
