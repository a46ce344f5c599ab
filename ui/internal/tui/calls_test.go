package tui

import (
	"testing"

	"tracetui/teval/query"
	"tracetui/ui/internal/view"
)

func oneCall(t *testing.T) view.Source {
	return written(t,
		"1.000000 | 0) app-7 |             |  read() {",
		"1.000010 | 0) app-7 |             |    check() {",
		"1.000011 | 0) app-7 | 5.000 us    |      lookup();",
		"1.000020 | 0) app-7 | 10.000 us   |    }",
		"1.000030 | 0) app-7 |             |    wait() {",
		"1.000035 | 0) app-7 |             |      /* block_plug: [app] */",
		"1.000040 | 0) app-7 |             |      /* sched_switch: app:7 [120] D ==> disk:9 [120] */",
		"1.000900 | 0) disk-9 |            |  /* sched_waking: comm=app pid=7 prio=120 target_cpu=000 */",
		"1.000940 | 0) disk-9 |            |  /* sched_switch: disk:9 [120] S ==> app:7 [120] */",
		"1.000950 | 0) app-7 | 920.000 us  |    }",
		"1.001000 | 0) app-7 | 1000.000 us |  }",
	)
}

func callsOfRead(t *testing.T) *driver {
	instances := view.View{Subject: view.Table, Query: query.Query{Table: "functions"}, Show: view.Instances}
	return start(t, oneCall(t), instances, 80, 24).keys("enter")
}

func TestEnterOnACallShowsWhatHappenedInside(t *testing.T) {
	callsOfRead(t).sees("3 calls inside", "1.00 ms 70.0 µs", "▾ read", "lookup", "· block_plug [app]", "860 µs", "· blocked, until disk woke it", "· runnable").
		keys("a").lacks("block_plug").sees("wait")
}

func TestCallsFoldAndTheSlowestPathIsOneKey(t *testing.T) {
	d := callsOfRead(t).keys("-").sees("check 1 inside", "wait 3 inside").lacks("lookup")
	d.keys("m").sees("▸ 860 µs").lacks("lookup")
	d.keys("/", "lookup", "enter").sees("▸ 5.00 µs")
	d.keys("left", "left").sees("▸ 10.0 µs", "check 1 inside")
	d.keys("x").sees("check took 10.0 µs")
}

func TestFunctionGraphEventsReadAsCalls(t *testing.T) {
	start(t, oneCall(t), view.View{Subject: view.Events}, 120, 30).sees("read() {", "lookup() {", "} lookup, 5.00 µs", "} read, 1.00 ms")
}
