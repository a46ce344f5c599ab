package calls

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tracetui/internal/store"
)

// The names of spans whose markers give none. The first is Perfetto's.
const (
	emptyName   = "[empty slice name]"
	misreadName = "[not understood]"
)

// parseMarker reads a line that a program wrote to trace_marker in Android's convention:
//
//	B|PID|name             E[|PID[|anything]]
//	S|PID|name|cookie      F|PID|name|cookie
//	G|PID|track|name|cookie    H|PID|track|[name|]cookie
//	I|PID|name             N|PID|track|name
//	C|PID|name|value
//
// Further fields are passed over, except by B, whose name may hold a bar. Free text has no role.
func parseMarker(text string) annotation {
	text = strings.TrimRight(text, "\n\x00")
	if text == "E" {
		return annotation{role: store.SliceEnd}
	}
	if len(text) < 2 || text[1] != '|' {
		return annotation{}
	}
	pid, rest, _ := strings.Cut(text[2:], "|")
	first, afterFirst, _ := strings.Cut(rest, "|")
	second, afterSecond, _ := strings.Cut(afterFirst, "|")
	third, _, _ := strings.Cut(afterSecond, "|")
	switch phase := text[0]; phase {
	case 'B':
		if rest == "" && !isWhole(pid) {
			// It still has its E, which must not close the span around it.
			return annotation{role: store.SliceBegin, name: misreadName, misread: true}
		}
		return annotation{role: store.SliceBegin, name: cmp.Or(rest, emptyName)}
	case 'E':
		return annotation{role: store.SliceEnd}
	case 'S', 'F':
		// A cookie is a number, so a name that holds a bar can be told from further fields.
		if last := strings.LastIndexByte(rest, '|'); last >= 0 && !isWhole(second) {
			first, second = rest[:last], rest[last+1:]
		}
		key := asyncKey{pid: pid, name: first, cookie: second}
		return requireFields(annotation{role: asyncRole(phase == 'S'), name: first, key: key}, first, second)
	case 'G':
		key := asyncKey{pid: pid, track: first, cookie: third}
		return requireFields(annotation{role: store.AsyncBegin, name: second, key: key, nests: true}, first, second, third)
	case 'H':
		key := asyncKey{pid: pid, track: first, cookie: cmp.Or(third, second)}
		a := annotation{role: store.AsyncEnd, key: key, nests: true}
		if third != "" {
			a.name = second
		}
		return requireFields(a, first, key.cookie)
	case 'I':
		return requireFields(annotation{role: store.Instant, name: first}, first)
	case 'N':
		return requireFields(annotation{role: store.Instant, name: second}, first, second)
	case 'C':
		value, isNumber := parseValue(second)
		if isNumber {
			return requireFields(annotation{role: store.Counter, name: first, value: value}, first)
		}
		return annotation{misread: true}
	}
	return annotation{}
}

func asyncRole(begins bool) store.Role {
	if begins {
		return store.AsyncBegin
	}
	return store.AsyncEnd
}

// requireFields returns an annotation if none of some fields is empty.
func requireFields(a annotation, fields ...string) annotation {
	if slices.Contains(fields, "") {
		return annotation{misread: true}
	}
	return a
}

func isWhole(text string) bool {
	_, err := strconv.ParseInt(text, 10, 64)
	return err == nil
}
