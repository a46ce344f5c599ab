package kernel

import (
	"slices"
	"strings"

	"tracetui/model"
	"tracetui/teval/scan"
)

// HandlerKind tells the kinds of code that borrow a CPU from its thread.
type HandlerKind uint8

// The kinds of handler. A Timer runs inside one of the others.
const (
	Device HandlerKind = iota
	Vector
	Soft
	Timer
	handlerKinds
)

// A Handler is the events that mark one kind of handler's entry and exit.
type Handler struct {
	Entries, Exits []*model.Type
	id, name       scan.Field
	// stems names the kinds of vector, and stemOf has the place of each type's in it.
	stems  []string
	stemOf []int64
}

// Identify returns what pairs an entry with its exit on one CPU.
func (h *Handler) Identify(e model.Event) int64 {
	if h.stems != nil {
		return h.stemOf[e.TypeID()]
	}
	number, _ := h.id.Int(e)
	return number
}

// Name returns the name of the handler that an entry starts.
func (h *Handler) Name(entry model.Event) string {
	if name := h.name.Text(entry); name != "" || h.stems == nil {
		return name
	}
	return h.stems[h.Identify(entry)]
}

func newHandler(entries, exits []*model.Type, id, name []string) *Handler {
	both := slices.Concat(entries, exits)
	return &Handler{Entries: entries, Exits: exits, id: scan.FieldOf(both, id...), name: scan.FieldOf(both, name...)}
}

// newVectors finds x86's vectors, which have an event pair each, and arm's IPIs.
func newVectors(trace *model.Trace) *Handler {
	var entries, exits []*model.Type
	var stems []string
	var stemOf []int64
	for _, typ := range trace.Types() {
		stem, enters := strings.CutSuffix(typ.Name(), "_entry")
		stem, leaves := strings.CutSuffix(stem, "_exit")
		// kvm_entry and its like may have a vector too.
		isVector := typ.System() == "irq_vectors" || typ.Field("vector") != nil && len(typ.Fields()) == 1
		if !isVector && stem != "ipi" || !enters && !leaves {
			continue
		}
		if !slices.Contains(stems, stem) {
			stems = append(stems, stem)
		}
		stemOf = append(stemOf, make([]int64, typ.ID()+1-len(stemOf))...)
		stemOf[typ.ID()] = int64(slices.Index(stems, stem))
		if enters {
			entries = append(entries, typ)
		} else {
			exits = append(exits, typ)
		}
	}
	h := newHandler(entries, exits, nil, []string{"reason"})
	h.stems, h.stemOf = stems, stemOf
	return h
}
