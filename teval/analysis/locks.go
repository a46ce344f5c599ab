package analysis

import "tracetui/teval"

var locksTable = definition{
	name: "locks", measures: "kernel lock waits",
	instance: "a thread's contention_begin to its contention_end on one lock",
	needs:    "contention_begin and _end", events: []string{"lock:contention_begin", "lock:contention_end"}, incident: true,
	supported: has("contention_begin", "contention_end"),
	build: func(b *build) (*set, error) {
		s := &set{by: []string{"lock"}, starts: b.types("contention_begin"), stops: b.types("contention_end"), details: []string{"flags"}}
		s.keys = []key{b.textOfEnds(s, "lock", "lock_addr")}
		// A mutex begins twice, spinning and then sleeping, and ends once.
		return b.pairInThread(s, teval.First, "lock_addr"), nil
	},
}
