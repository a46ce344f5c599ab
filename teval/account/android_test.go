package account_test

import (
	"testing"

	"tracetui/teval/query"
	. "tracetui/teval/tracetest"
)

func firstHundred(t *testing.T, script string) (explained, path, sentence string, notes []string) {
	a := Scripted(t, script)
	in := query.Subject{Start: 0, Stop: 100, Thread: a.Trace.ThreadAt(7, a.Trace.Event(0)), StartRow: -1, StopRow: -1}
	x, p := Explain(t, a, in)
	return Listed(t, x.Sheet(a), "state cause duration stack"), Listed(t, p.Sheet(a), "pid state duration"), x.Sentence, p.Notes
}

func TestPathFollowsABinderCall(t *testing.T) {
	const (
		call = `0 0 0 switch R 7; 0 1 0 switch R 8; 5 0 7 binder_transaction reply=0 to_thread=0; 10 0 7 switch S 0
			80 1 8 binder_transaction reply=1 to_thread=7;`
		// The sleeper's own CPU finishes the wakeup, in an interrupt.
		wakeup = "85 0 0 wakeup 7 common_flags=8;"
		after  = "90 0 0 switch R 7; 100 0 7 switch S 0; 100 1 8 switch S 0"
	)
	_, path, sentence, notes := firstHundred(t, call+wakeup+after)
	Equal(t, "path", path, "7 running 10; 8 running 75; 7 runnable 5; 7 running 10")
	Equal(t, "sentence", sentence, "in 100 ns, t7 slept 75 ns until t8 answered a binder call; for 20 ns it was running (t7)")
	Equal(t, "notes", notes, []string{"t7 waited 75 ns until t8 answered a binder call"})

	_, path, _, _ = firstHundred(t, call+after)
	Equal(t, "with no wakeups", path, "7 running 10; 8 running 70; 7 unknown 10; 7 running 10")
}

func TestBlockedReasonNamesASleep(t *testing.T) {
	explained, _, sentence, notes := firstHundred(t, `0 0 0 switch R 7; 0 1 0 switch R 8; 10 0 7 switch D 0; 90 1 8 waking 7 common_flags=0
		91 1 8 sched_blocked_reason pid=7 caller=folio_wait_bit+0x10/0x20 io_wait=1; 95 0 0 switch R 7; 100 0 7 switch S 0`)
	Equal(t, "parts", explained, "blocked t8 80 folio_wait_bit (I/O); running t7 15 -; runnable idle 5 -")
	Equal(t, "sentence", sentence, "in 100 ns, t7 was blocked 80 ns in folio_wait_bit (I/O) until t8 woke it")
	Equal(t, "notes", notes, []string{"t7 was blocked 80 ns in folio_wait_bit (I/O)"})
}
