package kernel_test

import (
	"fmt"
	"iter"
	"math"
	"strings"
	"testing"

	"tracetui/teval/kernel"
	"tracetui/teval/tracetest"
)

// written lists stretches as "0-10 running, 10-12 interrupted disk".
func written(stretches iter.Seq[kernel.Stretch]) string {
	var parts []string
	for s := range stretches {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%d-%d %s %s", s.Start, s.Stop, s.State, s.Name)))
	}
	return strings.Join(parts, ", ")
}

func TestStateLetters(t *testing.T) {
	for letters, want := range map[string]kernel.State{
		"R": kernel.Preempted, "R+": kernel.Preempted, "S+": kernel.Preempted,
		"S": kernel.Sleeping, "I": kernel.Sleeping, "T": kernel.Sleeping, "t": kernel.Sleeping, "P": kernel.Sleeping, "D|N": kernel.Sleeping,
		"D": kernel.Blocked, "D|K": kernel.Blocked, "X": kernel.Dead, "Z": kernel.Dead, "x": kernel.Dead,
	} {
		trace := tracetest.Parse(t, "0 0 1 switch "+letters+" 0")
		if got := kernel.New(trace).Stretch(trace.Event(0).Thread(), 1).State; got != want {
			t.Errorf("%s: got state %d, want %d", letters, got, want)
		}
	}
}

func TestLanes(t *testing.T) {
	for name, c := range map[string]struct{ script, thread, cpu string }{
		"who leaves first was there from the start": {
			"0 1 9 e; 10 0 1 switch S 0; 20 0 0 waking 1; 25 0 0 switch R 1; 30 0 1 switch X 0; 40 1 9 e",
			"0-10 running, 10-20 sleeping, 20-25 runnable, 25-30 running", "0-10 running, 10-25 idle, 25-30 running, 30-40 idle"},
		"but not after a loss": {
			"0 1 9 e; 5 0 lost; 10 0 1 switch S 0; 20 1 9 e", "10-20 sleeping", "0-10 unknown, 10-20 idle"},
		"a sleep that a loss falls in may have ended": {
			"0 0 1 switch S 0; 5 1 lost; 10 0 0 switch R 1; 20 0 1 e", "0-10 unknown, 10-20 running", "0-10 idle, 10-20 running"},
		"running is known up to its CPU's last step before a loss": {
			"0 0 0 switch R 1; 4 0 1 waking 2; 10 0 lost; 15 0 1 switch S 0", "0-4 running, 4-15 unknown", "0-4 running, 4-15 unknown"},
		"a switch that was not recorded": {
			"0 0 0 switch R 1; 10 0 2 switch S 0; 20 0 0 e", "0-20 unknown", "0-10 unknown, 10-20 idle"},
		"a clock that steps back": {
			"0 0 0 switch R 1; 10 0 1 switch R 0; 8 0 0 switch R 1; 20 0 1 e", "0-10 running, 10-20 running", "0-10 running, 10-20 running"},
		"nested handlers": {
			"0 0 0 switch R 1; 2 0 1 softirq_entry vec=NET; 4 0 1 irq_handler_entry irq=1 name=nic; 5 0 1 irq_handler_exit irq=1; 7 0 1 softirq_exit vec=NET; 9 0 1 e",
			"0-2 running, 2-4 interrupted NET, 4-5 interrupted nic, 5-7 interrupted NET, 7-9 running", ""},
		"a handler whose exit was missed": {
			"0 0 0 switch R 1; 2 0 1 irq_handler_entry irq=1 name=nic; 6 0 1 irq_handler_entry irq=1 name=nic; 7 0 1 irq_handler_exit irq=1",
			"0-6 running, 6-7 interrupted nic", ""},
	} {
		trace := tracetest.Parse(t, c.script)
		s := kernel.New(trace)
		if got := written(s.OfThread(trace.ThreadAt(1, trace.Event(0)), 0, math.MaxInt64)); got != c.thread {
			t.Errorf("%s: thread 1 is %s, want %s", name, got, c.thread)
		}
		if c.cpu == "" {
			c.cpu = c.thread
		}
		if got := written(s.OfCPU(0, 0, math.MaxInt64)); got != c.cpu {
			t.Errorf("%s: CPU 0 is %s, want %s", name, got, c.cpu)
		}
	}
}
