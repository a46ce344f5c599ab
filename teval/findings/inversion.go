package findings

import "fmt"

// judgeInversion looks for a less urgent thread that the victim slept on, and that a third kept off the CPU.
func judgeInversion(q *inquiry) *verdict {
	lead := q.lead()
	waited := lead.spent[waitingForCPU]
	if lead == q.own() || waited == 0 || waited < q.total()/3 {
		return nil
	}
	top := lead.top(waitingForCPU)
	if !q.Schedule.IsTask(top.By) || top.By == q.victim.thread || top.time < waited/2 {
		return nil
	}
	own, leads, thirds := q.priority(q.victim.thread, q.start), q.priority(lead.thread, top.Start), q.priority(top.By, top.Start)
	if leads <= own {
		return nil
	}
	// A sleep that may be idle counts only if the victim outranks the third, and so should never have felt it.
	if q.suspect && (thirds <= own || top.time < q.total()/4*3) {
		return nil
	}
	holder := q.party(lead.thread, top.Stop)
	v := &verdict{kind: Inversion, culprit: top.holder(), through: q.chain(lead), cpus: cpusOf(top)}
	v.cause = fmt.Sprintf("%s had what it waited for, and %s kept %s off %s",
		q.title(holder, top.Start), q.title(v.culprit, top.Start), holder.Name, cpuName(top.CPU))
	if q.victim.isRealTime() && thirds > own && q.sleepCall().isLock {
		v.advice = "A lock that inherits priority would prevent it."
	}
	return v
}
