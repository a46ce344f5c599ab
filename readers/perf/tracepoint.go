package perf

import (
	"math"
	"slices"
	"strings"

	"tracetui/internal/store"
	"tracetui/readers/internal/perffile"
	"tracetui/readers/internal/tracefmt"
)

// readFormats returns the format of each event, which is nil where the file has none.
func readFormats(file *perffile.File) []*store.Type {
	formats := make([]*store.Type, len(file.Attrs))
	kernel, _ := tracefmt.ParseTracingData(file.TracingData) // without a format, the raw bytes are shown
	for i, a := range file.Attrs {
		if kernel == nil || !a.IsTracepoint() || !a.Has(perffile.SampleRaw) || a.Config > math.MaxInt32 {
			continue
		}
		if t, ok := kernel.Type(int(a.Config), 0); ok {
			t.Prepare(t)
			formats[i] = t
		}
	}
	return formats
}

// A Tracepoint is the fields of one sample, by the names in the tracepoint's format.
// Its getters report false for a field that is missing or of another kind.
type Tracepoint struct {
	format *store.Type
	raw    []byte
}

// Tracepoint returns the fields of a tracepoint's sample. It reports false
// for other records, and where the file lacks the format.
func (r Record) Tracepoint() (Tracepoint, bool) {
	s, ok := r.sample()
	if !ok {
		return Tracepoint{}, false
	}
	format := r.file.formats()[s.Attr.Index]
	return Tracepoint{format, s.Raw}, format != nil
}

// Names lists the fields in their order. Those that all tracepoints have, such as common_pid, can be read too.
func (t Tracepoint) Names() (names []string) {
	for _, field := range t.fields() {
		if !field.Hidden {
			names = append(names, field.Name)
		}
	}
	return names
}

// Int returns an integer or a pointer. Convert it to uint64 if the field is unsigned.
func (t Tracepoint) Int(name string) (int64, bool) {
	if field := t.field(name, store.Int, store.Uint, store.Pointer); field != nil {
		return field.Int(t.raw)
	}
	return 0, false
}

// Text returns a string, such as a thread's name.
func (t Tracepoint) Text(name string) (string, bool) {
	if field := t.field(name, store.Text); field != nil {
		text, ok := field.Text(t.raw)
		return strings.Clone(text), ok
	}
	return "", false
}

// Ints returns the elements of an array.
func (t Tracepoint) Ints(name string) ([]int64, bool) {
	if field := t.field(name, store.Array); field != nil {
		return field.Elements(nil, t.raw)
	}
	return nil, false
}

func (t Tracepoint) fields() []store.Field {
	if t.format == nil {
		return nil
	}
	return t.format.Fields
}

func (t Tracepoint) field(name string, kinds ...store.Kind) *store.Field {
	fields := t.fields()
	for i := range fields {
		if fields[i].Name == name && slices.Contains(kinds, fields[i].Kind) {
			return &fields[i]
		}
	}
	return nil
}

// worded returns the fields as the format's print fmt has them.
func (t Tracepoint) worded() (string, bool) {
	if t.format == nil || t.format.Print == nil {
		return "", false
	}
	text, ok := t.format.Print(nil, t.raw)
	return string(text), ok
}
