package kernel_test

import (
	"fmt"
	"strings"
	"testing"

	"tracetui/teval/kernel"
	"tracetui/teval/tracetest"
)

func TestEveryThreadOfACrowdHasItsOwnHistory(t *testing.T) {
	const threads, linesEach = 5000, 5
	var script strings.Builder
	script.WriteString("arch x86_64\n")
	for pid := 1; pid <= threads; pid++ {
		at, cpu := 10*pid, pid%7
		fmt.Fprintf(&script, "%d %d 0 waking %d\n%d %[2]d 0 switch R %[3]d\n", at, cpu, pid, at+2)
		fmt.Fprintf(&script, "%d %d %d sys_enter id=0\n%d %[2]d %[3]d sys_exit id=0 ret=0\n", at+3, cpu, pid, at+4)
		fmt.Fprintf(&script, "%d %d %d switch X 0\n", at+5, cpu, pid)
	}
	trace := tracetest.Parse(t, script.String())
	s := kernel.New(trace)
	for pid := 1; pid <= threads; pid++ {
		at, enter := 10*pid, (pid-1)*linesEach+2
		thread := trace.Event(enter).Thread()
		want := fmt.Sprintf("%d-%d runnable, %[2]d-%d running", at, at+2, at+5)
		if got := written(s.OfThread(thread, 0, trace.Info().End)); got != want {
			t.Fatalf("pid %d: %s, want %s", pid, got, want)
		}
		calls := s.Syscalls.Of(thread)
		if calls.Len() != 1 || *calls.At(0) != (kernel.Syscall{Enter: int32(enter), Exit: int32(enter + 1)}) || s.Syscalls.Name(trace.Event(enter)) != "read" {
			t.Fatalf("pid %d has %d calls, of which the last is %v", pid, calls.Len(), calls.Last())
		}
	}
}

func TestAPriorityIsTheOneLastSeen(t *testing.T) {
	trace := tracetest.Parse(t, `
		10 0 1 switch S 2 prev_prio=-1 next_prio=120
		20 0 2 switch S 1 prev_prio=120 next_prio=-1
		30 0 1 switch S 2 prev_prio=-1 next_prio=49
		40 0 2 switch S 0 prev_prio=49`)
	s, deadline, boosted := kernel.New(trace), trace.Event(0).Thread(), trace.Event(1).Thread()
	if priority, known := s.Priority(deadline, 25); priority != -1 || !known {
		t.Errorf("the deadline thread has %d, known %t", priority, known)
	}
	before, _ := s.Priority(boosted, 15)
	after, _ := s.Priority(boosted, 35)
	if before != 120 || after != 49 {
		t.Errorf("the boosted thread has %d and then %d", before, after)
	}
}
