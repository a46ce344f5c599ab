package tables

import (
	"context"
	"maps"
	"math"
	"slices"

	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

var cpuIdleTable = definition{
	name: "cpu-idle", measures: "time in C-states",
	instance: "a CPU's entry to an idle state, to its exit",
	lacks:    "cpu_idle", events: []string{"power:cpu_idle"},
	awaits:    []string{"cpu_idle"},
	supported: has("cpu_idle"),
	plan:      planCPUIdle,
}

var cpuFrequencyTable = definition{
	name: "cpu-frequency", measures: "time at frequencies",
	instance: "a CPU's change to a frequency, to its next change or the end of the trace",
	lacks:    "cpu_frequency", events: []string{"power:cpu_frequency"},
	awaits:    []string{"cpu_frequency"},
	supported: has("cpu_frequency"),
	plan:      planCPUFrequency,
}

// powerEvents reads events that give the state of a CPU, which need not be the one that recorded them.
type powerEvents struct {
	*Source
	types      []*model.Type
	cpu, state scan.Field
}

func (s *Source) powerEvents(name string) *powerEvents {
	types := s.types(name)
	return &powerEvents{s, types, scan.FieldOf(types, "cpu_id"), scan.FieldOf(types, "state")}
}

// read reports false for an event that lacks a field.
func (p *powerEvents) read(e model.Event) (cpu, state int64, ok bool) {
	cpu, hasCPU := p.cpu.Int(e)
	state, hasState := p.state.Int(e)
	return cpu, state, hasCPU && hasState && cpu >= 0 && cpu <= math.MaxInt32
}

func (p *powerEvents) set(stateKey string) *query.Set {
	state := query.Key{Name: stateKey, Unit: sheet.ID, Cell: func(in *query.Instance) sheet.Cell {
		if in.StartRow == query.NoRow {
			return sheet.Cell{}
		}
		return sheet.Maybe(p.state.Int(p.firstEvent(in)))
	}}
	return &query.Set{
		Keying: query.Keying{By: []string{"cpu", stateKey}, Keys: []query.Key{state}},
		Ends:   query.Ends{Starts: p.types, Stops: p.types},
		Ownership: query.Ownership{OfCPU: everyInstance, CPU: func(in *query.Instance) int {
			cpu, _ := p.cpu.Int(p.firstEvent(in))
			return int(cpu)
		}},
	}
}

func planCPUIdle(r *builder) (plan, error) {
	p := r.powerEvents("cpu_idle")
	set, stretches := p.set("state"), newTracker[int64](r.Source, teval.Last, oneCPU)
	step := func(e model.Event) {
		switch cpu, state, ok := p.read(e); {
		case !ok:
		case uint32(state) == math.MaxUint32: // the kernel's mark for an exit
			stretches.stop(cpu, e, e.Thread())
		default:
			stretches.start(cpu, e, e.Thread(), 0)
		}
	}
	return plan{
		needs:  []scan.Need{scan.Consumer{Types: p.types, Step: step, Gap: stretches.lose}},
		finish: func(context.Context) (*query.Set, error) { return stretches.fill(set), nil },
	}, nil
}

// frequencies follows each CPU's frequency. The last one is known to hold to the end, so its stretch counts too.
type frequencies struct {
	*powerEvents
	current   map[int64]frequency // by CPU
	stretches query.Pairs
}

type frequency struct {
	khz int64
	row int32
}

func planCPUFrequency(r *builder) (plan, error) {
	f := &frequencies{powerEvents: r.powerEvents("cpu_frequency"), current: map[int64]frequency{}}
	return plan{[]scan.Need{scan.Consumer{Types: f.types, Step: f.step, Gap: f.lose}}, f.finish}, nil
}

func (f *frequencies) step(e model.Event) {
	cpu, khz, ok := f.read(e)
	before, known := f.current[cpu]
	if !ok || known && before.khz == khz {
		return
	}
	if known {
		f.stretches.Add(before.row, int32(e.Row()), model.NoThread, 0)
	}
	f.current[cpu] = frequency{khz, int32(e.Row())}
}

// lose forgets all CPUs: one may change the frequency of another.
func (f *frequencies) lose(model.Gap) { clear(f.current) }

func (f *frequencies) finish(context.Context) (*query.Set, error) {
	for _, cpu := range slices.Sorted(maps.Keys(f.current)) {
		f.stretches.Add(f.current[cpu].row, query.NoRow, model.NoThread, 0)
	}
	set := f.set("khz")
	set.Whole = f.stretches.List(f.Trace)
	return set, nil
}
