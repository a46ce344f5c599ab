package scan_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"tracetui/model"
	"tracetui/teval/scan"
	"tracetui/teval/tracetest"
)

func TestEachConsumerSeesItsEventsAndTheGapsInOrder(t *testing.T) {
	trace := tracetest.Parse(t, "1 0 1 a; 2 0 1 b; 3 0 lost; 4 0 1 a; 5 0 1 c; 6 0 lost")
	want := map[string]string{"a": "1 gap 4 gap end", "b": "2 gap gap end", "a c": "1 gap 4 5 gap end", "none": "gap gap end"}
	seen := map[string]*[]string{}
	var needs []scan.Need
	for names := range want {
		log := new([]string)
		seen[names] = log
		needs = append(needs, scan.Consumer{
			Types: scan.Types(trace, strings.Fields(names)...),
			Step:  func(e model.Event) { *log = append(*log, fmt.Sprint(e.Time())) },
			Gap:   func(model.Gap) { *log = append(*log, "gap") },
			Finish: func(context.Context) error {
				*log = append(*log, "end")
				return nil
			},
		})
	}
	if err := scan.Run(t.Context(), trace, needs...); err != nil {
		t.Fatal(err)
	}
	for names, log := range seen {
		if got := strings.Join(*log, " "); got != want[names] {
			t.Errorf("%s saw %s, want %s", names, got, want[names])
		}
	}
}

func TestAnIndexIsBuiltOnceAndAfreshAfterCancelling(t *testing.T) {
	trace := tracetest.Parse(t, "1 0 1 a; 2 0 1 a")
	ctx, cancel := context.WithCancel(t.Context())
	var starts atomic.Int32
	index := scan.NewIndex(trace, func() (*int, scan.Consumer) {
		if starts.Add(1) == 1 {
			cancel()
		}
		count := new(int)
		return count, scan.Consumer{Types: trace.Types(), Step: func(model.Event) { *count++ }}
	})
	if err := scan.Run(ctx, trace, index); !errors.Is(err, context.Canceled) {
		t.Fatalf("a cancelled scan returned %v", err)
	}
	var scans sync.WaitGroup
	for range 4 {
		scans.Go(func() {
			if err := scan.Run(t.Context(), trace, index, index); err != nil || *index.Get() != 2 {
				t.Errorf("the index counts %d events: %v", *index.Get(), err)
			}
		})
	}
	scans.Wait()
	if starts.Load() != 2 {
		t.Errorf("it was started %d times", starts.Load())
	}
}
