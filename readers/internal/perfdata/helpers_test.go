package perfdata

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers/internal/readtest"
	"tracetui/readers/internal/source"
)

func open(t testing.TB, path string) *source.Input {
	t.Helper()
	in, closer, err := source.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { closer.Close() })
	return in
}

func load(t testing.TB, in *source.Input) *model.Trace {
	t.Helper()
	trace, err := readtest.Load(Read, in, store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// loadClean loads bytes that must give no warning.
func loadClean(t *testing.T, data []byte) *model.Trace {
	t.Helper()
	trace := readtest.MustLoad(t, Read, data)
	if warnings := trace.Warnings(); len(warnings) > 0 {
		t.Errorf("warnings: %q", warnings)
	}
	return trace
}

func wantWarning(t *testing.T, warnings []string, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(warnings, "\n"), part) {
		t.Errorf("no warning says %q: %q", part, warnings)
	}
}

// wantEvents compares what show makes of each event.
func wantEvents(t *testing.T, trace *model.Trace, show func(model.Event) string, want ...string) {
	t.Helper()
	var got []string
	for e := range trace.Events() {
		got = append(got, show(e))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("events (-want +got):\n%s", diff)
	}
}

func summary(e model.Event) string {
	return fmt.Sprintf("%d [%d] %s/%d %s: %s", e.Time(), e.CPU(), e.Comm(), e.PID(), e.Type().Name(), e.AppendText(nil))
}

// fieldsOf lists an event's fields, with a plus before each counter.
func fieldsOf(e model.Event) string {
	var pairs []string
	for _, field := range e.Type().Fields() {
		name := field.Name()
		if field.IsCounter() {
			name = "+" + name
		}
		text, _ := field.Text(e)
		if values, _, ok := field.Elements(e); ok && field.Kind() == model.Array {
			text = fmt.Sprint(values)
		}
		pairs = append(pairs, name+"="+text)
	}
	return strings.Join(pairs, " ")
}

func stackOf(trace *model.Trace) func(model.Event) string {
	return func(e model.Event) string { return joinFrames(trace.Frames(e.Stack())) }
}
