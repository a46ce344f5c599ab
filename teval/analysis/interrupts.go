package analysis

import (
	"tracetui/internal/schedule"
	"tracetui/model"
)

var irqTable = handlerTable(schedule.Device, definition{
	name: "irq", measures: "device interrupts",
	instance: "a handler's entry to its exit on one CPU",
	needs:    "irq_handler_entry and _exit", events: []string{"irq:irq_handler_entry", "irq:irq_handler_exit"},
}, "irq", "name")

var vectorsTable = handlerTable(schedule.Vector, definition{
	name: "irq-vectors", measures: "timer ticks and IPIs",
	instance: "an x86 vector's or an arm IPI's entry to its exit on one CPU",
	needs:    "irq_vectors or ipi events",
	record:   []string{"trace-cmd record -e irq_vectors COMMAND    # on arm: -e ipi", "perf record -a -e 'irq_vectors:*' -- COMMAND"},
}, "name")

var softirqTable = handlerTable(schedule.Soft, definition{
	name: "softirq", measures: "softirq handlers",
	instance: "a softirq's entry to its exit on one CPU",
	needs:    "softirq_entry and _exit", events: []string{"irq:softirq_entry", "irq:softirq_exit"},
}, "name")

// handlerTable completes the definition of a table of one kind of interrupt.
func handlerTable(kind schedule.HandlerKind, d definition, by ...string) definition {
	d.incident = true
	d.supported = func(a *Analyzer) bool { return a.schedule.Interrupts.Recorded(kind) }
	d.build = func(b *build) (*set, error) {
		s := b.pairHandlers(kind, "name")
		s.by, s.details = by, []string{"net"}
		s.keys = append(s.keys, key{name: "net", unit: Duration, cell: func(in *instance) (net Cell) {
			// A softirq that was preempted has several runs.
			for _, run := range b.schedule.Interrupts.Runs(b.firstEvent(in).CPU(), in.start, in.stop) {
				if run.Entry == int(in.startRow) {
					net = NumberCell(net.Number + run.Net)
				}
			}
			return net
		}})
		if kind == schedule.Device {
			irq := schedule.FieldOf(s.ends(), "irq")
			s.keys = append(s.keys, b.eventKey("irq", ID, func(e model.Event) Cell { return maybe(irq.Int(e)) }))
		}
		return s, nil
	}
	return d
}

// pairHandlers pairs entries with exits on each CPU. The handler's name is the key of the given name.
func (b *build) pairHandlers(kind schedule.HandlerKind, nameKey string) *set {
	type onCPU struct {
		cpu int
		id  schedule.Identity
	}
	h := b.schedule.Interrupts.Handlers[kind]
	return pairEvents(b, &set{
		starts: h.Entries, stops: h.Exits, ofCPU: everyInstance,
		keys: []key{b.eventKey(nameKey, Text, func(e model.Event) Cell { return TextCell(h.Name(e)) })},
	}, true, func(e model.Event, _ model.Thread) onCPU { return onCPU{e.CPU(), h.Identify(e)} })
}
