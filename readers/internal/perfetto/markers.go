package perfetto

import (
	"bytes"
	"fmt"
	"slices"

	"tracetui/internal/store"
)

// markerText is the number that a driver's event is given its marker under. No field of the schema has it.
const markerText = 0

// prepareMarkers has print worded as its text alone. The drivers of phones mark their work with
// events of their own, which become a kind of print that has the marker which they stand for.
func prepareMarkers(t *layout) {
	switch t.stored.Name {
	case "print":
		buf := t.stored.Fields[0]
		t.stored.Print = func(dst, payload []byte) ([]byte, bool) {
			text, ok := buf.Bytes(payload)
			return append(dst, bytes.TrimSuffix(text, []byte("\n"))...), ok
		}
	case "tracing_mark_write", "0":
		t.isMarker, t.stored.Bases = true, []string{"print"}
		t.addField(markerText, store.Field{Name: "buf", Kind: store.Text, Place: store.DataLoc, Size: 4, Hidden: true}, text)
	}
}

func (d *bundleDecoder) addMarker() {
	// field finds the first of some names that the event has.
	field := func(names ...string) *store.Field {
		for i := range d.layout.stored.Fields {
			if f := &d.layout.stored.Fields[i]; d.seen&seenBit(i) != 0 && slices.Contains(names, f.Name) {
				return f
			}
		}
		return &store.Field{}
	}
	number := func(names ...string) int64 {
		value, _ := field(names...).Int(d.payload)
		return value
	}
	// The event called 0 has flags, some others have the marker's letter, and the rest only begin and end.
	const begins, ends, counts = 1, 2, 4
	phase, flag := byte(number("type", "trace_type")), number("flag")
	switch {
	case phase != 0:
	case flag&counts != 0:
		phase = 'C'
	case flag&begins != 0 || number("trace_begin") != 0:
		phase = 'B'
	case flag == 0 || flag&ends != 0:
		phase = 'E'
	}
	name, _ := field("name", "trace_name", "func_name").Text(d.payload)
	d.marker = fmt.Appendf(d.marker[:0], "%c|%d|%s", phase, number("pid"), name)
	if phase != 'B' {
		d.marker = fmt.Appendf(d.marker, "|%d", number("value"))
	}
	d.setText(markerText, d.marker)
}
