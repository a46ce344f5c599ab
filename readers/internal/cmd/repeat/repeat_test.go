package main

import (
	"context"
	"path/filepath"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/readers"
)

func TestRepeat(t *testing.T) {
	short, long := corpus.Shipped("group-read.data"), filepath.Join(t.TempDir(), "long.data")
	if err := run([]string{"3", short, long}); err != nil {
		t.Fatal(err)
	}
	once, err := readers.Open(context.Background(), short, readers.Options{})
	if err != nil {
		t.Fatal(err)
	}
	thrice, err := readers.Open(context.Background(), long, readers.Options{})
	if err != nil {
		t.Fatal(err)
	}
	duration := once.Info().End - once.Info().Start + 1
	if thrice.Len() != 3*once.Len() || thrice.Info().End != once.Info().End+2*duration || thrice.Info().Kernel != once.Info().Kernel {
		t.Errorf("%d events and %+v, from %d and %+v", thrice.Len(), thrice.Info(), once.Len(), once.Info())
	}
}
