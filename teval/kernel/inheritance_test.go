package kernel_test

import (
	"slices"
	"testing"

	"tracetui/teval/kernel"
	"tracetui/teval/tracetest"
)

func TestABoostLastsUntilTheLockIsLetGo(t *testing.T) {
	trace := tracetest.Parse(t, `0 0 1 switch R 2 next_prio=49; 10 0 2 sched_pi_setprio pid=1 oldprio=120 newprio=49
		20 0 2 switch S 1 prev_prio=49 next_prio=49; 30 0 1 sched_pi_setprio pid=1 oldprio=49 newprio=120
		34 0 1 irq_handler_entry irq=1 name=nic; 35 0 1 irq_handler_exit irq=1; 50 0 1 switch S 0`)
	s, owner, waiter := kernel.New(trace), trace.Event(0).Thread(), trace.Event(1).Thread()
	if got, want := s.Boosts(owner), []kernel.Boost{{Start: 10, Stop: 30, Priority: 49, By: waiter, Row: 1}}; !slices.Equal(got, want) {
		t.Errorf("the boosts are %v, want %v", got, want)
	}
	for ts, want := range map[int64]string{5: "nice 0", 15: "RT 50", 25: "RT 50", 30: "nice 0", 40: "nice 0"} {
		if got := s.EffectivePolicy(owner, ts); got != want {
			t.Errorf("at %d it has %s, want %s", ts, got, want)
		}
	}
}
