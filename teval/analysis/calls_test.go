package analysis_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	. "tracetui/teval/analysis"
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
		{"a HawkTracer span cannot outlast time", "5 0 1 S<HT_CallstackBaseEvent label=a duration=9223372036854775000; 6 0 1 S<HT_CallstackBaseEvent label=b duration=3",
			spans, "name total", "b 3"},
	})
}

func TestCallLanesAndStacks(t *testing.T) {
	a := scripted(t, graph("0 > f 0; 10 > g 1; 20 < g 1; 30 > g 1; 45 < g 1; 100 < f 0"))
	var lanes []string
	for depth, lane := range a.CallLanes(a.Trace().Event(0).Thread()) {
		for call := range lane(20, math.MaxInt64) {
			lanes = append(lanes, fmt.Sprint(depth, " ", call.Name, " ", call.Start, call.Stop))
		}
	}
	equal(t, "lanes from time 20", lanes, []string{"0 f 0 100", "1 g 30 45"})
	equal(t, "stacks", run(t, a, Query{Table: "functions"}).Stacks(), []Stack{{[]string{"f"}, 75, 1}, {[]string{"f", "g"}, 25, 2}})
}

func TestAStackThatNeverReturnsIsBounded(t *testing.T) {
	r := run(t, scripted(t, strings.Repeat("0 0 1 print buf=B|1|f;", 5000)), spans)
	equal(t, "never stopped", r.Pairing.NeverStopped, 5000)
	equal(t, "notes", r.Notes, []string{"a stack grew past 4,096 calls 1 time; its open calls count as never stopped"})
}
