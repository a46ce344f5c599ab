package tables_test

import (
	"strings"
	"testing"

	"tracetui/internal/corpus"
	. "tracetui/teval/tracetest"
)

func TestTimerLatencyAgreesWithCyclictestInEveryCycle(t *testing.T) {
	var own []int64
	for line := range strings.Lines(string(corpus.Read(t, corpus.Path(t, "realtime/cyclictest.txt")))) {
		if fields := strings.Fields(line); len(fields) == 3 && fields[0] == "0:" {
			own = append(own, Number(t, fields[2]))
		}
	}
	a := open(t, corpus.Path(t, "realtime/cyclictest.dat"))
	cycle := 0
	for in := range Run(t, a, Query{Table: "timer-latency", Filter: "pid == 172"}).All() {
		// cyclictest reads its clock once it is back in user space, and an interrupt may come first.
		if cycle < len(own) && (in.Value > own[cycle] || in.Value < own[cycle]-7000) {
			t.Errorf("cycle %d: %d ns, against cyclictest's %d", cycle, in.Value, own[cycle])
		}
		cycle++
	}
	Equal(t, "cycles", cycle, len(own))
}

func TestTheTickWakesNoSleeper(t *testing.T) {
	const script = `0 0 1 switch S 2; 5 0 2 hrtimer_start hrtimer=9 expires=100 common_flags=8
		100 0 2 hrtimer_expire_entry hrtimer=9 function=tick_nohz_handler now=100; 101 0 2 waking 1; 110 0 2 switch R 1`
	Equal(t, "instances", Run(t, Scripted(t, script), Query{Table: "timer-latency"}).Count(), 0)
}

func TestOSNoiseHasEachSource(t *testing.T) {
	r := Run(t, open(t, corpus.Shipped("faults/timerlat.txt")), Query{Table: "osnoise", Filter: `name == "crunch"`})
	Equal(t, "the row", Listed(t, r.Stats(), "cpu kind name count max"), "0 thread crunch 1 4922116")
}
