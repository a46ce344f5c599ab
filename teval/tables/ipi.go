package tables

import (
	"context"

	"tracetui/model"
	"tracetui/teval"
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

// crossCalls lists the calls of one CPU after another. An instance's Item is the row at which its function began.
type crossCalls struct {
	*Source
	ends   query.Ends
	target scan.Field
}

func (c *crossCalls) finish(context.Context) (*query.Set, error) {
	requests := c.Schedule.Interrupts.Requests.Get()
	var whole, unpaired query.Pairs
	counts := teval.Counts{Dropped: requests.DroppedCalls, NeverStopped: len(requests.Unanswered)}
	for _, calls := range requests.Calls {
		for _, call := range calls {
			list := &unpaired
			switch {
			case call.Request == query.NoRow && call.Stop == query.NoRow:
				continue
			case call.Request == query.NoRow:
				counts.NeverStarted++
			case call.Stop == query.NoRow:
				counts.NeverStopped++
			default:
				list = &whole
				counts.Matched++
			}
			list.Add(call.Request, call.Stop, c.Trace.Event(int(call.Start)).Thread(), call.Start)
		}
	}
	for _, row := range requests.Unanswered {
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
	c.addRequester(set, "sender", "csd_queue_cpu")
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

// handlerTime is what the call took from its target.
func (c *crossCalls) handlerTime(in *query.Instance) sheet.Cell {
	if in.StopRow == query.NoRow {
		return sheet.Cell{}
	}
	return sheet.NumberCell(in.Stop - c.Trace.Event(int(in.Item)).Time())
}
