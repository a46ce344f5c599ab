package kernel

import "testing"

func TestTrimmedLine(t *testing.T) {
	for stack, want := range map[string]string{
		"main;do_nanosleep;schedule;__schedule;perf_trace_sched_switch": "do_nanosleep ← main",
		"schedule_work;finish_task_switch.isra.0":                       "schedule_work",
		"schedule;__schedule;pick_next_task":                            "pick_next_task ← __schedule ← schedule",
		"main;Lcom/A;::f(Lb/C;I)Ld;;g":                                  "g ← Lcom/A;::f(Lb/C;I)Ld; ← main",
		"schedule;__schedule":                                           "schedule",
	} {
		if got := StackLine(TrimStack(SplitStack(stack))); got != want {
			t.Errorf("%s reads %s, want %s", stack, got, want)
		}
	}
}
