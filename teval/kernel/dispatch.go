package kernel

import (
	"context"

	"tracetui/model"
	"tracetui/teval/scan"
)

// A dispatcher gives each type of event to a function of its own. It passes over events that have no CPU.
type dispatcher struct {
	types []*model.Type
	steps []func(model.Event) // by type
}

// on has the events of some types go to a function, and reports whether there are any.
func (d *dispatcher) on(types []*model.Type, step func(model.Event)) bool {
	for _, typ := range types {
		d.steps = append(d.steps, make([]func(model.Event), max(typ.ID()+1-len(d.steps), 0))...)
		d.steps[typ.ID()] = step
	}
	d.types = append(d.types, types...)
	return len(types) > 0
}

func (d *dispatcher) consumer(lose func(model.Gap), finish func(context.Context) error) scan.Consumer {
	step := func(e model.Event) {
		if e.CPU() >= 0 {
			d.steps[e.TypeID()](e)
		}
	}
	return scan.Consumer{Types: d.types, Step: step, Gap: lose, Finish: finish}
}
