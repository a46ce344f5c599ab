package perfetto

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/readers/internal/readtest"
	"tracetui/teval/tables"
	"tracetui/teval/tracetest"
)

func TestRunningTimesEqualTheTraceProcessors(t *testing.T) {
	trace := readtest.MustLoad(t, Read, corpus.Read(t, corpus.Shipped("hog.pftrace")))
	rows, err := csv.NewReader(bytes.NewReader(corpus.Read(t, corpus.Shipped("hog.pftrace.processor.csv")))).ReadAll()
	tracetest.Must(t, err)
	var want []string
	for _, row := range rows[1:] {
		want = append(want, strings.Join(row, " "))
	}
	// The trace processor starts at a CPU's second compact switch.
	result := tracetest.Run(t, tables.New(trace), tracetest.Query{Table: "runtime", By: []string{"pid"}, Filter: "start.prev_pid >= 0"})
	tracetest.Equal(t, "runtime", tracetest.Sorted(t, result.Stats(), "pid count total"), strings.Join(want, "; "))
	wantWarning(t, trace, "")
}

func TestCountsEqualThoseOfASeparateDecoder(t *testing.T) {
	for _, path := range corpus.Glob(t, "perfetto/*.pftrace") {
		var want struct {
			Events map[string]int `json:"ftrace_events"`
		}
		tracetest.Must(t, json.Unmarshal(corpus.Read(t, strings.TrimSuffix(path, "pftrace")+"counts.json"), &want))
		got := map[string]int{}
		for e := range readtest.MustLoad(t, Read, corpus.Read(t, path)).Events() {
			if e.CPU() >= 0 {
				got[e.Type().Name()]++
			}
		}
		tracetest.Equal(t, path, got, want.Events)
	}
}

func BenchmarkRead(b *testing.B) {
	data := bytes.Repeat(corpus.Read(b, corpus.Shipped("hog.pftrace")), 100)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		readtest.MustLoad(b, Read, data)
	}
}
