package kernel_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tracetui/teval/kernel"
	"tracetui/teval/tracetest"
)

// Each call's fate is drawn first, and the events are written to match it.
func TestCallsOfEveryFateAmongOrdinaryOnes(t *testing.T) {
	const threads, rounds = 3, 1500
	random := rand.New(rand.NewPCG(1, 2))
	var script strings.Builder
	var row int32
	var now int64
	write := func(pid int, event string, number int) int32 {
		now += 1 + random.Int64N(1000)
		fmt.Fprintf(&script, "%d 0 %d %s id=%d\n", now, pid, event, number)
		row++
		return row - 1
	}
	want := map[int][]kernel.Syscall{}
	var durations []int64
	for range rounds {
		pid := 1 + random.IntN(threads)
		add := func(enter, exit int32) { want[pid] = append(want[pid], kernel.Syscall{Enter: enter, Exit: exit}) }
		switch random.IntN(20) {
		case 0:
			add(-1, write(pid, "sys_exit", 1))
		case 1:
			add(write(pid, "sys_enter", 1), kernel.Reentered)
		case 2:
			add(write(pid, "sys_enter", 1), kernel.Interleaved)
			add(-1, write(pid, "sys_exit", 2))
		case 3:
			add(write(pid, "sys_enter", 1), kernel.Forgotten)
			fmt.Fprintf(&script, "%d 0 lost\n", now+1)
			add(-1, write(pid, "sys_exit", 1))
		}
		enter := write(pid, "sys_enter", 1)
		entered := now
		add(enter, write(pid, "sys_exit", 1))
		durations = append(durations, now-entered)
	}
	trace := tracetest.Parse(t, script.String())
	syscalls := kernel.New(trace).Syscalls
	for thread, calls := range syscalls.ByThread() {
		var got []kernel.Syscall
		for _, block := range calls.Blocks() {
			got = append(got, block...)
		}
		if pid := trace.PID(thread); !slices.Equal(got, want[pid]) {
			t.Errorf("pid %d has the calls\n%v, want\n%v", pid, got, want[pid])
		}
	}
	slices.Sort(durations)
	longest := syscalls.Longest()
	if got, want := longest.Durations.P99(rounds), durations[rounds*99/100-1]; got != want {
		t.Errorf("p99 is %d, want %d", got, want)
	}
	if got := trace.Event(int(longest.Call.Exit)).Time() - trace.Event(int(longest.Call.Enter)).Time(); got != durations[rounds-1] {
		t.Errorf("the longest call took %d, want %d", got, durations[rounds-1])
	}
}
