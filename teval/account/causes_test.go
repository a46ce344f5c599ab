package account_test

import (
	"testing"

	"tracetui/teval/query"
	. "tracetui/teval/tracetest"
)

func TestExplainAndPathFollowRequests(t *testing.T) {
	a := Scripted(t, CrossCalls)
	x, err := Walker(a).Explain(ctx, query.Subject{Start: 0, Stop: 70, CPU: 1, OfCPU: true, StartRow: -1, StopRow: -1})
	Must(t, err)
	Equal(t, "CPU 1", Listed(t, x.Sheet(a), "cause duration behind"), "t9 53 -; call_function_single 16 t5 sent flush; reschedule 1 t5 sent reschedule")

	// Thread 6 waits for thread 5 to ask, then for the timer, and then for the worker.
	a = Scripted(t, DelayedWork)
	sleep := Run(t, a, Query{Table: "off-cpu", Filter: "pid == 6"}).Worst(0)
	path, err := Walker(a).Path(ctx, sleep)
	Must(t, err)
	Equal(t, "path", Listed(t, path.Sheet(a), "pid state duration"), "5 running 9; 8 unknown 34; 8 runnable 2; 8 runnable 4; 8 running 10")
	work := Run(t, a, Query{Table: "workqueue", Filter: `function == "sync"`}).Worst(0)
	cause, _ := a.Schedule.OriginBetween(work.StartRow, work.StopRow)
	Equal(t, "the work's cause", cause.String(), "t5 queued sync")
}
