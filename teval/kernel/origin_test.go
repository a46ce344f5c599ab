package kernel_test

import (
	"fmt"
	"testing"

	"tracetui/teval/kernel"
	"tracetui/teval/tracetest"
)

func TestWorkInASoftirqDoesNotEndTheWorkersItem(t *testing.T) {
	const script = `0 0 0 switch R 8; 0 1 0 switch R 5; 1 1 5 workqueue_queue_work work=1 function=slow; 2 0 8 workqueue_execute_start work=1 function=slow
		3 1 5 workqueue_queue_work work=2 function=bh; 4 0 8 workqueue_execute_start work=2 function=bh %s; 6 0 8 workqueue_execute_end work=2 function=bh
		50 0 8 workqueue_execute_end work=1 function=slow; 51 0 8 switch I 0`
	for _, flags := range []string{"", "common_flags=16"} {
		s := kernel.New(tracetest.Parse(t, fmt.Sprintf(script, flags)))
		for ts, want := range map[int64]string{3: "t5 queued slow", 5: "t5 queued bh", 20: "t5 queued slow"} {
			origin, _ := s.OriginAt(s.CPUStretch(0, 1), ts)
			tracetest.Equal(t, fmt.Sprint("the origin at ", ts), origin.String(), want)
		}
		origin, _ := s.OriginIn(s.CPUStretch(0, 1))
		tracetest.Equal(t, "the origin of most", origin.String(), "t5 queued slow")
	}
}

func TestAnOriginIsFollowedThroughAnyNumberOfInterrupts(t *testing.T) {
	script := "0 0 0 switch R 5; 1 0 5 softirq_raise vec=3\n"
	for ts := 10; ts <= 1000; ts += 10 {
		script += fmt.Sprintf("%d 0 5 softirq_entry vec=3; %d 0 5 softirq_raise vec=3; %d 0 5 softirq_exit vec=3\n", ts, ts+1, ts+5)
	}
	s := kernel.New(tracetest.Parse(t, script))
	for _, call := range []int{90, 99, 50} {
		origin, _ := s.OriginOf(2 + 3*call)
		origin, found := s.ThreadBehind(origin)
		if !found || origin.Row != 1 {
			t.Errorf("behind softirq %d is %+v", call, origin)
		}
	}
}
