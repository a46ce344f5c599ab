package findings

import (
	"fmt"
	"slices"

	"tracetui/model"
	"tracetui/teval/kernel"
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
	besideIdle := q.isBesideIdle(top.CPU)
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
		v.besideIdle = true
		v.advice = "Its affinity or its cpuset may keep it from moving."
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

func (q *inquiry) isBesideIdle(own int) bool {
	for cpu := range q.Trace.Info().CPUs {
		if cpu != own && q.seemsIdle(cpu, q.symptom) {
			return true
		}
	}
	return false
}

// seemsIdle takes a few looks to tell whether a CPU had nothing to do for nearly all of a symptom.
func (s *search) seemsIdle(cpu int, at symptom) bool {
	const looks, mayMiss = 8, 1
	if s.Schedule.Switches == nil {
		return false
	}
	misses := 0
	for look := int64(0); look < looks && misses <= mayMiss; look++ {
		s.steps++
		if !s.isIdleAt(cpu, at.start+at.duration()/(2*looks)*(2*look+1)) {
			misses++
		}
	}
	return misses <= mayMiss
}

// nameIdlest completes a verdict that is reported. It measures idle time as an explanation does.
func (s *search) nameIdlest(v *verdict) {
	idlest, most := 0, int64(-1)
	for cpu := range s.Trace.Info().CPUs {
		if slices.Contains(v.cpus, cpu) || !s.seemsIdle(cpu, v.symptom) {
			continue
		}
		if idle := s.Schedule.IdleTime(cpu, v.start, v.stop); idle > most {
			idlest, most = cpu, idle
		}
	}
	v.cause += fmt.Sprintf(", while CPU %d was idle", idlest)
	v.cpus = append(v.cpus, idlest)
}

func (s *search) isIdleAt(cpu int, ts int64) bool {
	if s.holderAt(cpu, ts).State != kernel.Idle {
		return false
	}
	hard, soft := s.Schedule.Interrupts.Time(cpu, ts, ts+1)
	return hard+soft == 0
}

func (s *search) holderAt(cpu int, ts int64) kernel.Stretch {
	if cpu < 0 {
		return kernel.Stretch{Thread: model.NoThread}
	}
	return s.Schedule.CPUStretch(cpu, s.Schedule.CPUStretchIndex(cpu, ts))
}
