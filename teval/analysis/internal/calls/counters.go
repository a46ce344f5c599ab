package calls

import (
	"strconv"
	"strings"

	"tracetui/internal/scan"
	"tracetui/model"
)

// A Counter is analysis.Counter, which documents its fields.
type Counter struct {
	Name   string
	Rows   []int32
	Values []int64
}

// A counterReader collects the values that programs wrote to trace_marker.
type counterReader struct {
	buf      scan.Field
	counters []Counter
	byName   map[string]int
}

func (c *Calls) startCounters() (*[]Counter, scan.Consumer) {
	markers, _ := c.SpanEvents()
	r := &counterReader{buf: scan.FieldOf(markers, "buf"), byName: map[string]int{}}
	return &r.counters, scan.Consumer{Types: markers, Step: r.step}
}

func (r *counterReader) step(e model.Event) {
	m := parseMarker(r.buf.Text(e))
	if m.phase != 'C' {
		return
	}
	value, err := strconv.ParseInt(strings.TrimSpace(m.extra), 10, 64)
	if err != nil {
		return
	}
	if _, seen := r.byName[m.name]; !seen {
		r.byName[m.name] = len(r.counters)
		r.counters = append(r.counters, Counter{Name: m.name})
	}
	c := &r.counters[r.byName[m.name]]
	c.Rows = append(c.Rows, int32(e.Row()))
	c.Values = append(c.Values, value)
}
