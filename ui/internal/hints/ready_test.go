package hints

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/model"
	"tracetui/readers"
	"tracetui/teval/tracetest"
)

func offered(t *testing.T, trace *model.Trace) string {
	var lines []string
	for _, d := range Deltas(t.Context(), trace) {
		lines = append(lines, fmt.Sprint(d.Pair.Start, " ", d.Pair.Stop, " ", d.Pair.Keys, " ", d.Pair.Policy))
	}
	return strings.Join(lines, "; ")
}

func TestDeltas(t *testing.T) {
	for script, want := range map[string]string{
		"1 0 5 gc_begin; 2 1 6 gc_begin; 3 0 5 gc_end; 4 1 6 gc_end":                                          "gc_begin gc_end [common_pid] nested",
		"1 0 0 poll_entry; 2 1 0 poll_entry; 3 0 0 poll_exit; 4 1 0 poll_exit":                                "poll_entry poll_exit [common_pid cpu] nested",
		"1 0 5 probe:read; 2 0 5 probe:read__return":                                                          "read read__return [common_pid] nested",
		"1 0 5 kprobes:in __probe_ip=7; 2 0 5 kprobes:other __probe_func=8; 3 0 5 kprobes:out __probe_func=7": "in out [common_pid] nested",
		"1 0 5 job_start job=1; 2 0 5 job_start job=2; 3 1 6 job_done job=1; 4 1 7 job_done job=2":            "job_start job_done [job] last",
		"1 0 5 softirq_entry vec=1; 2 0 5 softirq_exit vec=1; 3 0 5 lone_begin":                               "",
	} {
		if got := offered(t, tracetest.Parse(t, script)); got != want {
			t.Errorf("%s offers %q, want %q", script, got, want)
		}
	}
}

func TestCorpusProbesAreOffered(t *testing.T) {
	for name, want := range map[string]string{
		"faults/probe.dat":     "req req_ret [common_pid] nested; nap nap_ret [common_pid] nested",
		"profiles/uprobe.data": "h h__return [common_pid] nested",
		"faults/reclaim.dat":   "mm_shrink_slab_start mm_shrink_slab_end [common_pid] nested",
	} {
		trace, err := readers.Open(t.Context(), corpus.Path(t, name), readers.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := offered(t, trace); got != want {
			t.Errorf("%s offers %q, want %q", name, got, want)
		}
	}
}

func TestCorpusSystemCallsPairByThread(t *testing.T) {
	for _, path := range corpus.Glob(t, "[^lp]*/*.dat") {
		trace, err := readers.Open(t.Context(), path, readers.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if keys := Keys(trace, "sys_enter", "sys_exit"); len(keys) > 0 && keys[0].Spec != "common_pid" {
			t.Errorf("%s: %v", filepath.Base(path), keys)
		}
	}
}
