package analysis

import (
	"tracetui/internal/schedule"
	"tracetui/model"
)

var workqueueTable = definition{
	name: "workqueue", measures: "work items",
	instance: "a work item's execution, from start to end",
	needs:    "workqueue_execute_start and _end", events: []string{"'workqueue:*'"}, incident: true,
	supported: has("workqueue_execute_start", "workqueue_execute_end"),
	build: func(b *build) (*set, error) {
		s := &set{by: []string{"function"}, starts: b.types("workqueue_execute_start"), stops: b.types("workqueue_execute_end")}
		s.keys = []key{b.textOfEnds(s, "function", "function")}
		work := schedule.FieldOf(s.ends(), "work")
		return pairEvents(b, s, false, func(e model.Event, thread model.Thread) owned {
			item, _ := work.Int(e)
			return owned{int64(thread), item}
		}), nil
	},
}
