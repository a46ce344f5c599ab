package perf

import (
	"math"

	"tracetui/readers/internal/perffile"
	"tracetui/readers/internal/tracefmt"
)

// A printer words the raw part of one event's samples. It is nil where the file has no format for that.
type printer func(dst, raw []byte) ([]byte, bool)

func newPrinters(file *perffile.File) []printer {
	printers := make([]printer, len(file.Attrs))
	kernel, _ := tracefmt.ParseTracingData(file.TracingData) // without a format, the raw bytes are shown
	for i, a := range file.Attrs {
		if kernel == nil || !a.IsTracepoint() || a.Config > math.MaxInt32 {
			continue
		}
		if t, ok := kernel.Type(int(a.Config), 0); ok {
			t.Prepare(t)
			printers[i] = t.Print
		}
	}
	return printers
}

func (f *File) tracepointText(record *perffile.Record) (string, bool) {
	var s perffile.Sample
	if f.file.Decode(record, &s) != nil || f.printers()[s.Attr.Index] == nil {
		return "", false
	}
	text, ok := f.printers()[s.Attr.Index](nil, s.Raw)
	return string(text), ok
}
