package model_test

import (
	"context"
	"slices"
	"testing"

	"tracetui/internal/store"
	"tracetui/model"
)

func TestEventsThatASecondBufferRepeatsAreCopies(t *testing.T) {
	const second = 1e9
	events := []struct {
		time    int64
		buffer  string
		cpu     int
		payload string // the field, and a stale byte
		isCopy  bool
	}{
		{1, "a", 0, "x1", false}, {2, "b", 0, "x2", true}, {3, "c", 0, "x3", true},
		{4, "a", 0, "x1", false}, {5, "b", 1, "x1", false}, // the same again, and on another CPU
		{6, "a", 0, "y1", false}, {7, "b", 0, "y1", true}, {8, "b", 0, "x1", true}, // an interrupt between the two writes
		{9, "a", 0, "z1", false}, {second, "b", 0, "z1", false},
	}
	b := store.NewBuilder(context.Background(), store.Options{})
	typ, _ := b.AddType(&store.Type{Name: "tick", Fields: []store.Field{{Name: "n", Kind: store.Uint, Size: 1}}})
	w := b.NewWriter()
	var originals []int
	for row, e := range events {
		stream, _ := b.Stream(e.buffer, e.cpu)
		w.Add(e.time, stream, typ, 7, []byte(e.payload))
		if !e.isCopy {
			originals = append(originals, row)
		}
	}
	s, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	trace, err := model.New(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	var rows []int
	for e := range trace.EventsOf(trace.Types(), 0, trace.Len()) {
		rows = append(rows, e.Row())
	}
	if tick := trace.Types()[0]; !slices.Equal(rows, originals) || tick.Count() != len(events) || !trace.Event(1).IsCopy() {
		t.Errorf("the originals are %v, want %v, of %d", rows, originals, tick.Count())
	}
	want := []string{"4 events recorded again in another buffer; tables count each once"}
	if !slices.Equal(trace.Warnings(), want) {
		t.Errorf("warnings: %q", trace.Warnings())
	}
}
