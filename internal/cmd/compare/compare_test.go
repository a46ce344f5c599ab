package main

import (
	"strings"
	"testing"
)

func TestReportGivesMediansRatiosAndSkips(t *testing.T) {
	const mib = 1 << 20
	absent := contest{job: "events", peer: []string{"no-such-peer", "a.dat"}}.hold(2)
	var out strings.Builder
	err := report(&out, "a.dat", mib, []outcome{absent, {
		job:  "wakeup",
		ours: side{command: []string{"/bin/tracetui", "a.dat"}, seconds: []float64{9, 1, 2}, peaks: []float64{50 * mib, 40 * mib, 60 * mib}},
		peer: side{command: []string{"perf", "a.dat"}, seconds: []float64{12, 8}, peaks: []float64{200 * mib, 200 * mib}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"wakeup tracetui FILE 2.000 s 1907 50 MiB 50.0",
		"wakeup perf FILE 10.000 s 9537 200 MiB 200.0 5.00× the speed, 0.25× the memory",
		"skipped for events: no-such-peer is not on PATH",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}
