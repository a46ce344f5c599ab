package main

import (
	"os"
	"path/filepath"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/model"
	"tracetui/readers"
	"tracetui/teval/query"
	"tracetui/teval/tables"
)

var shop = corpus.Shipped("shop.dat")

func load(t *testing.T, path string) *model.Trace {
	t.Helper()
	trace, err := readers.Open(t.Context(), path, readers.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if warnings := trace.Warnings(); len(warnings) > 0 {
		t.Errorf("%s: %q", path, warnings)
	}
	return trace
}

func scaled(t *testing.T, p plan) *model.Trace {
	t.Helper()
	path := filepath.Join(t.TempDir(), "scaled.dat")
	if err := p.scale(t.Context(), shop, path); err != nil {
		t.Fatal(err)
	}
	return load(t, path)
}

func TestRepeatShiftsEachRoundByTheLength(t *testing.T) {
	original, long := load(t, shop), scaled(t, plan{repeat: 3})
	if long.Len() != 3*original.Len() {
		t.Fatalf("%d events from %d", long.Len(), original.Len())
	}
	length := original.Info().End - original.Info().Start + 1
	for got := range long.Events() {
		want, round := original.Event(got.Row()%original.Len()), int64(got.Row()/original.Len())
		if got.Time() != want.Time()+round*length || got.CPU() != want.CPU() || string(got.AppendText(nil)) != string(want.AppendText(nil)) {
			t.Fatalf("event %d is %q at %d, from %q at %d", got.Row(), got.AppendText(nil), got.Time(), want.AppendText(nil), want.Time())
		}
	}
}

func TestSpreadKeepsTheSchedule(t *testing.T) {
	const slices, threads = 4, 600
	original := load(t, shop)
	cpus := slices * original.Info().CPUs
	wide := scaled(t, plan{repeat: 1, cpus: cpus, threads: threads})
	if wide.Len() != original.Len() || wide.Info().CPUs != cpus || wide.Threads() < threads*9/10 || wide.Threads() > threads*11/10 {
		t.Errorf("%d events, %d CPUs and %d threads", wide.Len(), wide.Info().CPUs, wide.Threads())
	}
	for _, table := range []string{"wakeup", "runtime"} {
		var counts []int
		for _, trace := range []*model.Trace{original, wide} {
			result, err := tables.New(trace).Run(t.Context(), query.Query{Table: table})
			if err != nil {
				t.Fatal(err)
			}
			counts = append(counts, result.Count())
		}
		// A cut between slices loses what was under way: about one interval on each CPU.
		if lost := counts[0] - counts[1]; lost < 0 || lost > cpus {
			t.Errorf("%s: %d instances from %d", table, counts[1], counts[0])
		}
	}
}

func TestRefusals(t *testing.T) {
	output := filepath.Join(t.TempDir(), "out.dat")
	for name, err := range map[string]error{
		"big-endian":     plan{repeat: 1}.scale(t.Context(), corpus.Shipped("s390x-mixed.dat"), output),
		"perf.data":      plan{repeat: 1}.scale(t.Context(), corpus.Shipped("sched.data"), output),
		"not a multiple": plan{repeat: 1, cpus: 6}.scale(t.Context(), shop, output),
	} {
		if _, missing := os.Stat(output); err == nil || missing == nil {
			t.Errorf("%s: error %v, and the output %v", name, err, missing)
		}
	}
}
