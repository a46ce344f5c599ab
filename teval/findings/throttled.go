package findings

import (
	"slices"

	"tracetui/teval/kernel"
	"tracetui/teval/scan"
)

// bandwidthTimers give a throttled thread its CPU back, and each stands for a limit.
var bandwidthTimers = map[string]string{
	"sched_cfs_period_timer": "its cgroup had used up cpu.max",
	"sched_cfs_slack_timer":  "its cgroup had used up cpu.max",
	"sched_rt_period_timer":  "real-time threads had used up sched_rt_runtime_us",
	"dl_task_timer":          "its deadline runtime was used up",
}

// judgeThrottled looks for a wait that the scheduler would not have let happen, but for a limit on bandwidth.
func judgeThrottled(q *inquiry) *verdict {
	lead := q.lead()
	if !q.explains(lead.spent[waitingForCPU]) || q.suspect && lead != q.own() || q.Schedule.StretchCount(lead.thread) == 0 {
		return nil
	}
	top := lead.top(waitingForCPU)
	wait := q.Schedule.Stretch(lead.thread, q.Schedule.StretchIndex(lead.thread, top.Start))
	if !wait.State.WaitsForCPU() || wait.Duration() < millisecond {
		return nil
	}
	limit := q.bandwidthTimerAt(wait.Stop)
	idle, waited := q.idleShare(lead), lead.spent[waitingForCPU]
	priority := q.priority(lead.thread, wait.Start)
	timed := limit != "" && idle >= waited/10
	if !timed && !q.gaveWay(wait, priority, idle >= waited/2) {
		return nil
	}
	v := &verdict{kind: Throttled, through: q.chain(lead), cpus: cpusOf(top)}
	v.cause = "less urgent work had " + cpuName(wait.CPU)
	if q.Trace.IsIdle(top.By) {
		v.cause = cpuName(wait.CPU) + " was idle"
	}
	if lead != q.own() {
		v.cause = q.chainText(lead) + ", which was runnable while " + v.cause
	}
	if limit != "" {
		v.cause += ", but " + limit
		return v
	}
	v.cause += ", so it was probably throttled by " + likelyLimit(priority)
	if scan.Types(q.Trace, "hrtimer_expire_entry") == nil {
		v.advice = "Record timer:hrtimer_expire_entry to be sure."
	}
	return v
}

func likelyLimit(priority int64) string {
	switch {
	case priority < 0:
		return "its deadline runtime"
	case priority < firstNormalPriority:
		return "the limit on real-time threads"
	}
	return "its cgroup's cpu.max"
}

func (q *inquiry) idleShare(l *link) (idle int64) {
	for _, s := range l.causes(waitingForCPU) {
		if q.Trace.IsIdle(s.By) {
			idle += s.time
		}
	}
	return idle
}

// gaveWay reports whether a thread that could run was kept from a CPU that was idle or, being real-time, that ran normal threads.
// A deadline thread that yields does the same by choice, so it needs to be late as well.
func (q *inquiry) gaveWay(wait kernel.Stretch, priority int64, mostlyIdle bool) bool {
	if wait.State != kernel.Preempted || priority < 0 && q.suspect || !q.Schedule.HasStates {
		return false
	}
	next := q.holderAt(wait.CPU, wait.Start)
	if next.StartRow != wait.StartRow {
		return false
	}
	// If it came back on another CPU, it may have been moved there unseen.
	stayed := q.holderAt(wait.CPU, wait.Stop).Thread == wait.Thread
	if next.State == kernel.Idle || mostlyIdle && stayed {
		return true
	}
	middle := q.holderAt(wait.CPU, wait.Start+wait.Duration()/2)
	return priority < firstNormalPriority && !slices.ContainsFunc([]kernel.Stretch{next, middle}, func(held kernel.Stretch) bool {
		return held.State == kernel.Unknown || held.State == kernel.Running && q.priority(held.Thread, held.Start) < firstNormalPriority
	})
}

// bandwidthTimerAt returns the limit whose timer fired just before a time, on any CPU, or "".
func (q *inquiry) bandwidthTimerAt(ts int64) string {
	const toRunAgain = 500 * microsecond
	for e := range q.Trace.EventsOf(scan.Types(q.Trace, "hrtimer_expire_entry"), q.Trace.Search(ts-toRunAgain), q.Trace.Search(ts+1)) {
		if limit := bandwidthTimers[q.Delays.Timers.Function(e)]; limit != "" {
			return limit
		}
	}
	return ""
}
