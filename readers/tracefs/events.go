package tracefs

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"tracetui/internal/suggest"
)

// usualEvents are those that findings and the tables use. A line is missing if the kernel has none of its events.
var usualEvents = []string{
	"sched:sched_switch",
	"sched:sched_waking sched:sched_wakeup sched:sched_wakeup_new sched:sched_blocked_reason",
	"sched:sched_migrate_task",
	"sched:sched_pi_setprio",
	"sched:sched_process_fork sched:sched_process_exec sched:sched_process_exit",
	"task:task_newtask task:task_rename",
	"irq:irq_handler_* irq:softirq_*",
	"irq_vectors:*_entry irq_vectors:*_exit ipi:* csd:*",
	"raw_syscalls:*",
	"timer:hrtimer_start timer:hrtimer_cancel timer:hrtimer_expire_*",
	"timer:timer_start timer:timer_expire_*",
	"workqueue:workqueue_queue_work workqueue:workqueue_execute_*",
	"block:block_rq_* block:block_bio_queue block:block_bio_frontmerge",
	"vmscan:*_reclaim_begin vmscan:*_reclaim_end",
	"compaction:mm_compaction_begin compaction:mm_compaction_end",
	"signal:* binder:binder_transaction",
	"lock:contention_*",
	"power:cpu_idle power:cpu_frequency power:suspend_resume",
	"exceptions:page_fault_*",
	"tcp:tcp_retransmit_skb",
	"sock:inet_sock_set_state",
	"cgroup:cgroup_attach_task cgroup:cgroup_transfer_tasks",
}

// ErrEvent is wrapped by the error for an event that the kernel does not have.
var ErrEvent = errors.New("available_events in tracefs lists this kernel's")

// matches reports whether a pattern names an event, "group:name", by both parts or by either.
func matches(pattern, event string) bool {
	group, name, _ := strings.Cut(event, ":")
	return slices.ContainsFunc([]string{event, group, name}, func(text string) bool {
		matched, _ := path.Match(pattern, text)
		return matched
	})
}

// chooseEvents adds to the usual events, and takes away those that are asked for with a "!".
func chooseEvents(available, asked []string) (chosen, missing []string, err error) {
	isChosen := map[string]bool{}
	mark := func(patterns []string, wanted bool) (found bool) {
		for _, event := range available {
			if slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, event) }) {
				isChosen[event], found = wanted, true
			}
		}
		return found
	}
	for _, line := range usualEvents {
		if patterns := strings.Fields(line); !mark(patterns, true) {
			missing = append(missing, patterns[0])
		}
	}
	for _, pattern := range asked {
		if pattern, unwanted := strings.CutPrefix(pattern, "!"); !mark([]string{pattern}, !unwanted) {
			known := slices.Clone(available)
			for _, event := range available {
				known = append(known, strings.Split(event, ":")...)
			}
			return nil, nil, fmt.Errorf("%v (%w)", suggest.Unknown("event", pattern, known), ErrEvent)
		}
	}
	return slices.DeleteFunc(slices.Clone(available), func(event string) bool { return !isChosen[event] }), missing, nil
}

func eventFolder(buffer folder, event string) folder {
	return buffer.sub("events/" + strings.Replace(event, ":", "/", 1))
}
