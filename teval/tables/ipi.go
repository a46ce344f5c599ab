package tables

import (
	"context"

	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

var ipiTable = definition{
	name: "ipi", measures: "cross-CPU calls",
	instance: "a call to another CPU, from being queued to its end",
	lacks:    "the csd events of Linux 6.5 and later", events: []string{"'csd:*'"},
	awaits:    []string{"csd_queue_cpu", "csd_function_entry", "csd_function_exit"},
	supported: has("csd_queue_cpu", "csd_function_entry", "csd_function_exit"),
	plan:      planIPI,
}

func planIPI(r *builder) (plan, error) {
	ends := query.Ends{Starts: r.types("csd_queue_cpu"), Stops: r.types("csd_function_exit")}
	c := &crossCalls{Source: r.Source, ends: ends, target: scan.FieldOf(ends.Starts, "cpu")}
	return plan{r.Schedule.OriginNeeds(), c.finish}, nil
}

// crossCalls lists the calls of one CPU after another. An instance's Item is the row at which its function began, unless it went with another.
type crossCalls struct {
	*Source
	ends   query.Ends
	target scan.Field
}

func (c *crossCalls) finish(context.Context) (*query.Set, error) {
	origins := c.Schedule.Interrupts.Origins.Get()
	var whole, unpaired query.Pairs
	counts := teval.Counts{Dropped: origins.DroppedCalls, NeverStopped: len(origins.Unanswered)}
	add := func(call kernel.Job, item int32) {
		list := &unpaired
		switch {
		case call.OriginRow == query.NoRow && call.StopRow == query.NoRow:
			return
		case call.OriginRow == query.NoRow:
			counts.NeverStarted++
		case call.StopRow == query.NoRow:
			counts.NeverStopped++
		default:
			list = &whole
			counts.Matched++
		}
		list.Add(call.OriginRow, call.StopRow, c.Trace.Event(int(call.StartRow)).Thread(), item)
	}
	for _, calls := range origins.CrossCalls {
		for _, call := range calls {
			add(call, call.StartRow)
		}
	}
	for _, call := range origins.Batched {
		add(call, noItem)
	}
	for _, row := range origins.Unanswered {
		unpaired.Add(row, query.NoRow, model.NoThread, noItem)
	}
	keys := []query.Key{c.textOfEnds(c.ends, "function", "func")}
	set := &query.Set{
		Whole: whole.List(c.Trace), Unpaired: unpaired.List(c.Trace), Pairing: &counts, ByOwner: true,
		Keying:    query.Keying{By: []string{"sender", "function"}, Keys: keys, Details: []string{"handler"}},
		Ends:      c.ends,
		Ownership: query.Ownership{OfCPU: everyInstance, CPU: c.cpu},
		Figures:   query.Figures{Measures: []query.Measure{{Name: "handler", Unit: sheet.Duration, Of: c.handlerTime}}},
	}
	c.addOriginKeys(set, "sender", "csd_queue_cpu")
	return set, nil
}

func (c *crossCalls) cpu(in *query.Instance) int {
	if in.StopRow != query.NoRow {
		return c.Trace.Event(int(in.StopRow)).CPU()
	}
	cpu, known := c.target.Int(c.firstEvent(in))
	if !known || cpu < 0 || cpu >= int64(c.Trace.Info().CPUs) {
		return -1
	}
	return int(cpu)
}

// handlerTime is what the call took from its target. A batch has it once.
func (c *crossCalls) handlerTime(in *query.Instance) sheet.Cell {
	if in.StopRow == query.NoRow || in.Item == noItem {
		return sheet.Cell{}
	}
	return sheet.NumberCell(in.Stop - c.Trace.Event(int(in.Item)).Time())
}
