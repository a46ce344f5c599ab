package tui

import (
	"os"
	"path/filepath"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/teval/query"
	"tracetui/ui/internal/view"
)

func fault(t *testing.T, name string) *driver {
	return start(t, view.Source{Path: corpus.Path(t, name)}, view.View{Subject: view.Overview}, 120, 36)
}

func TestCorpusWhoDisturbsACPU(t *testing.T) {
	d := fault(t, "faults/iso.dat").keys("X", "3", "enter").sees("sent flush_tlb_func 50 times", "statter queued refresh_vm_stats")
	d.row("call_function_single").keys("w").sees("› flusher")
	fault(t, "faults/iso.dat").table("ipi").row("flusher").keys("m").sees("flusher sent flush_tlb_func").keys("w").sees("› flusher")
}

func TestCorpusProbesAreReadyDeltas(t *testing.T) {
	fault(t, "faults/probe.dat").sees("Ready deltas").row("nap → nap_ret").keys("enter").sees("20 matched")
}

func TestStacksLeaveOutTheScheduler(t *testing.T) {
	const text = `app 7 [000] 1.000000: sched:sched_switch: app:7 [120] S ==> swapper/0:0 [120]
	ffff10 __schedule ([kernel.kallsyms])
	ffff20 schedule ([kernel.kallsyms])
	ffff30 do_nanosleep ([kernel.kallsyms])
	4011d6 main (/app)

swapper 0 [000] 1.000500: sched:sched_waking: comm=app pid=7 prio=120 target_cpu=000
swapper 0 [000] 1.000600: sched:sched_switch: swapper/0:0 [120] R ==> app:7 [120]
`
	path := filepath.Join(t.TempDir(), "sleep.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	byStack := view.View{Subject: view.Table, Query: query.Query{Table: "off-cpu", By: []string{"wchan", "stack"}}}
	d := start(t, view.Source{Path: path}, byStack, 120, 36).sees("do_nanosleep do_nanosleep ← main").lacks("schedule")
	d.keys("F").sees("do_nanosleep").lacks("__schedule")
}
