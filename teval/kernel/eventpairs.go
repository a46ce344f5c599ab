package kernel

import (
	"slices"
	"strings"

	"tracetui/model"
)

// A Bond is how surely the names of two events say that one ends the other. Each implies those before it.
type Bond uint8

// The bonds.
const (
	MayEnd   Bond = iota
	Ends          // the two are about one thing
	Brackets      // they usually lie round a piece of code, so that both happen in one thread
	Returns       // they always lie round a function
)

// endings pairs the words that events which start something have with those of the events that end it.
var endings = [...]map[string][]string{
	Returns:  {"entry": {"exit", "return"}, "enter": {"exit"}},
	Brackets: {"begin": {"end"}, "start": {"end"}},
	Ends:     {"start": {"finish", "done", "stop"}},
	MayEnd: {
		"start": {"expire_entry"}, "issue": {"complete"}, "insert": {"issue"}, "raise": {"entry"}, "queue_work": {"execute_start"}, "submit": {"complete"},
		"waking": {"switch"}, "wakeup": {"switch"}, "wakeup_new": {"switch"}, "fork": {"exit"},
		"open": {"close"}, "alloc": {"free"}, "lock": {"unlock"}, "acquire": {"release"}, "disable": {"enable"},
	},
}

// Joins reports whether the names of two events have at least this bond.
func (b Bond) Joins(start, stop string) bool {
	lowerStart, lowerStop := strings.ToLower(start), strings.ToLower(stop)
	for _, words := range endings[b:] {
		for opening, closings := range words {
			closes := func(closing string) bool { return strings.Replace(lowerStart, opening, closing, 1) == lowerStop }
			if strings.Contains(lowerStart, opening) && slices.ContainsFunc(closings, closes) {
				return true
			}
		}
	}
	return isReturnProbe(start, stop)
}

// isReturnProbe knows the names that perf probe, the kernel and people give a probe on a function's return.
func isReturnProbe(start, stop string) bool {
	if rest, found := strings.CutPrefix(start, "p_"); found && stop == "r_"+rest {
		return true
	}
	ending, found := strings.CutPrefix(stop, strings.TrimSuffix(start, "__entry"))
	return found && slices.Contains([]string{"__return", "__exit", "_return", "_ret", "_exit"}, ending)
}

// stopNames lists the names that an event's end would have, by its last word.
func stopNames(start *model.Type) (names []string) {
	at := strings.LastIndexByte(start.Name(), '_') + 1
	for _, words := range endings[Ends:] {
		for _, closing := range words[start.Name()[at:]] {
			names = append(names, start.Name()[:at]+closing)
		}
	}
	return names
}

// MayStart spares most events the search for their end. A probe read from text has no fields to tell it by.
func MayStart(typ *model.Type) bool {
	return stopNames(typ) != nil || IsProbe(typ) || typ.System() == "" || strings.Contains(typ.System(), "probe")
}

// IsProbe reports whether the events are those of a probe on a function's entry.
func IsProbe(typ *model.Type) bool { return typ.Field("__probe_ip") != nil }

// IsEndOf reports whether one event ends another: by their names, or by being the return of the function that it probes.
func IsEndOf(trace *model.Trace, start, stop *model.Type) bool {
	if strings.Contains(start.Name(), "_") && slices.Contains(stopNames(start), stop.Name()) {
		return true
	}
	if probed, ok := firstValue(trace, start, "__probe_ip"); ok {
		if returning, ok := firstValue(trace, stop, "__probe_func"); ok && returning == probed {
			return true
		}
	}
	return start.System() == stop.System() && isReturnProbe(start.Name(), stop.Name())
}

func firstValue(trace *model.Trace, typ *model.Type, name string) (int64, bool) {
	field := typ.Field(name)
	if field == nil {
		return 0, false
	}
	for e := range trace.EventsOf([]*model.Type{typ}, 0, trace.Len()) {
		return field.Int(e)
	}
	return 0, false
}

// IsOfInterrupt reports whether the events belong to a CPU's interrupts, and so to no thread.
func IsOfInterrupt(typ *model.Type) bool {
	return slices.Contains([]string{"irq", "irq_vectors", "ipi", "timer"}, typ.System()) ||
		strings.Contains(typ.Name(), "irq_") || strings.Contains(typ.Name(), "timer_") // text does not name the system
}
