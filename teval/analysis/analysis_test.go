package analysis_test

import (
	"errors"
	"slices"
	"testing"

	"tracetui/teval/analysis"
	. "tracetui/teval/tracetest"
)

func TestEachMethodReachesTheEngine(t *testing.T) {
	trace := Parse(t, "0 0 1 print buf=B|1|job; 10 0 1 switch S 2; 60 0 2 waking 1; 60 0 2 switch S 1; 70 0 1 print buf=E")
	a, thread := analysis.New(trace), trace.Event(0).Thread()
	spans, err := a.Run(t.Context(), analysis.Query{Table: "spans"})
	Must(t, err)
	path, err := a.Path(t.Context(), spans.Worst(0))
	Must(t, err)
	Equal(t, "the pieces of the path", len(path.Stretches), 3)

	compared, err := a.Compare(t.Context(), analysis.New(Parse(t, "0 0 1 print buf=B|1|job; 35 0 1 print buf=E")), spans.Query)
	Must(t, err)
	Equal(t, "the comparison", Listed(t, compared.Sheet(), "max base_max"), "70 35")

	Must(t, a.Prepare(t.Context()))
	for name, lane := range map[string]analysis.Lane{"thread": a.ThreadLane(thread), "CPU": a.CPULane(0), "calls": a.CallLanes(thread)[0]} {
		Equal(t, "the end of the lane of the "+name, slices.Collect(lane(65, 70))[0].Stop, 70)
	}
	_, err = a.Run(t.Context(), analysis.Query{Table: "block"})
	Equal(t, "a table whose events are lacking", errors.Is(err, analysis.ErrUnsupported), true)
}
