package tracedat

import "tracetui/internal/store"

// faults are the warnings about one part of a file. Parts are read side by side, and only
// the first few warnings of a kind are shown, so they wait here to be reported in the file's order.
type faults []fault

type fault struct{ kind, message string }

func (f *faults) add(kind, message string) { *f = append(*f, fault{kind, message}) }

func (f *faults) report(b *store.Builder) {
	for _, fault := range *f {
		b.WarnOf(fault.kind, fault.message)
	}
	*f = nil
}
