package teval_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"

	"tracetui/model"
	"tracetui/readers"
	"tracetui/teval"
)

type namedTask struct {
	comm string
	pid  int64
}

// runTimes measures each stay of a task on a CPU, and each busy period of a CPU.
func runTimes(trace *model.Trace) (*teval.Table[namedTask, teval.Stats], *teval.Table[int, teval.Stats]) {
	tasks, cpus := teval.NewTable[namedTask, teval.Stats](), teval.NewTable[int, teval.Stats]()
	running := teval.NewPairer[int64, string](teval.Last) // by pid, carrying the name
	busy := teval.NewPairer[int, struct{}](teval.Last)    // by CPU
	for e := range trace.EventsOf(trace.Lookup("sched_switch"), 0, trace.Len()) {
		prev, _ := e.Type().Field("prev_pid").Int(e)
		next, _ := e.Type().Field("next_pid").Int(e)
		if stay, ok := running.Stop(prev, e.Time()); ok {
			tasks.Hit(namedTask{stay.Value, prev}).Value.Add(stay.Duration(), stay.Stop)
		}
		if next != 0 {
			comm, _ := e.Type().Field("next_comm").Text(e)
			running.Start(next, e.Time(), comm)
			busy.Continue(e.CPU(), e.Time(), struct{}{})
		} else if period, ok := busy.Stop(e.CPU(), e.Time()); ok {
			cpus.Hit(e.CPU()).Value.Add(period.Duration(), period.Stop)
		}
	}
	return tasks, cpus
}

// report words the run times as the example in libtraceeval's manual does, in microseconds.
func report(path string) string {
	trace, err := readers.Open(context.Background(), path, readers.Options{})
	if err != nil {
		log.Fatal(err)
	}
	tasks, cpus := runTimes(trace)
	var text strings.Builder
	show := func(title string, s teval.Stats) {
		fmt.Fprintf(&text, "%s:\n", title)
		fmt.Fprintf(&text, "\tmax: %12d  timestamp: %10d\n", s.Max()/1000, s.MaxTime()/1000)
		fmt.Fprintf(&text, "\tmin: %12d  timestamp: %10d\n", s.Min()/1000, s.MinTime()/1000)
		fmt.Fprintf(&text, "\ttotal: %10d\n\tcount: %10d\n", s.Total()/1000, s.Count())
		fmt.Fprintf(&text, "\taverage: %8d\n\tstddev: %13.3f\n", s.Mean()/1000, s.StdDev()/1000)
	}
	text.WriteString("\n")
	for row := range cpus.Sorted(teval.By((*teval.Row[int, teval.Stats]).Key)) {
		show(fmt.Sprintf("CPU [%d]", row.Key()), row.Value)
	}
	text.WriteString("\n")
	byComm := teval.By(func(row *teval.Row[namedTask, teval.Stats]) string { return row.Key().comm })
	byPID := teval.By(func(row *teval.Row[namedTask, teval.Stats]) int64 { return row.Key().pid })
	for row := range tasks.Sorted(byComm, byPID) {
		show(fmt.Sprintf("Task %s [%d]", row.Key().comm, row.Key().pid), row.Value)
	}
	return text.String()
}

// The run time of tasks and CPUs, from the sched_switch events of a recording.
func Example_runTime() {
	lines := strings.SplitAfter(report("../testdata/shop.dat"), "\n")
	fmt.Print(strings.Join(lines[:8], ""))
	// Output:
	// CPU [0]:
	// 	max:          292  timestamp:   59632135
	// 	min:            3  timestamp:   60514170
	// 	total:      30877
	// 	count:        243
	// 	average:      127
	// 	stddev:       100.459
}

func TestExampleEqualsLibtraceeval(t *testing.T) {
	reference, err := os.ReadFile("../testdata/shop.dat.libtraceeval.txt")
	if err != nil {
		t.Fatal(err)
	}
	if got := report("../testdata/shop.dat"); got != string(reference) {
		t.Errorf("got:\n%s", got)
	}
}
