package tables

import (
	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

var memoryTable = definition{
	name: "memory", measures: "reclaim and compaction",
	instance: "a thread's stall in direct reclaim, a cgroup's reclaim or compaction, from begin to end",
	lacks:    "vmscan or compaction events", events: []string{"'vmscan:*'", "'compaction:*'"},
	awaits:    []string{"mm_vmscan_direct_reclaim_begin", "mm_vmscan_direct_reclaim_end"},
	supported: func(s *Source) bool { return s.Delays.Memory.Begins != nil && s.Delays.Memory.Ends != nil },
	judging:   Judging{Nature: MemoryStall, Of: "memory stalls", Says: "stalled in {kind} for {}", Alike: []string{"kind"}},
	plan:      planMemory,
}

func planMemory(r *builder) (plan, error) {
	type stall struct {
		thread model.Thread
		kind   string
	}
	set := &query.Set{
		Keying: query.Keying{
			By:      []string{"comm", "pid", "kind"},
			Keys:    []query.Key{r.textOfEvent("kind", kernel.KindOf)},
			Details: []string{"start.order", "stop.nr_reclaimed"},
		},
		Ends: query.Ends{Starts: r.Delays.Memory.Begins, Stops: r.Delays.Memory.Ends},
	}
	return pairEvents(r.Source, set, anyCPU, func(e model.Event, thread model.Thread) stall { return stall{thread, kernel.KindOf(e)} }), nil
}
