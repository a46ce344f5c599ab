package tracefmt

import (
	"slices"

	"tracetui/internal/store"
)

// Type returns a fresh type for the event of that id, whose records start base
// bytes into each payload. The caller may add fields of its own.
func (k *Kernel) Type(id, base int) (*store.Type, bool) {
	f := k.byID[id]
	if f == nil {
		return nil, false
	}
	t := &store.Type{System: f.System, Name: f.Name, Fields: slices.Clone(f.fields)}
	for i := range t.Fields {
		t.Fields[i].Base = base
	}
	t.Prepare = func(t *store.Type) {}
	return t, true
}
