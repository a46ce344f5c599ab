package hints

import (
	"testing"

	"tracetui/internal/corpus"
	"tracetui/readers"
)

func TestTheFirstKeyIsTheRightOne(t *testing.T) {
	trace, err := readers.Open(t.Context(), corpus.Shipped("shop.dat"), readers.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for pair, want := range map[[2]string]string{
		{"sys_enter", "sys_exit"}:                 "common_pid",
		{"softirq_entry", "softirq_exit"}:         "cpu",
		{"local_timer_entry", "local_timer_exit"}: "cpu",
		{"sched_waking", "sched_switch"}:          "pid=next_pid",
	} {
		keys := Keys(trace, pair[0], pair[1])
		if len(keys) == 0 || keys[0].Spec != want {
			t.Errorf("%v: got %v, want %s first", pair, keys, want)
		}
		for _, key := range keys {
			if key.Spec == "id" {
				t.Errorf("%v: id is offered, which pairs the calls of different threads", pair)
			}
		}
	}
}

func TestCorpusTimersPairByTheirAddress(t *testing.T) {
	trace, err := readers.Open(t.Context(), corpus.Path(t, "tracedat/all-events.dat"), readers.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if keys := Keys(trace, "hrtimer_start", "hrtimer_expire_entry"); len(keys) == 0 || keys[0].Spec != "hrtimer" {
		t.Errorf("got %v", keys)
	}
}
