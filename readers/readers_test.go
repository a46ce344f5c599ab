package readers

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"testing"

	"tracetui/internal/corpus"
)

func TestErrorsCanBeToldApart(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		ctx     context.Context
		name    string
		options Options
		want    error
	}{
		{t.Context(), "missing", Options{}, fs.ErrNotExist},
		{t.Context(), "shop.dat.wakeup.csv", Options{}, ErrFormat},
		{t.Context(), "lost.dat", Options{From: "soon"}, ErrOption},
		{t.Context(), "sched.data", Options{Events: []string{"nope"}}, ErrOption},
		{cancelled, "lost.dat", Options{}, context.Canceled},
		{cancelled, "sched.data", Options{}, context.Canceled},
		{cancelled, "lost.dat.report.txt.gz", Options{}, context.Canceled},
	} {
		if _, err := Open(c.ctx, corpus.Shipped(c.name), c.options); !errors.Is(err, c.want) {
			t.Errorf("%s: %v, want %v", c.name, err, c.want)
		}
	}
}

func TestProgressRisesAndArchIsTaken(t *testing.T) {
	var shares []float64
	trace, err := Open(t.Context(), corpus.Shipped("shop.dat"), Options{Arch: "s390x", Progress: func(done float64) { shares = append(shares, done) }})
	if err != nil {
		t.Fatal(err)
	}
	if len(shares) == 0 || !slices.IsSorted(shares) || shares[0] < 0 || shares[len(shares)-1] > 1 || trace.Info().Arch != "s390x" {
		t.Errorf("progress %v, on %s", shares, trace.Info().Arch)
	}
}
