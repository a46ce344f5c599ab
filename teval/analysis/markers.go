package analysis

import (
	"strconv"
	"strings"

	"tracetui/internal/schedule"
)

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

// A Counter is the values that a program wrote to trace_marker under one name.
type Counter struct {
	Name   string
	Rows   []int32 // of the markers, in order
	Values []int64
}

// markerCensus is what one pass over the markers finds.
type markerCensus struct {
	spans    bool
	counters []Counter
}

func (a *Analyzer) surveyMarkers() (census markerCensus) {
	prints := a.types("print")
	buf, known := schedule.FieldOf(prints, "buf"), map[string]int{}
	for e := range a.trace.EventsOf(prints, 0, a.trace.Len()) {
		m := parseMarker(buf.Text(e))
		census.spans = census.spans || m.phase == 'B' || m.phase == 'S'
		if m.phase != 'C' {
			continue
		}
		value, err := strconv.ParseInt(strings.TrimSpace(m.extra), 10, 64)
		if err != nil {
			continue
		}
		if _, seen := known[m.name]; !seen {
			known[m.name], census.counters = len(census.counters), append(census.counters, Counter{Name: m.name})
		}
		c := &census.counters[known[m.name]]
		c.Rows, c.Values = append(c.Rows, int32(e.Row())), append(c.Values, value)
	}
	return census
}

// Counters lists the marker counters. The caller must not change them.
func (a *Analyzer) Counters() []Counter { return a.markers().counters }
