package parallel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestRangesVisitEverythingOnce(t *testing.T) {
	for _, n := range []int{0, 1, 64, 1000} {
		visits := make([]int, n)
		err := Ranges(context.Background(), n, 64, func(piece, from, to int) {
			for i := from; i < to; i++ {
				visits[i] += 1 + piece - i/64
			}
		})
		if err != nil || !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("of %d: %v, %v", n, visits, err)
		}
	}
}

func TestAnErrorStopsEachWorker(t *testing.T) {
	failure, jobs := errors.New("failed"), make([]int, Workers())
	err := For(context.Background(), 1000, func(worker, _ int) error {
		jobs[worker]++
		return failure
	})
	if err != failure || slices.Max(jobs) != 1 {
		t.Errorf("got %v after %v jobs", err, jobs)
	}
}

func TestCancelledRunsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if err := For(ctx, 10, func(int, int) error { panic("ran") }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if report := fmt.Sprint(recover()); !strings.HasPrefix(report, "broken\n") || !strings.Contains(report, "parallel_test.go") {
			t.Errorf("got %s", report)
		}
	}()
	t.Errorf("returned %v", For(context.Background(), 10, func(int, int) error { panic("broken") }))
}
