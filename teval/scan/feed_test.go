package scan_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"tracetui/model"
	"tracetui/teval/scan"
	"tracetui/teval/tracetest"
)

func TestTheOrderHoldsAcrossStrides(t *testing.T) {
	const events, gap = 100_000, -1
	var script strings.Builder
	var want []int32
	for row := range int32(events) {
		if row%(1<<14) == 0 || row == events-1 {
			fmt.Fprintf(&script, "%d 0 lost\n", row)
			want = append(want, gap)
		}
		if row%3 == 0 {
			fmt.Fprintf(&script, "%d 0 1 other\n", row)
			continue
		}
		fmt.Fprintf(&script, "%d 0 1 wanted\n", row)
		want = append(want, row)
	}
	trace := tracetest.Parse(t, script.String())
	defer runtime.SetDefaultGOMAXPROCS()
	for _, cores := range []int{1, 4} {
		runtime.GOMAXPROCS(cores)
		var seen, atFinish []int32
		consumer := scan.Consumer{
			Step:  func(e model.Event) { seen = append(seen, int32(e.Row())) },
			Types: scan.Types(trace, "wanted"),
			Gap:   func(model.Gap) { seen = append(seen, gap) },
			Finish: func(context.Context) error {
				atFinish = seen
				return nil
			},
		}
		if err := scan.Run(t.Context(), trace, consumer); err != nil || !slices.Equal(atFinish, want) {
			t.Errorf("on %d cores it saw %d of %d, or in another order (%v)", cores, len(atFinish), len(want), err)
		}
	}
}
