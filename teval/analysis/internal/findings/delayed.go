package findings

import (
	"fmt"

	"tracetui/internal/schedule"
	"tracetui/model"
)

// Being outranked is the ordinary working of priorities, until it becomes starvation.
const (
	leastStarvation     = 100 * millisecond
	leastNiceStarvation = second
)

// judgeDelayed names whoever held the CPU that the victim waited for.
func judgeDelayed(q *inquiry) *verdict {
	own := q.own()
	waited := own.spent[waitingForCPU]
	if !q.explains(waited) || q.form == slept || q.form == ranLong {
		return nil
	}
	top, crowd := largestCrowd(own.causes(waitingForCPU))
	if !q.Schedule.IsTask(top.By) {
		return q.delayedByNobody(top)
	}
	idle, besideIdle := q.idleElsewhere(top.CPU)
	// An idle CPU makes a wait needless, unless someone chose the victim's low real-time priority.
	needless := besideIdle && !q.victim.isRealTime()
	if !needless && (q.suspect || q.isOutrankedAsUsual(top)) {
		return nil
	}
	v := &verdict{kind: Delayed, culprit: top.holder(), cpus: cpusOf(top)}
	holder := q.title(v.culprit, top.Start)
	if crowd.threads > 1 {
		holder = fmt.Sprintf("%d threads named %s", crowd.threads, top.Cause)
	} else if top.Cause == q.victim.name {
		holder = "another " + holder
	}
	v.cause = holder + " held " + cpuName(top.CPU)
	if crowd.time < q.total()/10*9 {
		v.cause += " for " + q.percent(crowd.time) + " of that"
	}
	if besideIdle {
		v.cause += fmt.Sprintf(", while CPU %d was idle", idle)
		v.advice = "Its affinity or its cpuset may keep it from moving."
		v.cpus = append(v.cpus, idle)
	}
	return v
}

// A crowd is the threads of one name.
type crowd struct {
	threads int
	time    int64
}

// largestCrowd returns the holders of one name that had most of a wait, and the first of them.
func largestCrowd(holders []*share) (top *share, largest crowd) {
	crowds := map[string]crowd{}
	for _, s := range holders {
		crowds[s.Cause] = crowd{crowds[s.Cause].threads + 1, crowds[s.Cause].time + s.time}
	}
	for _, s := range holders {
		if crowds[s.Cause].time > largest.time {
			top, largest = s, crowds[s.Cause]
		}
	}
	if top.time > largest.time/10*9 {
		largest = crowd{1, top.time}
	}
	return top, largest
}

// isOutrankedAsUsual reports whether the victim only gave way to a more urgent thread, with no sign that this harmed it.
func (q *inquiry) isOutrankedAsUsual(top *share) bool {
	own := q.priority(q.victim.thread, q.start)
	if q.priority(top.By, top.Start) >= own || !q.form.isWait() || q.victim.period > 0 {
		return false
	}
	switch {
	case own < firstNormalPriority && q.form == awaitedCPU:
		return false
	case own > defaultPriority:
		return q.duration() < leastNiceStarvation
	}
	return q.duration() < leastStarvation
}

// delayedByNobody covers a CPU that was idle. One whose holder was not recorded gives no finding.
func (q *inquiry) delayedByNobody(top *share) *verdict {
	if q.suspect || !q.Trace.IsIdle(top.By) {
		return nil
	}
	v := &verdict{kind: Delayed, cpus: cpusOf(top)}
	q.blameIdle(v, top.CPU)
	return v
}

// idleElsewhere looks for another CPU that had nothing to do for nearly all of a symptom, and prefers one that had nothing at all.
func (q *inquiry) idleElsewhere(own int) (idlest int, found bool) {
	const looks, mayMiss = 8, 1
	for cpu := range q.Trace.Info().CPUs {
		if cpu == own || q.Schedule.Switches == nil {
			continue
		}
		misses := 0
		for look := int64(0); look < looks && misses <= mayMiss; look++ {
			q.steps++
			if !q.isIdleAt(cpu, q.start+q.duration()/(2*looks)*(2*look+1)) {
				misses++
			}
		}
		if misses == 0 {
			return cpu, true
		}
		if misses <= mayMiss && !found {
			idlest, found = cpu, true
		}
	}
	return idlest, found
}

func (s *search) isIdleAt(cpu int, ts int64) bool {
	if s.holderAt(cpu, ts).State != schedule.Idle {
		return false
	}
	hard, soft := s.Schedule.Interrupts.Time(cpu, ts, ts+1)
	return hard+soft == 0
}

func (s *search) holderAt(cpu int, ts int64) schedule.Stretch {
	if cpu < 0 {
		return schedule.Stretch{Thread: model.NoThread}
	}
	return s.Schedule.Turn(cpu, s.Schedule.TurnAt(cpu, ts))
}
