package readers_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/corpus"
	"tracetui/model"
	"tracetui/readers"
)

func mustOpen(t *testing.T, path string) *model.Trace {
	t.Helper()
	trace, err := readers.Open(t.Context(), path, readers.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func saved(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "saved.dat")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func windowOf(t *testing.T, trace *model.Trace, from, to int64) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := trace.WriteWindow(t.Context(), &file, from, to); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// listing has the events and the losses between two times.
func listing(trace *model.Trace, from, to int64) (lines []string) {
	for row := trace.Search(from); row < trace.Len() && trace.Event(row).Time() <= to; row++ {
		e := trace.Event(row)
		tgid, _ := trace.TGID(e.Thread())
		lines = append(lines, fmt.Sprintf("%d %s %d %s %d/%d %s", e.Time(), e.Buffer(), e.CPU(), trace.Name(e.Thread(), row), tgid, e.PID(), e.AppendText(nil)))
	}
	for _, gap := range trace.Gaps() {
		if gap.Time >= from && gap.Time <= to {
			lines = append(lines, fmt.Sprint("lost ", gap.Time, gap.CPU, gap.Lost))
		}
	}
	return lines
}

func TestAWindowHoldsExactlyItsEvents(t *testing.T) {
	for _, name := range []string{"shop.dat", "instances.dat", "lost.dat", "tsc-clock.dat", "s390x-mixed.dat"} {
		whole := mustOpen(t, corpus.Shipped(name))
		at := func(row int) int64 { return whole.Event(row).Time() }
		middle := whole.Len() / 2
		// The last is too short for the scheduler's events to name its threads.
		for _, w := range [][2]int64{{math.MinInt64, math.MaxInt64}, {at(middle / 2), at(middle)}, {at(middle), at(middle + 2)}} {
			part := mustOpen(t, saved(t, windowOf(t, whole, w[0], w[1])))
			if diff := cmp.Diff(listing(whole, w[0], w[1]), listing(part, math.MinInt64, math.MaxInt64)); diff != "" {
				t.Errorf("%s from %d to %d: %.1000s", name, w[0], w[1], diff)
			}
			want, got := whole.Info(), part.Info()
			want.Variant, want.Start, want.End, want.Lost = "v7, zstd", got.Start, got.End, got.Lost
			if got != want {
				t.Errorf("%s: %+v, want %+v", name, got, want)
			}
		}
	}
}

func TestAWrittenFileThatIsCutShortKeepsItsStart(t *testing.T) {
	whole := mustOpen(t, corpus.Shipped("shop.dat"))
	file := windowOf(t, whole, math.MinInt64, math.MaxInt64)
	part := mustOpen(t, saved(t, file[:len(file)-100]))
	if part.Len() == 0 || part.Len() >= whole.Len() || !strings.Contains(strings.Join(part.Warnings(), ""), "cut short") {
		t.Errorf("%d of %d events, and %q", part.Len(), whole.Len(), part.Warnings())
	}
}

func TestWindowsThatCannotBeSaved(t *testing.T) {
	path := saved(t, corpus.Read(t, corpus.Shipped("lost.dat")))
	changed := mustOpen(t, path)
	if err := os.Rename(saved(t, corpus.Read(t, corpus.Shipped("tsc-clock.dat"))), path); err != nil {
		t.Fatal(err)
	}
	for why, err := range map[string]error{
		"has changed":      changed.WriteWindow(t.Context(), nil, 0, math.MaxInt64),
		"holds no events":  changed.WriteWindow(t.Context(), nil, 0, 1),
		"only a trace.dat": mustOpen(t, corpus.Shipped("sched.data")).WriteWindow(t.Context(), nil, 0, math.MaxInt64),
	} {
		if err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%v, want %q", err, why)
		}
	}
}
