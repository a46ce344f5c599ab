package tables_test

import (
	"fmt"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	. "tracetui/teval/tracetest"
)

// repeated plays a script several times, 100 apart. Each # in it stands for the hundreds.
func repeated(times int, script string) (all string) {
	for i := 1; i <= times; i++ {
		all += strings.ReplaceAll(script, "#", fmt.Sprint(i)) + "\n"
	}
	return all
}

func TestRecordingsOfSomeTasks(t *testing.T) {
	cputime := Query{Table: "cputime"}
	// Only the switches of thread 1 are kept: how 5 gives the CPU back to idle is not.
	filtered := repeated(4, "#00 0 0 switch R 1; #10 0 1 switch S 5; #05 0 1 waking 6")
	// Only the switch-outs of thread 1 are kept.
	ownOuts := repeated(5, "#10 0 1 switch S 5")
	const withRecords = `0 0 1 perf:context_switch out=0; 8 0 1 switch D 5; 10 0 1 perf:context_switch out=1 preempt=0
		40 0 1 perf:context_switch out=0; 47 0 1 switch R+ 5; 50 0 1 perf:context_switch out=1 preempt=1; 55 0 1 perf:context_switch out=0; 60 0 1 tick`
	fieldless := strings.NewReplacer("switch D 5", "sched:sched_switch", "switch R+ 5", "sched:sched_switch").Replace(withRecords)
	const contradicted = "0 0 0 switch R 1; 1 0 1 switch S 5; 100 0 0 switch R 1; 102 0 1 switch S 0"
	runCorners(t, []corner{
		{"a followed thread is whole, and the others are empty", filtered, cputime, "pid on_cpu", "1 40; 5 -; 6 -"},
		{"an outsider's stays are no instances", filtered, Query{Table: "runtime"}, "pid count", "1 4"},
		{"nor is its wait, which may have ended unseen", filtered + "890 0 0 switch R 1; 900 0 1 switch S 6", Query{Table: "wakeup"}, "pid", ""},
		{"idle may have been interrupted unseen", filtered, Query{Table: "cpu-share", By: by("kind")}, "kind total", "thread 40; unknown 270"},
		{"switch-outs alone count switches and no time", ownOuts, cputime, "pid on_cpu switches", "1 - 5; 5 - -"},
		{"records give the times", withRecords, cputime, "pid on_cpu switches", "1 25 2"},
		{"and sched_switch the state", withRecords, Query{Table: "off-cpu"}, "state total", "D 30"},
		{"of a preemption too", withRecords, Query{Table: "preempt", By: by("start.next_pid")}, "start.next_pid total", "5 5"},
		{"a sched_switch with no fields leaves it to the records", fieldless, Query{Table: "off-cpu"}, "state total", "S|D 30"},
		{"a busy time is not bridged", contradicted, Query{Table: "cpu-busy"}, "count max", "1 2"},
		{"nor is a stay", contradicted + "; 200 0 0 switch R 2; 210 0 5 switch S 0", Query{Table: "runtime"}, "pid total", "1 3"},
	})
	for script, advice := range map[string]string{filtered: "no pid filter", ownOuts: "--switch-events", contradicted: "1 of 4 switches"} {
		notes := strings.Join(Run(t, Scripted(t, script), cputime).Notes, "\n")
		Equal(t, advice+" is in "+notes, strings.Contains(notes, advice), true)
	}
}

// The times are the sums from each thread's switch-in records to its switch-out and EXIT records in perf script.
func TestPerfOfOneProcess(t *testing.T) {
	onCPU := func(file string, pid int) int64 {
		return figure(t, open(t, corpus.Path(t, file)), Query{Table: "cputime", Filter: fmt.Sprint("pid == ", pid)}, "on_cpu")
	}
	Equal(t, "with sched_switch", onCPU("profiles/hotspot.data", 215), 359_164_091)
	Equal(t, "up to its exit", onCPU("profiles/sw.data", 206), 378_186_391)
	hotspot := open(t, corpus.Path(t, "profiles/hotspot.data"))
	Equal(t, "sleeps", figure(t, hotspot, Query{Table: "off-cpu", By: by("pid"), Filter: "pid == 216"}, "count"), 24)
	own := Run(t, open(t, corpus.Path(t, "profiles/own.data")), Query{Table: "cputime", By: by("none")})
	Equal(t, "with no switch-ins", Listed(t, own.Stats(), "on_cpu"), "-")
}
