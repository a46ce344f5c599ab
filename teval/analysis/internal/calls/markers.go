package calls

import "strings"

// A marker is a line that a program wrote to trace_marker in Android's convention, such as "B|191|request".
type marker struct {
	phase     byte // 0 for free text
	pid, name string
	extra     string // a cookie, or a counter's value
}

func parseMarker(text string) marker {
	text = strings.TrimRight(text, "\n\x00")
	if text == "" || len(text) > 1 && text[1] != '|' {
		return marker{}
	}
	m := marker{phase: text[0]}
	var rest string
	m.pid, rest, _ = strings.Cut(text[min(2, len(text)):], "|")
	switch last := strings.LastIndexByte(rest, '|'); {
	case m.phase == 'E':
	case m.phase == 'B' && rest != "":
		m.name = rest
	case m.phase == 'C' && last >= 0:
		m.name, rest, _ = strings.Cut(rest, "|")
		m.extra, _, _ = strings.Cut(rest, "|")
	case (m.phase == 'S' || m.phase == 'F') && last >= 0:
		m.name, m.extra = rest[:last], rest[last+1:]
	default:
		return marker{}
	}
	return m
}
