package tables

import (
	"strings"

	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/query"
	"tracetui/teval/scan"
)

var locksTable = definition{
	name: "locks", measures: "kernel lock waits",
	instance: "a thread's contention_begin to its contention_end on one lock",
	lacks:    "contention_begin and _end", events: []string{"lock:contention_begin", "lock:contention_end"},
	awaits:    []string{"contention_begin", "contention_end"},
	supported: has("contention_begin", "contention_end"),
	judging:   Judging{Nature: LockWait, Of: "kernel locks", Says: "waited {} for the kernel lock {lock}", Alike: []string{"lock"}, Among: AllThreads},
	plan:      planLocks,
}

func planLocks(r *builder) (plan, error) {
	ends := query.Ends{Starts: r.types("contention_begin"), Stops: r.types("contention_end")}
	w := &lockWaits{
		Source: r.Source, waits: newTracker[owned](r.Source, teval.First, anyCPU), slept: map[int32]int32{},
		begins: scan.SetOf(ends.Starts), lock: scan.FieldOf(ends.Both(), "lock_addr"), flags: scan.FieldOf(ends.Starts, "flags"),
	}
	set := &query.Set{
		Keying: query.Keying{
			By:      []string{"lock"},
			Keys:    []query.Key{r.textOfEnds(ends, "lock", "lock_addr"), query.TextKey("flags", w.kindOfWait)},
			Details: []string{"flags"},
		},
		Ends:      ends,
		Ownership: query.Ownership{Aside: "a thread that wakes a waiter is likely the one that held the lock"},
	}
	return w.waits.plan(set, w.step), nil
}

type lockWaits struct {
	*Source
	waits       *tracker[owned]
	begins      scan.TypeSet
	lock, flags scan.Field
	// A mutex begins again each time that it goes from spinning to sleeping or back, and ends once.
	// slept leads from the first begin to one at which it slept.
	slept map[int32]int32
}

func (w *lockWaits) step(e model.Event) {
	thread, key := e.Thread(), w.keyOf(e)
	if !w.begins.Has(e) {
		w.waits.stop(key, e, thread)
		return
	}
	if _, first, waiting := w.waits.Peek(key); waiting && !w.spins(e) {
		w.slept[first.row] = int32(e.Row())
	}
	w.waits.start(key, e, thread, 0)
}

// keyOf does without an address that may change during a wait. A thread waits for one lock that sleeps, and within that for one spinlock.
func (w *lockWaits) keyOf(e model.Event) owned {
	const spinlock, mutexFlag = 1, 32
	if address, _ := w.lock.Int(e); !w.lock.Of(e).IsFleeting() {
		return owned{int64(e.Thread()), address}
	}
	inner := owned{int64(e.Thread()), spinlock}
	_, _, isInner := w.waits.Peek(inner)
	if flags, _ := w.flags.Int(e); w.begins.Has(e) {
		isInner = w.spins(e) && flags&mutexFlag == 0
	}
	if isInner {
		return inner
	}
	return owned{owner: inner.owner}
}

func (w *lockWaits) spins(begin model.Event) bool {
	const spinFlag = 1
	flags, isNumber := w.flags.Int(begin)
	return isNumber && flags&spinFlag != 0 || strings.Contains(w.flags.Text(begin), "SPIN")
}

// kindOfWait gives the flags of a sleep, if it came to one.
func (w *lockWaits) kindOfWait(in *query.Instance) string {
	if row, slept := w.slept[in.StartRow]; slept {
		return w.flags.Text(w.Trace.Event(int(row)))
	}
	return w.flags.Text(w.firstEvent(in))
}
