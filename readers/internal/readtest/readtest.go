// Package readtest holds what the tests of all readers share.
package readtest

import (
	"bytes"
	"context"
	"testing"

	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers/internal/source"
	"tracetui/teval/tracetest"
)

// A Reader is the Read function of a format's package.
type Reader func(*store.Builder, *source.Input) error

// Input wraps bytes as a recording.
func Input(data []byte) *source.Input {
	return &source.Input{File: source.File{ReaderAt: bytes.NewReader(data), Size: int64(len(data))}}
}

// Load runs a reader as readers.Open would.
func Load(read Reader, in *source.Input, options store.Options) (*model.Trace, error) {
	b := store.NewBuilder(context.Background(), options)
	if err := read(b, in); err != nil {
		return nil, err
	}
	s, err := b.Finish()
	if err != nil {
		return nil, err
	}
	return model.New(context.Background(), s)
}

// MustLoad is Load for bytes that are expected to open.
func MustLoad(t testing.TB, read Reader, data []byte) *model.Trace {
	t.Helper()
	trace, err := Load(read, Input(data), store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// Fuzz is the body of a reader's fuzz target: whatever loads is then used in every way.
func Fuzz(t *testing.T, read Reader, data []byte) {
	const memoryLimit = 256 << 20
	if trace, err := Load(read, Input(data), store.Options{MemoryLimit: memoryLimit}); err == nil {
		Exercise(t, trace)
	}
}

// Exercise reads every field of every event, and then runs every analysis.
func Exercise(t testing.TB, trace *model.Trace) {
	t.Helper()
	var text []byte
	info := trace.Info()
	for e := range trace.Events() {
		if e.Time() < info.Start || e.Time() > info.End || e.CPU() >= info.CPUs {
			t.Fatalf("event %d at %d on CPU %d is outside %+v", e.Row(), e.Time(), e.CPU(), info)
		}
		text = append(e.AppendText(text[:0]), e.Comm()...)
		trace.Frames(e.Stack())
		for _, field := range e.Type().Fields() {
			field.Int(e)
			field.Text(e)
		}
	}
	trace.SymbolWarnings()
	tracetest.Analyse(t, trace)
}
