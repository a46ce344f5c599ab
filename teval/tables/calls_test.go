package tables_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"tracetui/teval/calls"
	"tracetui/teval/query"
	. "tracetui/teval/tracetest"
)

// graph expands statements of the form "TIME > NAME DEPTH" and "TIME < NAME DEPTH" to thread 1's function graph.
func graph(short string) (script string) {
	for statement := range strings.SplitSeq(short, ";") {
		if w := strings.Fields(statement); w[1] == ">" || w[1] == "<" {
			event := map[string]string{">": "entry", "<": "exit"}[w[1]]
			statement = fmt.Sprintf("%s 0 1 funcgraph_%s func=%s depth=%s", w[0], event, w[2], strings.Join(w[3:], " "))
		}
		script += statement + "\n"
	}
	return script
}

func TestFunctions(t *testing.T) {
	functions, unpaired := Query{Table: "functions"}, Query{Table: "functions", Unpaired: true, By: by("name", "unpaired")}
	const times = "name count total inclusive exclusive"
	recursion := graph("0 > f 0; 10 > g 1; 20 > f 2; 50 < f 2; 60 < g 1; 100 < f 0")
	ragged := graph("0 < early 0; 5 > f 0; 10 > jumps 1; 20 > g 2; 30 < g 2; 50 < f 0; 60 > late 0; 70 0 1 tick")
	runCorners(t, []corner{
		{"recursion is counted once", recursion, functions, times, "f 2 130 100 80; g 1 50 50 20"},
		{"by caller", recursion, Query{Table: "functions", By: by("name", "caller")}, "name caller exclusive", "f g 30; f - 50; g f 20"},
		{"by stack", recursion, Query{Table: "functions", By: by("stack")}, "stack exclusive", "f 50; f;g 20; f;g;f 30"},
		{"an interrupt is a child", graph("0 > f 0; 10 > do_IRQ 1; 14 < do_IRQ 1; 20 < f 0"), functions, times, "do_IRQ 1 4 4 4; f 1 20 20 16"},
		{"calls that lack an end are left out", ragged, functions, times, "f 1 45 45 35; g 1 10 10 10"},
		{"and listed", ragged, unpaired, "name unpaired", "early never started; jumps never stopped; late never stopped"},
		{"the kernel's own times win", graph("100 > f 0; 200 < f 0 calltime=1000 rettime=1090"), functions, "total", "90"},
		{"unless they are absurd", graph("100 > f 0; 200 < f 0 calltime=0 rettime=9223372036854775807"), functions, "total", "100"},
		{"or the clock counts ticks", "ticks;" + graph("100 > f 0; 200 < f 0 calltime=1000 rettime=1090"), functions, "total_ticks", "100"},
		{"returns alone nest by their times", graph("30 < g 1 calltime=20 rettime=30; 50 < f 0 calltime=0 rettime=50"), functions, "name exclusive", "f 40; g 10"},
		{"a return with no entry has the kernel's duration, and its callees", graph("90 > h 2; 95 < h 2; 100 < g 1 calltime=20 rettime=100; 110 > h 1; 114 < h 1; 120 < f 0 calltime=10 rettime=120"),
			Query{Table: "functions", By: by("stack")}, "stack total exclusive", "f 110 -; f;g 80 -; f;g;h 5 5; f;h 4 4"},
		{"also across a loss", graph("0 > f 0; 2 > g 1; 4 < g 1; 5 0 lost; 10 > g 1; 13 < g 1; 20 < f 0 calltime=0 rettime=20"),
			Query{Table: "functions", By: by("stack")}, "stack total exclusive", "f 20 -; f;g 5 5"},
		{"but not what was over before it", graph("2 > g 1; 4 < g 1; 5 0 lost; 20 < f 0 calltime=10 rettime=20"),
			Query{Table: "functions", By: by("stack")}, "stack total", "f 10; g 2"},
		{"nosleep-time has taken the sleep out", graph("0 > f 0; 40 0 1 switch S 0; 540 0 0 switch R 1; 550 < f 0 calltime=500 rettime=550"), functions, "total on_cpu", "50 50"},
		{"an unknown thread is not idle", "0 0 -1 funcgraph_entry func=f depth=0; 1 1 -1 funcgraph_entry func=f depth=0; 5 0 -1 funcgraph_exit depth=0; 9 1 -1 funcgraph_exit depth=0",
			Query{Table: "functions", By: by("name", "comm", "pid")}, "comm pid min max", "- - 5 8"},
		{"any format's calls", "0 0 1 role:call name=f; 2 0 1 role:instant name=i; 7 0 1 role:return name=f", functions, "name total", "f 7"},
		{"a sleep is not on the CPU", graph("0 > f 0; 10 > wait 1; 12 0 1 switch S 0; 90 0 0 switch R 1; 91 < wait 1; 100 < f 0"), functions,
			"name total on_cpu exclusive_on_cpu", "f 100 22 19; wait 81 3 3"},
		{"nothing pairs across a loss", graph("0 > f 0; 5 0 lost; 10 > g 1; 12 < g 1; 20 < f 0"), functions, "name total", "g 2"},
	})
}

func TestSpans(t *testing.T) {
	runCorners(t, []corner{
		{"each thread nests its own", "0 0 1 print buf=B|1|a; 1 1 2 print buf=B|1|b; 2 0 1 print buf=B|1|c|d; 5 0 1 print buf=E; 7 0 1 print buf=E|1; 9 1 2 print buf=E; 9 1 2 print buf=Else",
			spans, "name total exclusive", "a 7 4; b 8 8; c|d 3 3"},
		{"async spans pair by cookie and belong to the starter", "0 0 1 print buf=S|1|io|7; 1 0 1 print buf=S|1|io|8; 5 1 2 print buf=F|1|io|7; 9 1 2 print buf=F|1|io|8",
			Query{Table: "spans", By: by("name", "pid")}, "name pid min max exclusive", "io 1 5 8 13"},
		{"a span with no name has its own end", "0 0 1 print buf=B|1|a; 1 0 1 print buf=B|1|; 2 0 1 print buf=E|1; 3 0 1 print buf=B|oops; 5 0 1 print buf=E; 9 0 1 print buf=E|1",
			spans, "name total", "[empty slice name] 1; [not understood] 2; a 9"},
		{"fields after the cookie do not count", "0 0 1 print buf=S|1|load|9|url=a|net; 1 0 1 print buf=S|1|a|b|7; 5 0 1 print buf=F|1|load|9||net; 8 0 1 print buf=F|1|a|b|7",
			spans, "name total", "a|b 7; load 5"},
		{"spans on a track nest by their cookie", "0 0 1 print buf=G|1|T|a|4; 1 0 1 print buf=G|1|T|b|4; 2 0 1 print buf=G|1|U|c|4; 3 0 2 print buf=H|1|T|4; 7 0 2 print buf=H|1|T|a|4; 8 0 1 print buf=H|1|U|4",
			Query{Table: "spans", By: by("name", "track")}, "name track total", "a T 7; b T 2; c U 6"},
		{"an instant is no span", "0 0 1 print buf=B|1|a; 1 0 1 print buf=I|1|i; 2 0 1 print buf=N|1|T|n; 3 0 1 print buf=E", spans, "name exclusive", "a 3"},
		{"whole slices nest with begins and ends", "0 0 1 role:slice name=a duration_ns=20; 1 0 1 role:begin name=b; 2 0 1 role:slice name=c duration_ns=3; 9 0 1 role:end",
			Query{Table: "spans", By: by("stack")}, "stack exclusive", "a 12; a;b 5; a;b;c 3"},
		{"async roles pair by name and cookie", "0 0 1 role:async_begin name=a cookie=x; 1 0 1 role:async_begin name=a cookie=y; 2 0 2 role:async_end name=a cookie=x; 9 0 2 role:async_end name=a cookie=y",
			spans, "min max", "2 8"},
		{"a slice cannot outlast time", "5 0 1 role:slice name=a duration_ns=9223372036854775000; 6 0 1 role:slice name=b duration_ns=3",
			spans, "name total", "b 3"},
	})
}

func TestCallLanesAndStacks(t *testing.T) {
	a := Scripted(t, graph("0 > f 0; 10 > g 1; 20 < g 1; 30 > g 1; 45 < g 1; 100 < f 0"))
	var lanes []string
	for depth, lane := range a.Calls.Lanes(a.Trace.Event(0).Thread()) {
		for call := range lane(20, math.MaxInt64) {
			lanes = append(lanes, fmt.Sprint(depth, " ", call.Name, " ", call.Start, call.Stop))
		}
	}
	Equal(t, "lanes from time 20", lanes, []string{"0 f 0 100", "1 g 30 45"})
	Equal(t, "stacks", stacks(t, Run(t, a, Query{Table: "functions"})), []stack{{[]string{"f"}, 75, 1}, {[]string{"f", "g"}, 25, 2}})
}

func TestAStackThatNeverReturnsIsBounded(t *testing.T) {
	r := Run(t, Scripted(t, strings.Repeat("0 0 1 print buf=B|1|f;", 5000)), spans)
	Equal(t, "never stopped", r.Set.Pairing.NeverStopped, 5000)
	Equal(t, "notes", r.Notes, []string{"a stack grew past 4,096 calls 1 time; its open calls count as never stopped"})
}

func TestMarkersThatAreNotUnderstoodAreCounted(t *testing.T) {
	a := Scripted(t, "1 0 1 print buf=C|1|n|many; 2 0 1 print buf=S|1|a; 3 0 1 print buf=G|1|T|a; 4 0 1 print buf=Free|text; 5 0 1 print buf=C|1|n|2")
	warnings, err := a.Calls.MarkerWarnings(ctx)
	Must(t, err)
	Equal(t, "warnings", warnings, []string{`3 markers not understood, for a missing field or a value that is no number; the first is "C|1|n|many", at 0.000000001`})
}

func TestCounters(t *testing.T) {
	a := Scripted(t, "0 0 1 print buf=C|1|ms|16; 1 0 1 print buf=C|1|ms|48.25|gfx; 2 0 1 print buf=C|1|big|9007199254740993; 3 0 1 role:counter name=heap value=7")
	Equal(t, "counters", *a.Calls.Counters.Get(), []calls.Counter{
		{Name: "ms", Rows: []int32{0, 1}, Values: []int64{16, 48}, Exact: []float64{16, 48.25}},
		{Name: "big", Rows: []int32{2}, Values: []int64{9007199254740993}},
		{Name: "heap", Rows: []int32{3}, Values: []int64{7}},
	})
}

func TestTheCallsOfOneInstance(t *testing.T) {
	a := Scripted(t, "0 0 1 print buf=B|1|s;"+graph("1 > f 0; 10 > g 1; 12 > h 2; 15 < h 2; 20 < g 1; 30 > g 1; 45 < g 1; 100 < f 0; 110 > g 0; 111 < g 0")+
		"120 0 1 print buf=E; 0 1 9 irq_handler_entry irq=1; 1 1 9 irq_handler_exit irq=1")
	const columns = "depth name start_ts duration exclusive"
	worst, _ := Run(t, a, Query{Table: "functions"}).Rank(1)
	calls, err := a.Calls.List(ctx, worst)
	Must(t, err)
	Equal(t, "a call", Listed(t, calls.Sheet(), columns), "0 f 1 99 74; 1 g 10 10 7; 2 h 12 3 3; 1 g 30 15 15")

	calls, err = a.Calls.List(ctx, query.Subject{Start: 5, Stop: 50, Thread: worst.Thread, Name: "stretch", StartRow: -1, StopRow: -1})
	Must(t, err)
	Equal(t, "any interval", Listed(t, calls.Sheet(), columns), "0 stretch 5 45 20; 1 g 10 10 7; 2 h 12 3 3; 1 g 30 15 15")
}

func TestACallAcrossAnExecHasOneName(t *testing.T) {
	a := Scripted(t, "0 0 0 switch R 1 next_comm=sh;"+graph("1 > execve 0")+"5 0 1 task_rename pid=1 oldcomm=sh newcomm=ls; 6 0 1 sched_process_exec pid=1 old_pid=1;"+
		graph("9 < execve 0")+"10 0 1 switch S 0 prev_comm=ls")
	r := Run(t, a, Query{Table: "functions", By: by("comm")})
	x, err := Walker(a).Explain(ctx, r.Worst(0))
	Must(t, err)
	if r.RowName(0) != "ls" || !strings.HasPrefix(x.Sentence, "ls ") {
		t.Errorf("the row is %q, and the sentence %q", r.RowName(0), x.Sentence)
	}
}

func TestAFunctionsFlameGraphHoldsItsCallees(t *testing.T) {
	a := Scripted(t, graph("0 > main 0; 1 > f 1; 2 > g 2; 3 > f 3; 5 < f 3; 8 < g 2; 11 < f 1; 12 > g 1; 19 < g 1; 20 < main 0"))
	Equal(t, "stacks", stacks(t, Run(t, a, Query{Table: "functions", Filter: `name == "f"`})), []stack{
		{[]string{"main", "f"}, 4, 1}, {[]string{"main", "f", "g"}, 4, 1}, {[]string{"main", "f", "g", "f"}, 2, 1},
	})
}

func TestValuesThatWereWrongInSilence(t *testing.T) {
	const disk = "dev=8 rwbs=N sector="
	runCorners(t, []corner{
		{"a counter with decimals", "0 0 1 print buf=C|1|ms|16; 1 0 1 print buf=C|1|ms|48.25", Query{Table: "counts", Value: "ms"}, "count max total", "2 48250000 64250000"},
		{"a passthrough command", "0 0 1 block_rq_issue " + disk + "0 nr_sector=0; 40 0 0 block_rq_complete " + disk + "-1 nr_sector=1;" +
			"50 0 1 block_rq_issue " + disk + "0 nr_sector=0; 52 0 0 block_rq_complete " + disk + "4294967295 nr_sector=8", Query{Table: "block"}, "count total", "2 42"},
		{"a mutex that slept and spun again", "0 0 1 contention_begin lock_addr=1 flags=SPIN|MUTEX; 1 0 1 contention_begin lock_addr=1 flags=MUTEX;" +
			"8 0 1 contention_begin lock_addr=1 flags=SPIN|MUTEX; 9 0 1 contention_end lock_addr=1", Query{Table: "locks", By: by("flags")}, "flags total", "MUTEX 9"},
	})
}

type stack struct {
	Frames []string
	Weight int64
	Count  int
}

// stacks writes out the nodes at which some instance ends.
func stacks(t *testing.T, r *query.Result) (all []stack) {
	nodes, err := r.StackTree(ctx, nil)
	Must(t, err)
	for i, node := range nodes {
		var frames []string
		for ; i >= 0; i = nodes[i].Caller {
			frames = slices.Insert(frames, 0, nodes[i].Name)
		}
		if node.Count > 0 {
			all = append(all, stack{frames, node.Weight, node.Count})
		}
	}
	return all
}
