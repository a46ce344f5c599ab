package tables

import (
	"tracetui/internal/units"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

var preemptTable = definition{
	name: "preempt", measures: "preempted until back",
	instance: "a switch-out in state R or R+, to the thread's next switch-in",
	lacks:    "sched_switch", events: switchEvents,
	awaits:    []string{"sched_switch"},
	supported: tellsPreemption,
	reads:     readsScheduler(),
	judging:   Judging{Nature: Delay, Of: "waits for a CPU", Says: "was kept off its CPU for {}", Patient: true},
	plan:      planPreempt,
}

func planPreempt(r *builder) (plan, error) {
	set := &query.Set{
		Keying: query.Keying{
			By:      []string{"comm", "pid"},
			Keys:    []query.Key{r.commAtSwitch(query.AtStop, false)},
			Details: []string{"start.next_comm"},
		},
		Ends: query.Ends{Starts: r.Schedule.Switches, Stops: r.Schedule.Switches},
	}
	return r.viewStretches(set, kernel.StretchKind{States: kernel.SetOf(kernel.Preempted)}, (*stretchList).add).then(noteUnseenEnds), nil
}

func noteUnseenEnds(set *query.Set) {
	if cancelled := set.Pairing.Cancelled; cancelled > 0 && set.Notes == nil {
		set.Notes = []string{units.Plural(cancelled, "wait") + " left out: the thread is seen to run meanwhile, so its switch-in was not recorded"}
	}
}
