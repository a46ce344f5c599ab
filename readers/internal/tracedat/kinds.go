package tracedat

import (
	"slices"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/readers/internal/tracefmt"
)

// An eventKind is what decoding needs to know of an event id.
type eventKind struct {
	typ     store.TypeID
	pidAt   uint16 // 0 when the format has no common_pid
	known   bool
	wanted  bool
	seen    bool
	inspect bool // the kernel wants to see records of it
}

// addTypes registers every format of the file, once for each boot that its buffers come from.
func (f *file) addTypes() (kindsOf map[*tracefmt.Kernel][]eventKind, err error) {
	if n := f.kernel.Unreadable; n > 0 {
		f.b.Warn(units.Plural(n, "event format") + " left out: damaged, or beyond the limit of " + units.Bytes(tracefmt.MaxFormatText) + " in all")
	}
	kindsOf = map[*tracefmt.Kernel][]eventKind{}
	for _, buf := range f.buffers {
		if kindsOf[buf.kernel] == nil && err == nil {
			kindsOf[buf.kernel], err = f.addTypesOf(buf.kernel)
		}
	}
	return kindsOf, err
}

// addTypesOf returns kinds by id. The last stands for all ids that are too high.
func (f *file) addTypesOf(kernel *tracefmt.Kernel) ([]eventKind, error) {
	highest := 0
	for _, format := range kernel.Formats {
		highest = max(highest, format.ID)
	}
	kinds := make([]eventKind, highest+2)
	chosen := !hasEveryFormat(kernel)
	for _, format := range kernel.Formats {
		t, _ := kernel.Type(format.ID, 0)
		// The tracers' own formats are always saved.
		t.Enabled = chosen && format.System != "ftrace"
		f.offerStandIn(t, format)
		typ, err := f.b.AddType(t)
		if err != nil {
			return nil, err
		}
		kinds[format.ID] = eventKind{typ: typ, pidAt: pidOffset(format), known: true, wanted: f.b.Wants(typ), inspect: true}
	}
	return kinds, nil
}

// coreSystems are in every kernel, and have too little in common to be all asked for by name.
var coreSystems = []string{"sched", "irq", "timer", "signal", "kmem", "vmscan", "power", "writeback"}

// hasEveryFormat tells the two ways that trace-cmd saves formats. `record -e` saves those that
// it enables. `extract`, and `record` with no list of events, save all that the kernel has.
func hasEveryFormat(kernel *tracefmt.Kernel) bool {
	for _, system := range coreSystems {
		if !slices.ContainsFunc(kernel.Formats, func(format *tracefmt.Format) bool { return format.System == system }) {
			return false
		}
	}
	return true
}

func pidOffset(format *tracefmt.Format) uint16 {
	if pid := format.Field("common_pid"); pid != nil && pid.Size == 4 && pid.Offset <= store.MaxPayload {
		return uint16(pid.Offset)
	}
	return 0
}
