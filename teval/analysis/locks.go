package analysis

import (
	"cmp"

	"tracetui/internal/schedule"
	"tracetui/model"
	"tracetui/teval"
)

var locksTable = definition{
	name: "locks", measures: "kernel lock waits",
	instance: "a thread's contention_begin to its contention_end on one lock",
	needs:    "contention_begin and _end", events: []string{"lock:contention_begin", "lock:contention_end"}, incident: true,
	supported: has("contention_begin", "contention_end"),
	build: func(b *build) (*set, error) {
		s := &set{
			by: []string{"lock"}, starts: b.types("contention_begin"), stops: b.types("contention_end"), details: []string{"flags"},
			aside: "a thread that wakes a waiter is likely the one that held the lock",
		}
		// A mutex begins twice, spinning and then sleeping, and ends once. Its last flags say which it came to.
		t, lastBegin := newTracker[owned](b, teval.First, false), map[int32]int32{}
		lock, flags, begins := schedule.FieldOf(s.ends(), "lock_addr"), schedule.FieldOf(s.starts, "flags"), schedule.SetOf(s.starts)
		schedule.Scan(b.ctx, b.trace, s.ends(), func(e model.Event) {
			address, _ := lock.Int(e)
			key := owned{int64(e.Thread()), address}
			if !begins.Has(e) {
				t.stop(key, e, e.Thread())
				return
			}
			if _, first, waiting := t.Peek(key); waiting {
				lastBegin[first.row] = int32(e.Row())
			}
			t.start(key, e, e.Thread(), 0)
		}, t.lose)
		s.keys = []key{b.textOfEnds(s, "lock", "lock_addr"), textKey("flags", func(in *instance) string {
			return flags.Text(b.trace.Event(cmp.Or(int(lastBegin[in.startRow]), b.firstEvent(in).Row())))
		})}
		return t.finish(s), nil
	},
}
