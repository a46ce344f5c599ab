package tables_test

import (
	"testing"

	"tracetui/teval/tables"
	"tracetui/teval/tracetest"
)

func TestTheWorstOfASummaryIsWhatAProgramSuffered(t *testing.T) {
	const idle = "1 900 6 wait4 0 7; 2 800 8 read 3 9;"
	for _, c := range []struct {
		table, script, worst string
		max, own             int64
	}{
		{"syscalls", callEvents("x86_64", idle+"10 40 7 fsync 3 0", true), "fsync", 899, 30},
		{"syscalls", callEvents("x86_64", idle+"3 4 7 connect 3 0; 5 6 7 write 3 9; 10 60 7 read 3 9", true), "read", 899, 50},
		{"syscalls", callEvents("x86_64", idle+"5 6 7 nanosleep 0 0", true), "wait4", 899, 0},
		{"wakeup", inMilliseconds("1 0 0 waking 5 comm=rcu_preempt; 40 0 0 waking 7; 45 0 0 switch R 7; 50 0 7 switch S 5 next_comm=rcu_preempt"), "t7", 49, 5},
	} {
		s, err := tables.New(tracetest.Parse(t, c.script)).Summarize(t.Context(), c.table, nil)
		var own int64
		if s.Instead != nil {
			own = s.Instead.Value
		}
		if err != nil || s.Worst != c.worst || s.Max.Number != c.max*millisecond || own != c.own*millisecond {
			t.Errorf("%s: the worst is %q with %d of %d (%v), want %q with %d of %d ms", c.table, s.Worst, own, s.Max.Number, err, c.worst, c.own, c.max)
		}
	}
}
