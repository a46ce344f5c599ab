package analysis

import "tracetui/teval"

var workqueueTable = definition{
	name: "workqueue", measures: "work items",
	instance: "a work item's execution, from start to end",
	needs:    "workqueue_execute_start and _end", events: []string{"'workqueue:*'"}, incident: true,
	supported: has("workqueue_execute_start", "workqueue_execute_end"),
	build: func(b *build) (*set, error) {
		s := &set{by: []string{"function"}, starts: b.types("workqueue_execute_start"), stops: b.types("workqueue_execute_end")}
		s.keys = []key{b.textOfEnds(s, "function", "function")}
		return b.pairInThread(s, teval.Last, "work"), nil
	},
}
