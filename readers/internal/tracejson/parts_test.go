package tracejson

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/teval/analysis"
)

func TestNumbersKeepEveryDigit(t *testing.T) {
	for _, values := range [][]string{
		{"18446744073709551001", "18446744073709551002"},
		{"1", "9300000000000000001"},
		{"-1", "9300000000000000001"},
		{"0.5", "9007199254740993"},
		{"-9223372036854775808", "9223372036854775807"},
		{"1", "340282366920938463463374607431768211455"},
	} {
		var want []string
		for _, id := range values {
			want = append(want, "id="+id+" count=1")
		}
		for _, first := range []string{`"ph":"X","dur":1`, `"ph":"B"`} {
			text := fmt.Sprintf(`[{%s,"ts":1,"args":{"id":%s}},{"ph":"E","ts":2},{"ph":"X","dur":1,"ts":3,"args":{"id":%s}}]`, first, values[0], values[1])
			wantRows(t, text, analysis.Query{Table: "spans", By: []string{"id"}}, "id count", want...)
		}
	}
}

const kernelText = `"systemTraceEvents":"# tracer: nop\n app-7 [000] .... 100.000000: tracing_mark_write: trace_event_clock_sync: parent_ts=40.000000\n` +
	`CPU:0 [LOST 3 EVENTS]\n app-7 [000] .... 100.000020: e: path=\"a\u00e9\"\n"`

func TestKernelTextBesideEvents(t *testing.T) {
	const own = `"traceEvents":[{"ph":"B","name":"draw","pid":7,"tid":7,"ts":40000010},{"ph":"E","pid":7,"tid":7,"ts":40000030}]`
	padding := `"other":"` + strings.Repeat("x", 2*windowSize) + `"`
	for _, members := range [][]string{{own, kernelText}, {kernelText, own}, {own, padding, kernelText}, {kernelText, padding, own}} {
		text := "{" + strings.Join(members, ",") + "}"
		trace := load(t, text)
		wantEvents(t, trace,
			"100000000000 app-7 print: tracing_mark_write: trace_event_clock_sync: parent_ts=40.000000",
			"100000010000 app-7 begin: draw",
			`100000020000 app-7 e: path="aé"`,
			"100000030000 app-7 end: ")
		wantRows(t, text, analysis.Query{Table: "spans"}, "name total", "name=draw total=20000")
	}
	trace := load(t, `{"traceEvents":[],`+kernelText+"}")
	if diff := cmp.Diff([]any{"ftrace text", 2}, []any{trace.Info().Format, trace.Len()}); diff != "" {
		t.Error(diff)
	}
	wantWarnings(t, load(t, "{"+own+","+kernelText[:len(kernelText)-8]), "cut short")
}

const sampleFrames = `"stackFrames":{"1":{"name":"main","category":"app"},"2":{"name":"layout","category":"lib","parent":1},"3":{"name":"loop","parent":"3"}}`

func TestSamples(t *testing.T) {
	const samples = `"samples":[{"cpu":1,"tid":8,"ts":1,"name":"cycles","sf":2,"weight":30},{"tid":8,"ts":2,"name":"cycles","sf":"1"},{"tid":8,"ts":2,"name":"faults","sf":3}]`
	const own = `"traceEvents":[{"ph":"P","name":"cycles","pid":7,"tid":8,"ts":3,"stack":["start","layout"],"weight":5},` +
		`{"ph":"M","name":"thread_name","pid":7,"tid":8,"args":{"name":"ui"}}]`
	for _, members := range [][]string{{own, sampleFrames, samples}, {samples, own, sampleFrames}} {
		text := "{" + strings.Join(members, ",") + "}"
		wantRows(t, text, analysis.Query{Table: "profile", By: []string{"symbol", "comm", "pid"}}, "symbol comm pid self inclusive",
			"symbol=layout comm=ui pid=8 self=35 inclusive=35", "symbol=main comm=ui pid=8 self=1 inclusive=31", "symbol=start comm=ui pid=8 self=0 inclusive=5")
		wantRows(t, text, analysis.Query{Table: "profile", Event: "faults"}, "symbol samples", "symbol=loop samples=1")
	}
}
