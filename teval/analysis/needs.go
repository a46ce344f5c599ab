package analysis

import (
	"regexp"
	"slices"
	"strings"
)

// schedulerEvents is all that tells of threads, their names and their states.
var schedulerEvents = []string{
	"sched_switch", "sched_waking", "sched_wakeup", "sched_wakeup_new", "sched_migrate_task",
	"sched_process_fork", "sched_process_exec", "sched_process_exit", "task_newtask", "task_rename",
	"context_switch", "context-switches", "cs",
}

// beyondScheduler matches the keys that look at other events, and times that count from the trace's first.
var beyondScheduler = regexp.MustCompile(`waker|syscall|stack|tgid|\+`)

// Needs returns the only events that the statistics of a query depend on, for
// readers.Options.Needed. It returns nil if they may depend on any.
func (q Query) Needs() []string {
	if q.Pair != nil || q.Unpaired || beyondScheduler.MatchString(q.Filter+strings.Join(q.By, ",")) ||
		!slices.ContainsFunc(definitions, func(d *definition) bool { return d.name == q.Table && d.schedulerOnly }) {
		return nil
	}
	return slices.Clone(schedulerEvents)
}
