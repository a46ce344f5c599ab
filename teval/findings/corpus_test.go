package findings_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"tracetui/internal/corpus"
	. "tracetui/teval/tracetest"
)

// Each pattern is of recordings of one planted fault, with more events and with fewer. The answer is a regexp for "kind victim culprit".
func TestTheFirstFindingNamesThePlantedFault(t *testing.T) {
	for pattern, want := range map[string]string{
		"trouble/always.dat":          "delayed axis shaper",
		"trouble/crash.*dat*":         "hung gateway modbusd",
		"trouble/deadline.*dat*":      "throttled lidar",
		"trouble/deadlock.*dat*":      "hung (ledger auditor|auditor ledger)",
		"trouble/equal.*dat*":         "delayed axis canbus",
		"trouble/fullpipe.*dat*":      "blocked axis logd",
		"trouble/iomax.dat":           "slow-io recorder",
		"trouble/irqthread.*dat":      "inversion reader vision",
		"trouble/ktimers.*dat*":       ".* axis vision",
		"trouble/mmaplock.dat":        "blocked render jit",
		"trouble/nagle.dat":           "network master",
		"trouble/overrun.*dat*":       "overrun planner planner",
		"trouble/pileup.*dat*":        "delayed worker worker",
		"trouble/pipeline.*dat*":      "blocked display decode",
		"trouble/semaphore.*dat*":     "blocked axis params",
		"trouble/sigstop.*dat*":       "stopped axis supervisor",
		"trouble/yield.*dat*":         "blocked mixer loader",
		"servers/redis-keys*":         "blocked load redis-server",
		"servers/redis-fork.dat":      "blocked load redis-server",
		"servers/redis-aof-iomax.dat": "slow-io (load|redis-server)",
		"servers/go-saturated.dat":    "saturated (load|api)",
		"servers/go-quota*":           "throttled api",
		"servers/nginx-neighbour*":    "delayed (load|nginx) sha256sum",
		"servers/nginx-backlog.dat":   "network load",
		"servers/py-nagle.dat":        "network load",
		"servers/sqlite-lock.dat":     "blocked sqlite3.*",
		"servers/sqlite-thrash.dat":   "memory sqlite3",
	} {
		t.Run(pattern, func(t *testing.T) {
			t.Parallel()
			for _, path := range recordings(t, pattern) {
				found := diagnosis(t, open(t, path), nil, nil)
				if got := verdicts(found[:min(len(found), 1)]); !regexp.MustCompile("^(" + want + ")$").MatchString(got) {
					t.Errorf("%s: got %q, want %q", filepath.Base(path), got, want)
				}
			}
		})
	}
}

func TestHealthyRecordingsHaveNoFindings(t *testing.T) {
	for _, pattern := range []string{"servers/*-ok*", "trouble/quiet.*", "trouble/quiet-busy.*", "trouble/quiet-deadline.*", "trouble/quiet-rt.*"} {
		for _, path := range recordings(t, pattern) {
			Equal(t, filepath.Base(path), verdicts(diagnosis(t, open(t, path), nil, nil)), "")
		}
	}
}

// recordings leaves out what the recorded programs printed.
func recordings(t *testing.T, pattern string) (paths []string) {
	for _, path := range corpus.Glob(t, pattern) {
		if filepath.Ext(path) != ".truth" {
			paths = append(paths, path)
		}
	}
	return paths
}
