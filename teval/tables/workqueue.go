package tables

import (
	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/teval/scan"
)

var workqueueTable = definition{
	name: "workqueue", measures: "work items",
	instance: "a work item's execution, from start to end",
	lacks:    "workqueue_execute_start and _end", events: []string{"'workqueue:*'"},
	awaits:    []string{"workqueue_execute_start", "workqueue_execute_end"},
	supported: has("workqueue_execute_start", "workqueue_execute_end"),
	plan:      planWorkqueue,
}

func planWorkqueue(r *builder) (plan, error) {
	ends := query.Ends{Starts: r.types("workqueue_execute_start"), Stops: r.types("workqueue_execute_end")}
	set := &query.Set{
		Keying: query.Keying{By: []string{"function"}, Keys: []query.Key{r.textOfEnds(ends, "function", "function")}},
		Ends:   ends,
	}
	r.addOriginKeys(set, "queuer", "workqueue_queue_work")
	set.Details = []string{"queuer"}
	work := scan.FieldOf(ends.Both(), "work")
	return pairEvents(r.Source, set, anyCPU, func(e model.Event, thread model.Thread) owned {
		if work.Of(e).IsFleeting() {
			return owned{owner: int64(thread)}
		}
		item, _ := work.Int(e)
		return owned{int64(thread), item}
	}), nil
}
