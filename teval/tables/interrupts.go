package tables

import (
	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

var irqTable = definition{
	name: "irq", measures: "device interrupts",
	instance: "a handler's entry to its exit on one CPU",
	lacks:    "irq_handler_entry and _exit", events: []string{"irq:irq_handler_entry", "irq:irq_handler_exit"},
	awaits:    []string{"irq_handler_entry", "irq_handler_exit"},
	supported: hasHandlers(kernel.Device),
	plan:      planIRQ,
}

// The vectors leave out irq_work for perf, which the kernel does not let sample its exit.
var vectorsTable = definition{
	name: "irq-vectors", measures: "timer ticks and IPIs",
	instance:  "an x86 vector's or an arm IPI's entry to its exit on one CPU",
	lacks:     "irq_vectors or ipi events",
	awaits:    []string{"local_timer_entry", "local_timer_exit"},
	record:    []string{"trace-cmd record -e irq_vectors COMMAND    # on arm: -e ipi", "perf record -a -e 'irq_vectors:[!i]*' -- COMMAND"},
	supported: hasHandlers(kernel.Vector),
	plan:      planVectors,
}

var softirqTable = definition{
	name: "softirq", measures: "softirq handlers",
	instance: "a softirq's entry to its exit on one CPU",
	lacks:    "softirq_entry and _exit", events: []string{"irq:softirq_entry", "irq:softirq_exit"},
	awaits:    []string{"softirq_entry", "softirq_exit"},
	supported: hasHandlers(kernel.Soft),
	plan:      planSoftirq,
}

func hasHandlers(kind kernel.HandlerKind) func(*Source) bool {
	return func(s *Source) bool { return s.Schedule.Interrupts.Recorded(kind) }
}

func planIRQ(r *builder) (plan, error) {
	set := r.interruptSet(kernel.Device)
	irq := scan.FieldOf(set.Both(), "irq")
	set.By = []string{"irq", "name"}
	set.Keys = append(set.Keys, r.eventKey("irq", sheet.ID, func(e model.Event) sheet.Cell { return sheet.Maybe(irq.Int(e)) }))
	if system := r.Schedule.System; system.HasIRQs() {
		set.Keys = append(set.Keys, r.eventKey("irq_affinity", sheet.Text, func(e model.Event) sheet.Cell {
			number, _ := irq.Int(e)
			_, cpus := system.IRQ(int(number))
			return sheet.TextCell(string(cpus))
		}))
	}
	return r.pairHandlers(kernel.Device, set), nil
}

func planVectors(r *builder) (plan, error) {
	set := r.interruptSet(kernel.Vector)
	r.addOriginKeys(set, "sender", "ipi_send_cpu or csd_queue_cpu")
	return r.pairHandlers(kernel.Vector, set), nil
}

func planSoftirq(r *builder) (plan, error) {
	set := r.interruptSet(kernel.Soft)
	r.addOriginKeys(set, "raiser", "softirq_raise")
	return r.pairHandlers(kernel.Soft, set), nil
}

func (s *Source) interruptSet(kind kernel.HandlerKind) *query.Set {
	set := s.handlerSet(kind, "name")
	set.Details = []string{"net"}
	set.Keys = append(set.Keys, query.Key{Name: "net", Unit: sheet.Duration, Cell: s.netTime, Needs: []scan.Need{s.Schedule.Interrupts.Nested}})
	return set
}

// netTime leaves out what nested in a handler. A softirq that was preempted has several calls.
func (s *Source) netTime(in *query.Instance) (net sheet.Cell) {
	for call := range s.Schedule.Interrupts.HandlerCalls(s.firstEvent(in).CPU(), in.Start, in.Stop) {
		if call.Entry == int(in.StartRow) {
			net = sheet.NumberCell(net.Number + call.Net)
		}
	}
	return net
}

// handlerSet describes a table of one kind of handler, whose name is the default key.
func (s *Source) handlerSet(kind kernel.HandlerKind, nameKey string) *query.Set {
	h := s.Schedule.Interrupts.Handlers[kind]
	name := s.eventKey(nameKey, sheet.Text, func(e model.Event) sheet.Cell { return sheet.TextCell(h.Name(e)) })
	return &query.Set{
		Keying:    query.Keying{By: []string{nameKey}, Keys: []query.Key{name}},
		Ends:      query.Ends{Starts: h.Entries, Stops: h.Exits},
		Ownership: query.Ownership{OfCPU: everyInstance},
	}
}

// pairHandlers pairs entries with exits on each CPU.
func (s *Source) pairHandlers(kind kernel.HandlerKind, set *query.Set) plan {
	h := s.Schedule.Interrupts.Handlers[kind]
	return pairEvents(s, set, oneCPU, func(e model.Event, _ model.Thread) owned { return owned{int64(e.CPU()), h.Identify(e)} })
}
