package main

import (
	"os"
	"path/filepath"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/model"
	"tracetui/readers"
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

func TestRepeatShiftsEachRoundByTheLength(t *testing.T) {
	path := filepath.Join(t.TempDir(), "scaled.dat")
	if err := scale(t.Context(), shop, path, 3); err != nil {
		t.Fatal(err)
	}
	original, long := load(t, shop), load(t, path)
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

func TestRefusals(t *testing.T) {
	output := filepath.Join(t.TempDir(), "out.dat")
	for name, err := range map[string]error{
		"big-endian": scale(t.Context(), corpus.Shipped("s390x-mixed.dat"), output, 1),
		"perf.data":  scale(t.Context(), corpus.Shipped("sched.data"), output, 1),
	} {
		if _, missing := os.Stat(output); err == nil || missing == nil {
			t.Errorf("%s: error %v, and the output %v", name, err, missing)
		}
	}
}
