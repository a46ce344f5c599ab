package memory

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
)

const mebibyte = 1 << 20

// pretend gives the program 256 MiB, of which 24 are the margin, and returns the part in use.
func pretend(t *testing.T) *atomic.Int64 {
	var used atomic.Int64
	actual := read
	read = func() gauge {
		now := used.Load()
		return gauge{now, 256*mebibyte - now}
	}
	t.Cleanup(func() { read = actual })
	return &used
}

func TestWorkThatCreepsIntoTheMarginIsCancelled(t *testing.T) {
	used := pretend(t)
	err := Guard(t.Context(), nil, func(ctx context.Context) error {
		used.Store(240 * mebibyte)
		<-ctx.Done()
		return nil
	})
	if shortage, _ := errors.AsType[*Shortage](err); shortage == nil || *shortage != (Shortage{264 * mebibyte, 256 * mebibyte}) {
		t.Errorf("got %v", err)
	}
}

func TestMakeRefusesWhatDoesNotFit(t *testing.T) {
	pretend(t).Store(200 * mebibyte)
	made := 0
	err := Guard(t.Context(), nil, func(context.Context) error {
		made += len(Make[int64](mebibyte))
		made += len(Make[int64](5 * mebibyte))
		return nil
	})
	if shortage, _ := errors.AsType[*Shortage](err); made != mebibyte || shortage == nil || shortage.Needed != (200+40+24)*mebibyte {
		t.Errorf("made %d, and then %v", made, err)
	}
	if len(Make[int64](5*mebibyte)) != 5*mebibyte {
		t.Error("with no Guard, Make must be make")
	}
}

func TestCachesGoBeforeWorkDoes(t *testing.T) {
	used := pretend(t)
	used.Store(200 * mebibyte)
	err := Guard(t.Context(), func() { used.Store(100 * mebibyte) }, func(context.Context) error {
		Make[int64](5 * mebibyte)
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestOtherPanicsPass(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "bug" {
			t.Errorf("got %v", cause)
		}
	}()
	_ = Guard(t.Context(), nil, func(context.Context) error { panic("bug") })
}

func TestALoopThatCannotBeCancelledStopsInTheMargin(t *testing.T) {
	used, steps := pretend(t), 0
	err := Guard(t.Context(), nil, func(context.Context) error {
		used.Store(240 * mebibyte)
		for ; steps < 100_000; steps++ {
			CheckEvery(steps)
		}
		return nil
	})
	if _, short := errors.AsType[*Shortage](err); !short || steps == 100_000 {
		t.Errorf("got %v after %d steps", err, steps)
	}
}

func TestAShortageNeverSeemsToFit(t *testing.T) {
	message := (&Shortage{Needed: 256*mebibyte + 1, Available: 256 * mebibyte}).Error()
	if !strings.HasPrefix(message, "this needs more than the 256 MiB") {
		t.Error(message)
	}
}
