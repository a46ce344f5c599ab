package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestReportGivesMediansRatiosAndSkips(t *testing.T) {
	const mib = 1 << 20
	absent := contest{job: "events", peer: side{command: []string{"no-such-peer", "a.dat"}}}
	absent.peer.runOnce()
	var out strings.Builder
	err := trial{"a.dat", mib, []contest{absent, {
		job:  "wakeup",
		ours: side{command: []string{"/bin/tracetui", "a.dat"}, seconds: []float64{9, 1, 2}, peaks: []float64{50 * mib, 40 * mib, 60 * mib}},
		peer: side{command: []string{"perf", "a.dat"}, seconds: []float64{12, 8}, peaks: []float64{200 * mib, 200 * mib}},
	}}}.report(&out)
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

func TestFilesTakeTurns(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	log := filepath.Join(t.TempDir(), "log")
	say := func(word string) side {
		return side{command: []string{"sh", "-c", `printf %s "$1" >>"$2"`, "sh", word, log}}
	}
	hold([]trial{
		{contests: []contest{{ours: say("a"), peer: say("A")}}},
		{contests: []contest{{ours: say("b")}}},
	}, 2)
	if order, err := os.ReadFile(log); string(order) != "aAbaAb" {
		t.Errorf("they ran as %q, %v", order, err)
	}
}
