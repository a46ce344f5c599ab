package tables_test

import (
	"fmt"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	. "tracetui/teval/tracetest"
)

// beating scripts thread 1, which an interrupt wakes every 2 ms. It waits 10 µs for its CPU, and works for what a function gives.
func beating(cycles int64, work func(cycle int64) int64) string {
	const period = 2_000_000
	var script strings.Builder
	script.WriteString("0 0 1 switch S 0\n")
	for cycle, due := int64(0), int64(period); cycle < cycles; cycle++ {
		done := due + 10_000 + work(cycle)
		fmt.Fprintf(&script, "%d 0 0 waking 1; %d 0 0 switch R 1; %d 0 1 switch S 0\n", due, due+10_000, done)
		due += ((done-due)/period + 1) * period
	}
	return script.String()
}

const cycleColumns = "comm count min max period missed jitter"

func TestAnOverrunMissesBeats(t *testing.T) {
	work := func(cycle int64) int64 {
		if cycle == 20 {
			return 7_000_000
		}
		return 100_000
	}
	got := Listed(t, Run(t, Scripted(t, beating(40, work)), Query{Table: "periodic"}).Stats(), cycleColumns)
	Equal(t, "the cycles", got, "t1 40 110000 7010000 2000000 3 0")
}

func TestAThreadWithNoBeatHasNoCycles(t *testing.T) {
	var script strings.Builder
	for i, at := int64(1), int64(0); i < 60; i++ {
		at += 1_000_000 * (1 + i*i%7)
		fmt.Fprintf(&script, "%d 0 0 waking 1; %d 0 0 switch R 1; %d 0 1 switch S 0\n", at, at+1000, at+2000)
	}
	Equal(t, "the cycles", Run(t, Scripted(t, script.String()), Query{Table: "periodic"}).Count(), 0)
}

// Thread 1 asks thread 2 in every cycle, and sleeps until the answer comes. Thread 3 wakes it once between two beats.
func TestACycleHoldsAWaitForAnAnswerButNoOtherWork(t *testing.T) {
	var script strings.Builder
	script.WriteString("0 0 1 switch S 0\n")
	for i := int64(1); i <= 20; i++ {
		at := i * 2_000_000
		fmt.Fprintf(&script, "%d 0 0 waking 1; %d 0 0 switch R 1; %d 0 1 waking 2; %d 0 1 switch S 2\n", at, at+10_000, at+20_000, at+30_000)
		fmt.Fprintf(&script, "%d 0 2 waking 1; %d 0 2 switch S 1; %d 0 1 switch S 0\n", at+200_000, at+210_000, at+300_000)
		if i == 10 {
			fmt.Fprintf(&script, "%d 0 0 waking 3; %d 0 0 switch R 3; %d 0 3 waking 1\n", at+900_000, at+910_000, at+920_000)
			fmt.Fprintf(&script, "%d 0 3 switch S 1; %d 0 1 switch S 0\n", at+930_000, at+990_000)
		}
	}
	got := Listed(t, Run(t, Scripted(t, script.String()), Query{Table: "periodic", Filter: "pid == 1"}).Stats(), cycleColumns)
	Equal(t, "the cycles", got, "t1 20 300000 300000 2000000 0 0")
}

// The programs counted their own cycles.
func TestCyclesAgreeWithThePrograms(t *testing.T) {
	for _, c := range []struct{ file, comm, missed string }{
		{"overrun.dat", "planner", "4"}, {"overrun.perf.data", "planner", "4"}, {"equal.dat", "axis", "6"}, {"equal.sched.dat", "axis", "6"}, {"quiet.dat", "axis", "0"},
	} {
		a := open(t, corpus.Path(t, "trouble/"+c.file))
		Equal(t, c.file, Listed(t, Run(t, a, Query{Table: "periodic", Filter: `comm == "` + c.comm + `"`}).Stats(), "missed"), c.missed)
	}
}
