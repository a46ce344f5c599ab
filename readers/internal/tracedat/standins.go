package tracedat

// The wakeup tracers record a wakeup and a switch as events of their own. Where
// a file lacks the scheduler's, these stand in, so that its tables can be built.

import (
	"slices"

	"tracetui/internal/store"
	"tracetui/readers/internal/tracefmt"
)

type standIn struct {
	typ *store.Type
	id  int
}

// wakeupFields gives sched_wakeup's names for the fields of the tracers' wakeup.
var wakeupFields = [][2]string{{"pid", "next_pid"}, {"prio", "next_prio"}, {"target_cpu", "next_cpu"}}

// offerStandIn comes before a type is added, so that loading only the scheduler's events keeps it.
func (f *file) offerStandIn(t *store.Type, format *tracefmt.Format) {
	switch {
	case format.System != "ftrace":
		return
	case format.Name == "context_switch":
		t.Bases = []string{"sched_switch"}
	case format.Name == "wakeup":
		t.Bases = []string{"sched_wakeup"}
		for _, names := range wakeupFields {
			if field := format.Field(names[1]); field != nil {
				alias := *field
				alias.Name, alias.Hidden = names[0], true
				t.Fields = append(t.Fields, alias)
			}
		}
	default:
		return
	}
	f.standIns = append(f.standIns, standIn{t, format.ID})
}

// settleStandIns withdraws those that have no events, or whose place the real ones take.
func (f *file) settleStandIns(decoders []*decoder) {
	seen := func(id int) bool {
		return slices.ContainsFunc(decoders, func(d *decoder) bool { return d != nil && d.hasSeen(id) })
	}
	for _, s := range f.standIns {
		isReal := func(format *tracefmt.Format) bool { return format.Name == s.typ.Bases[0] && seen(format.ID) }
		if !seen(s.id) || slices.ContainsFunc(f.kernel.Formats, isReal) {
			s.typ.Bases = nil
		}
	}
}

func (d *decoder) hasSeen(id int) bool {
	for _, kinds := range d.kindsOf {
		if kinds[id].seen {
			return true
		}
	}
	return false
}
