package tables_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/readers"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/teval/tables"
	. "tracetui/teval/tracetest"
)

func TestShippedReferenceTables(t *testing.T) {
	for _, name := range []string{"shop.dat", "sched.data"} {
		t.Run(name, func(t *testing.T) { checkReferences(t, corpus.Shipped(name)) })
	}
}

func TestCorpusReferenceTables(t *testing.T) {
	var recordings []string
	for _, reference := range corpus.Glob(t, "*/*.csv") {
		table := strings.TrimSuffix(reference, ".csv")
		recordings = append(recordings, strings.TrimSuffix(table, filepath.Ext(table)))
	}
	for _, path := range slices.Compact(recordings) {
		folder := filepath.Base(filepath.Dir(path))
		t.Run(folder+"/"+filepath.Base(path), func(t *testing.T) {
			if folder == "large" && testing.Short() {
				t.Skip("large")
			}
			checkReferences(t, path)
		})
	}
}

// wrongWaits leads from a wait that a reference has, and that never happened, to the one that did.
//
// In large.data, kworker/u32:0 is woken at 95.565083 and moved to CPU 3, whose recording begins
// only at 95.572589. It gets a second sched_waking at 97.584518912, which the kernel traces only
// for a thread that has gone to sleep again, and is switched in at 97.584751428.
var wrongWaits = map[string]int64{"2019668493": 97_584_751_428 - 97_584_518_912}

// checkReferences compares a recording's tables with the RECORDING.TABLE.csv files beside it.
func checkReferences(t *testing.T, path string) {
	references, err := filepath.Glob(path + ".*.csv")
	if err != nil || len(references) == 0 {
		t.Fatalf("no references: %v", err)
	}
	recording := path
	if packed, _ := filepath.Glob(path + ".zst"); packed != nil {
		recording = packed[0]
	}
	a := open(t, recording)
	for _, reference := range references {
		want, err := csv.NewReader(bytes.NewReader(corpus.Read(t, reference))).ReadAll()
		Must(t, err)
		columns, want := want[0], want[1:]
		keys, stddev := slices.Index(columns, "count"), slices.Index(columns, "stddev_ns")
		total, longest := slices.Index(columns, "total_ns"), slices.Index(columns, "max_ns")
		q := Query{Table: strings.TrimSuffix(reference[len(path)+1:], ".csv")}
		if q.Table == "syscalls" {
			q.By = by("nr")
		}
		got := map[string][]sheet.Cell{}
		for _, row := range Cells(t, Run(t, a, q).Stats(), columns...) {
			got[Line(row[:keys])] = row
		}
		Equal(t, q.Table+" rows", len(got), len(want))
		for _, fields := range want {
			row := got[strings.Join(fields[:keys], " ")]
			if right, isWrong := wrongWaits[fields[longest]]; isWrong {
				Equal(t, "the corrected total", row[total].Number, Number(t, fields[total])-Number(t, fields[longest])+right)
				continue
			}
			if spread := Number(t, fields[stddev]); row != nil && max(spread-row[stddev].Number, row[stddev].Number-spread) == 1 {
				row[stddev].Number = spread
			}
			Equal(t, q.Table, Line(row), strings.Join(fields, " "))
		}
	}
}

// Thread 181 is preempted, runs with no switch-in recorded, sleeps, and comes back 1.02 s after the preemption.
func TestAWaitInWhichTheThreadRanIsNoInstance(t *testing.T) {
	a := open(t, corpus.Shipped("sched.data"))
	r := Run(t, a, Query{Table: "preempt", By: by("none"), Filter: "pid == 181"})
	Equal(t, "the worst wait", r.Worst(0).Value, 13675)
	Equal(t, "it is counted, and a note says why", r.Set.Pairing.Cancelled > 0 && len(r.Notes) == 1, true)
}

func TestTextGivesTheTablesOfItsTraceDat(t *testing.T) {
	binary := open(t, corpus.Path(t, "tracedat/same.dat"))
	texts := corpus.Glob(t, "text/same*.txt")
	Equal(t, "text files", len(texts), 5)
	const precision = 1000 // of the coarsest timestamps
	for _, path := range texts {
		a := open(t, path)
		for _, table := range []string{"runtime", "wakeup", "preempt"} {
			what := filepath.Base(path) + " " + table
			got, want := Run(t, a, Query{Table: table}), Run(t, binary, Query{Table: table})
			Equal(t, what, Sorted(t, got.Stats(), "comm pid count"), Sorted(t, want.Stats(), "comm pid count"))
			instances := func(r *query.Result) [][]sheet.Cell {
				sheet, _ := r.Instances()
				sheet, err := sheet.Sorted(ctx, "pid", "start_ts")
				Must(t, err)
				return Cells(t, sheet, "start_ts", "stop_ts")
			}
			rough := instances(got)
			for i, exact := range instances(want) {
				if !Near(rough[i][0].Number, exact[0].Number, precision) || !Near(rough[i][1].Number, exact[1].Number, precision) {
					t.Fatalf("%s: %s, want %s", what, Line(rough[i]), Line(exact))
				}
			}
		}
	}
}

func TestCPUTimeAgreesWithTheKernel(t *testing.T) {
	compare := func(t *testing.T, recording string) {
		a, compared := open(t, recording), 0
		for line := range strings.Lines(string(corpus.Read(t, strings.TrimSuffix(recording, filepath.Ext(recording))+".cputime.txt"))) {
			if words := strings.Fields(line); words[0] == "backup" || words[0] == "hog" {
				got, want := figure(t, a, Query{Table: "cputime", Filter: "pid == " + words[1]}, "on_cpu"), Number(t, words[2])
				if compared++; !Near(got, want, want/50) {
					t.Errorf("%s ran %d ns; the kernel counted %d", words[0], got, want)
				}
			}
		}
		Equal(t, "threads compared", compared, 2)
	}
	t.Run("shipped", func(t *testing.T) { compare(t, corpus.Shipped("shop.dat")) })
	// Not perf/sched.data: there the kernel charged hog 563 µs from before its first switch-in.
	for _, name := range []string{"newest/shop.dat", "newest/sched.data", "perf/switch-events.data"} {
		t.Run(name, func(t *testing.T) { compare(t, corpus.Path(t, name)) })
	}
}

func TestCyclesAreChargedToTheThreadThatLeft(t *testing.T) {
	a := open(t, corpus.Path(t, "arm64/cycles-at-switch.data"))
	Equal(t, "cycles", figure(t, a, Query{Table: "cputime", Filter: "pid == 164"}, "cycles"), 77_670_893)
}

func TestHawkTracerSpans(t *testing.T) {
	for _, path := range corpus.Glob(t, "hawktracer/*.expected.json") {
		var expected struct{ Spans map[string]map[string]int64 }
		Must(t, json.Unmarshal(corpus.Read(t, path), &expected))
		a := open(t, strings.TrimSuffix(path, ".expected.json")+".htdump")
		r, err := a.Run(ctx, Query{Table: "spans"})
		if expected.Spans == nil {
			Equal(t, path+" lacks spans", err != nil, true)
			continue
		}
		Must(t, err)
		got := map[string]map[string]int64{}
		for _, row := range Cells(t, r.Stats(), "name", "count", "total", "inclusive", "exclusive", "min", "max") {
			got[row[0].Text] = map[string]int64{}
			for i, name := range []string{"count", "inclusive_ns", "inclusive_outermost_ns", "exclusive_ns", "min_ns", "max_ns"} {
				got[row[0].Text][name] = row[i+1].Number
			}
		}
		Equal(t, path, got, expected.Spans)
	}
}

func TestFlowListings(t *testing.T) {
	r := Run(t, open(t, corpus.Shipped("build.flow.txt")), Query{Table: "functions"})
	Equal(t, "build.flow.txt", Sorted(t, r.Stats(), "name count exclusive inclusive"),
		"build_dir 4 1007000000 1007000000; configure 1 201000000 201000000; log 2 6000000 6000000; "+
			"main 1 6000000 1722000000; package 1 502000000 505000000")
	t.Run("func_abc", func(t *testing.T) {
		r := Run(t, open(t, corpus.Path(t, "public/dtrace/func_abc.flow.txt")), Query{Table: "functions"})
		Equal(t, "func_abc", Sorted(t, r.Stats(), "name exclusive"), "func_a 1012421000; func_b 1010029000; func_c 1009992000")
	})
}

func TestProfileAgreesWithPerfReport(t *testing.T) {
	path := corpus.Path(t, "perf/calls.data")
	trace, err := readers.Open(ctx, path, readers.Options{SymFS: corpus.Path(t, "perf/symfs"), Kallsyms: corpus.Path(t, "perf/kallsyms.zst")})
	Must(t, err)
	r := Run(t, tables.New(trace), Query{Table: "profile", By: by("dso", "symbol")})
	got := map[string]string{}
	for _, row := range Cells(t, r.Stats(), "dso", "symbol", "inclusive_percent", "self_percent") {
		got[Line(row[:2])] = fmt.Sprintf("%.2f %.2f", float64(row[2].Number)/1e6, float64(row[3].Number)/1e6)
	}
	named := regexp.MustCompile(`(?m)^ +([\d.]+)% +([\d.]+)% +\S+ +(\S+) +\[.\] ([^0]\S*)`).FindAllStringSubmatch(string(corpus.Read(t, path+".report.txt")), -1)
	Equal(t, "named symbols in the report", len(named), 17)
	for _, m := range named {
		Equal(t, m[4], got[m[3]+" "+m[4]], m[1]+" "+m[2])
	}
	var periods int64
	for _, stack := range stacks(t, r) {
		periods += stack.Weight
	}
	Equal(t, "the report's event count", periods, 3_628_000_000)
}

// The kernel's histogram trigger made wake_lat of the same two events.
func TestPairAgreesWithASyntheticEvent(t *testing.T) {
	a := open(t, corpus.Path(t, "tracedat/probes.dat"))
	values := func(q Query) (values []int64) {
		for in := range Run(t, a, q).All() {
			values = append(values, in.Value, int64(a.Trace.Event(in.StopRow).CPU()))
		}
		return values
	}
	got := values(Query{Pair: &query.Pair{Start: "sched_waking", Stop: "sched_switch", Keys: by("pid=next_pid")}})
	want := values(Query{Table: "counts", Event: "wake_lat", Value: "lat_ns"})
	Equal(t, "latencies and their CPUs", got, want)
	Equal(t, "there are some", len(want) > 0, true)
}
