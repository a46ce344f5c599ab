package tracejson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/corpus"
	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers/internal/readtest"
)

func load(t *testing.T, text string) *model.Trace {
	t.Helper()
	if !Sniff([]byte(text)) {
		t.Fatalf("not taken for trace events: %.80s", text)
	}
	return readtest.MustLoad(t, Read, []byte(text))
}

func wantEvents(t *testing.T, trace *model.Trace, want ...string) {
	t.Helper()
	var got []string
	for e := range trace.Events() {
		got = append(got, fmt.Sprintf("%d %s-%d %s: %s", e.Time(), e.Comm(), e.PID(), e.Type().Name(), e.AppendText(nil)))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func wantWarnings(t *testing.T, trace *model.Trace, parts ...string) {
	t.Helper()
	got := trace.Warnings()
	for _, part := range parts {
		if !slices.ContainsFunc(got, func(warning string) bool { return strings.Contains(warning, part) }) {
			t.Errorf("no warning of %q in %q", part, got)
		}
	}
	if len(parts) == 0 && len(got) > 0 {
		t.Errorf("warns: %q", got)
	}
}

func TestNanoseconds(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "12": 12000, "-1.5": -1500, "0.001": 1, "0.30000000000000004": 300, "0.9999999": 1000, "0.0004": 0,
		"1798212420184417.123": 1798212420184417123, "1.5e3": 1500000, "1E+2": 100000, "25e-3": 25, "5e-9": 0,
	} {
		if got, ok := nanoseconds([]byte(text)); got != want || !ok {
			t.Errorf("%s: %d, %v; want %d", text, got, ok, want)
		}
	}
	for _, text := range []string{"", "-", "soon", "1.2x", "1e99", "1e999999", "99999999999999999999", "{}"} {
		if got, ok := nanoseconds([]byte(text)); ok {
			t.Errorf("%q reads as %d", text, got)
		}
	}
}

const everyPhase = `[
{"ph":"M","pid":1,"tid":2,"name":"thread_name","args":{"name":"main"}},
{"ph":"B","pid":1,"tid":2,"ts":1,"name":"a \"b\"","cat":"c","args":{"file":"x y","avg ms":2,"pid":3,"data":{"n": [1, 2]},"none":null}},
{"ph":"X","pid":1,"tid":2,"ts":"1.25","dur":0.5,"name":"x"},
{"ph":"E","pid":1,"tid":2,"ts":2},
{"ph":"b","pid":1,"tid":2,"ts":3,"name":"load","cat":"net","id":"0x1"},
{"ph":"b","pid":1,"tid":2,"ts":4,"name":"load","cat":"net","id2":{"local":"0x1"}},
{"ph":"e","pid":1,"tid":2,"ts":5,"cat":"net","id":"0x1"},
{"ph":"S","pid":1,"tid":2,"ts":6,"name":"old","id":7},
{"ph":"F","pid":1,"tid":2,"ts":7,"name":"old","id":7},
{"ph":"C","pid":1,"tid":2,"ts":8,"name":"pets","args":{"cats":1.5,"dogs":"2"}},
{"ph":"C","pid":1,"tid":2,"ts":9,"name":"queue","args":{"value":4}},
{"ph":"C","pid":9,"tid":2,"ts":9,"name":"queue","args":{"value":5}},
{"ph":"i","pid":1,"tid":2,"ts":10,"name":"now","s":"g"},
{"ph":"s","pid":1,"tid":2,"ts":11,"name":"flow","id":1}
]`

func TestPhases(t *testing.T) {
	trace := load(t, everyPhase)
	wantEvents(t, trace,
		`1000 main-2 begin: a "b" category=c file=x y avg_ms=2 arg_pid=3 data={"n":[1,2]}`,
		"1250 main-2 slice: x duration_ns=500",
		"2000 main-2 end: ",
		"3000 main-2 async_begin: load cookie=0x1/net category=net",
		"4000 main-2 async_begin: load cookie=0x1@1/net category=net",
		"5000 main-2 async_end: cookie=0x1/net category=net",
		"6000 main-2 async_begin: old cookie=7",
		"7000 main-2 async_end: old cookie=7",
		"8000 main-2 counter: pets cats value=1.5",
		"8000 main-2 counter: pets dogs value=2",
		"9000 main-2 counter: queue value=4",
		"9000 thread 2-10000001 counter: queue (pid 9) value=5",
		"10000 main-2 instant: now",
		"11000 main-2 other: flow phase=s",
	)
	wantWarnings(t, trace)
	begin := trace.Event(0)
	if n, _ := begin.Type().Field("avg_ms").Int(begin); n != 2 || begin.Type().Role() != store.SliceBegin {
		t.Errorf("avg_ms is %d, and the role %d", n, begin.Type().Role())
	}
	readtest.Exercise(t, trace)
}

func TestThreads(t *testing.T) {
	// HawkTracer's converter starts with an empty object, and gives every event the pid 0.
	wantEvents(t, load(t, `{"traceEvents": [ {} ,{"name": "a", "ph": "X", "ts": 1, "dur": 2, "pid": 0, "tid": 1}
		,{"name": "b", "ph": "i", "ts": 2, "pid": 0, "tid": 0}
		,{"name": "c", "ph": "i", "ts": 3, "pid": "GPU", "tid": "stream 7"}
		,{"name": "d", "ph": "i", "ts": 4, "pid": 40.0}
		,{"name": "process_name", "ph": "M", "pid": 40, "args": {"name": "server"}}]}`),
		"1000 thread 1-1 slice: a duration_ns=2000",
		"2000 thread 0-10000001 instant: b",
		"3000 stream 7-10000002 instant: c",
		"4000 server-40 instant: d",
	)
}

func TestFormsOfTheList(t *testing.T) {
	const one, two = `{"ph":"i","ts":1,"pid":5,"name":"a"}`, `{"ph":"i","ts":2,"pid":5,"name":"b"}`
	for _, text := range []string{
		"[" + one + "," + two + "]",
		"[" + one + "," + two,
		"[\r\n" + one + ",\r\n" + two + ",\r\n",
		"[" + one + "," + two + ",]",
		"[" + one + "\n" + two + "\n]",
		`{"traceEvents":[` + one + "]}\n[" + two + "]",
		"\ufeff[" + one + "," + two + "]",
		"$ cat trace.json\n[" + one + "," + two + "]\n$ ",
		`{"metadata":{"traceEvents":1},"traceEvents":[` + one + "," + two + `],"systemTraceEvents":"","stackFrames":{"1":{}}}`,
		`{"traceEvents":[` + one + "," + two + `,],"more":[{"ts":1},{"a":"]}\""}]}`,
		"[" + one + "]\n$ cat [other].json\n[" + two + "]",
		"[" + one + `,{"ph":"i","ts":2,"pid":5,"name":"b","tts":NaN,"file":"C:\dir",}]`,
	} {
		trace := load(t, text)
		wantEvents(t, trace, "1000 thread 5-5 instant: a", "2000 thread 5-5 instant: b")
		wantWarnings(t, trace)
	}
	for text, warning := range map[string]string{
		"[" + one + "," + two + `,{"ph":"i","t`:                                        "cut short, at number 3",
		`{"traceEvents":[` + one + "," + two:                                           "cut short",
		"[" + one + `,{"name":"say "hi"","args":{"l":[{"a":1},{"b":2}]}},` + two + "]": "1 event of broken JSON (the first is number 2",
		"[" + one + `,{"ts":1 2},` + two + "]":                                         "broken JSON",
		"[" + one + `,{"ph":"i","na` + "\n" + two + "]":                                "broken JSON",
		"[" + one + `,{"ph":"B","name":"when?"},` + two + "]":                          "no time",
		"[" + one + `,{"ph":"C","ts":1,"args":{"a":"many"}},` + two + "]":              "no number",
		`{"traceEvents":[` + one + "," + two + `],"systemTraceEvents":{"etw":[]}}`:     "systemTraceEvents",
	} {
		trace := load(t, text)
		wantEvents(t, trace, "1000 thread 5-5 instant: a", "2000 thread 5-5 instant: b")
		wantWarnings(t, trace, warning)
	}
}

func TestRefusals(t *testing.T) {
	for _, text := range []string{`{"events":[{"ph":"X"}]}`, `[{"name":"a"}]`, "[  1.5] boot\n", ""} {
		if Sniff([]byte(text)) {
			t.Errorf("%s is taken for trace events", text)
		}
	}
	refusals := map[string]string{`{"traceEvents":[]}`: "no event with a time"}
	// Reading that much takes minutes under the race detector.
	if !testing.Short() {
		refusals[`[{"ph":"i","ts":1,"name":"`+strings.Repeat("x", maxValue+maxValue/2)] = "longer than 64"
	}
	for text, want := range refusals {
		if _, err := readtest.Load(Read, readtest.Input([]byte(text)), store.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: %v, want %q", text, err, want)
		}
	}
}

func TestPartCountsFromTheEarliestEvent(t *testing.T) {
	text := []byte(`[{"ph":"i","ts":5,"pid":1},{"ph":"i","ts":1,"pid":1},{"ph":"i","ts":9,"pid":1}]`)
	for to, want := range map[string]int{"+1us": 1, "+4us": 2, "0.000006": 2} {
		trace, err := readtest.Load(Read, readtest.Input(text), store.Options{To: to})
		if err != nil || trace.Len() != want {
			t.Fatalf("to %s: %v", to, err)
		}
		wantWarnings(t, trace)
	}
}

// The standard library's decoder is the reference for files that node 20, clang 14 and uftrace 0.13 wrote.
func TestRealFiles(t *testing.T) {
	for name, threadName := range map[string]string{"node": "JavaScriptMainThread", "clang": "clang", "uftrace": "a"} {
		text := corpus.Read(t, "testdata/"+name+".json.gz")
		var file struct {
			TraceEvents []struct {
				Ph       string
				Ts       float64
				PID, TID int
			}
		}
		if err := json.Unmarshal(text, &file); err != nil {
			t.Fatal(err)
		}
		var want, got []string
		for _, e := range file.TraceEvents {
			if e.Ph != "M" {
				want = append(want, fmt.Sprintf("%.0f %d/%d", e.Ts*1000, e.PID, max(e.TID, e.PID)))
			}
		}
		trace := load(t, string(text))
		names := map[string]bool{}
		for e := range trace.Events() {
			tgid, _ := trace.TGID(e.Thread())
			got = append(got, fmt.Sprintf("%d %d/%d", e.Time(), tgid, e.PID()))
			names[e.Comm()] = true
		}
		slices.Sort(want)
		slices.Sort(got)
		if !slices.Equal(got, want) || len(names) != 1 || !names[threadName] {
			t.Errorf("%s has the threads %v: %s", name, names, cmp.Diff(want, got))
		}
		wantWarnings(t, trace)
		readtest.Exercise(t, trace)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(everyPhase))
	f.Add([]byte(`{"a":[1],"traceEvents":[{},{"ph":"X","ts":1e3,"dur":-1,"tid":"t"} {"x":"y"z},],"b":2}`))
	f.Add([]byte(`{` + kernelText + `,` + sampleFrames + `,"samples":[{"ts":1,"tid":7,"cpu":0,"sf":2}]}`))
	f.Add([]byte(`[{"ph":"E","ts":1,"name":"a"},{"ph":"B","ts":1,"name":"a"},{"ph":"e","ts":0},{"ph":"b","ts":0},{"ph":"b","ts":0}]`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p := (parser{text: data}); json.Valid(data) && (p.value(0).first == 0 || p.fault != nil) && bytes.Count(data, []byte("[")) < maxDepth {
			t.Fatalf("valid JSON gives %v", p.fault)
		}
		Sniff(data)
		readtest.Fuzz(t, Read, data)
	})
}

func BenchmarkRead(b *testing.B) {
	text := bytes.NewBufferString("[")
	for i := range 200_000 {
		fmt.Fprintf(text, `{"pid":7,"tid":%d,"ts":%d.125,"ph":"X","cat":"app","name":"step %d","dur":%d,"args":{"n":%d}},`+"\n", 7+i%8, 10*i, i%50, i%70, i)
	}
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		readtest.MustLoad(b, Read, text.Bytes())
	}
}
