package tables_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "tracetui/teval/tracetest"
)

// families lists the events that tables read. Each # stands for a number.
var families = [][]string{
	{"switch S #", "switch R #", "switch D #", "switch X #", "waking # target_cpu=#", "wakeup # target_cpu=# common_flags=#", "wakeup_new #"},
	{"perf:context_switch out=# preempt=# other_pid=#", "waking #"},
	{"perf:context_switch out=#"},
	{"sched_migrate_task pid=# dest_cpu=#", "sched_process_exec pid=# old_pid=#", "sched_process_fork child_pid=#", "task_newtask pid=# clone_flags=0x10000"},
	{"irq_handler_entry irq=#", "irq_handler_exit irq=#", "softirq_entry vec=#", "softirq_exit vec=#"},
	{"hrtimer_start hrtimer=# expires=#", "hrtimer_expire_entry hrtimer=# now=#", "hrtimer_expire_exit hrtimer=#"},
	{"sys_enter id=#", "sys_exit id=# ret=#"},
	{"block_rq_insert sector=# nr_sector=#", "block_rq_issue sector=# nr_sector=#", "block_rq_requeue sector=#", "block_rq_complete sector=# nr_sector=#"},
	{"funcgraph_entry func=# depth=#", "funcgraph_exit func=# depth=# calltime=# rettime=#"},
	{"funcgraph_exit func=# calltime=# rettime=#"},
	{"print buf=B|#|f#", "print buf=E", "print buf=S|1|f|#", "print buf=F|1|f|#", "role:slice duration_ns=#"},
}

func TestEventsInNoSensibleOrder(t *testing.T) {
	numbers := rapid.SampledFrom([]int64{1, 2, 0, 3, 1, 2, -1, 1<<62 - 1, 1 - 1<<62, 1<<63 - 1, -1 << 63})
	Check(t, func(t *rapid.T) {
		var events []string
		for _, family := range rapid.SliceOfN(rapid.SampledFrom(families), 1, 4).Draw(t, "families") {
			events = append(events, family...)
		}
		cpus := rapid.IntRange(-1, rapid.IntRange(-1, 2).Draw(t, "last CPU"))
		var script strings.Builder
		for now := range 1 + rapid.IntRange(0, 60).Draw(t, "events") {
			event := fmt.Sprint(rapid.IntRange(-1, 3).Draw(t, "pid"), " ", rapid.SampledFrom(events).Draw(t, "event"))
			for strings.Contains(event, "#") {
				event = strings.Replace(event, "#", fmt.Sprint(numbers.Draw(t, "value")), 1)
			}
			if rapid.IntRange(0, 20).Draw(t, "loss") == 10 {
				event = "lost"
			}
			fmt.Fprintln(&script, int64(now)+numbers.Draw(t, "jitter"), cpus.Draw(t, "cpu"), event)
		}
		t.Log(script.String())
		a := Scripted(t, script.String())
		Analyse(t, a.Trace)
		for _, table := range a.Tables() {
			if table.Lacks != "" {
				continue
			}
			r := Run(t, a, Query{Table: table.Name})
			checkRowFilters(t, a, r)
			key := rapid.SampledFrom(r.KeyNames()).Draw(t, "key")
			checkRowFilters(t, a, Run(t, a, Query{Table: table.Name, By: by(key), Unpaired: rapid.Bool().Draw(t, "unpaired")}))
		}
	})
}
