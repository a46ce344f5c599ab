package findings

import (
	"strings"

	"tracetui/model"
	"tracetui/teval/kernel"
)

// judgeBlocked names the end of the chain of wakers.
func judgeBlocked(q *inquiry) *verdict {
	if q.form != slept && q.form != spanLong || q.suspect && !q.sleepCall().isLock {
		return nil
	}
	lead := q.lead()
	if lead == q.own() {
		return q.blockedOnInterrupt()
	}
	if !q.explains(q.total()-q.own().total()) || q.form == slept && q.isVfork() {
		return nil
	}
	v := &verdict{kind: Blocked, culprit: q.party(lead.thread, q.stop), through: q.chain(lead)}
	v.cause = q.chainText(lead) + q.doing(lead)
	switch a := lead.busiest(); a {
	case waitingForCPU:
		v.cpus = cpusOf(lead.top(a))
		v.unexplained = q.Trace.IsIdle(lead.top(a).By) || isTick(lead.top(a).Cause) && lead.top(a).By == model.NoThread
	case inInterrupts:
		v.unexplained = isTick(lead.top(a).Cause) && lead.top(a).pieces < leastStorm
	}
	if v.unexplained {
		v.advice = standstillAdvice
	}
	return v
}

// isVfork reports whether the victim waited for a child of its own to exec, which it does in D.
func (q *inquiry) isVfork() bool {
	name := q.sleepCall().name
	return name == "vfork" || strings.HasPrefix(name, "clone")
}

// blockedOnInterrupt covers a stay in D that a device ended. One that a timer ended was the thread's own choice.
func (q *inquiry) blockedOnInterrupt() *verdict {
	own := q.own()
	if !q.explains(own.spent[sleeping]) {
		return nil
	}
	top := own.top(sleeping)
	if top.State != kernel.Blocked || top.By != model.NoThread || top.StopRow < 0 || isTimerSleep(top) {
		return nil
	}
	v := &verdict{kind: Blocked, culprit: Party{Name: top.Cause}, cause: "it waited for the interrupt " + top.Cause}
	if isUnnamed(top.Cause) {
		v.culprit, v.cause = Party{}, "it waited for an interrupt"
		v.advice = "Record irq and block events to see which."
	}
	return v
}

func isTimerSleep(s *share) bool { return s.Timer != "" || isTick(s.Cause) }

// isTick tells the interrupts that run timers.
func isTick(interrupt string) bool {
	name := strings.ToLower(interrupt)
	return strings.Contains(name, "timer") || name == "twd"
}

// isUnnamed tells the causes that say only that there was an interrupt.
func isUnnamed(cause string) bool {
	return cause == "hardirq" || cause == "softirq" || cause == "interrupt" || cause == "unknown"
}

// chainText says whom the victim waited for, and leaves the sentence open for what the last of them did.
func (q *inquiry) chainText(lead *link) string {
	const longest = 3
	chain := q.chain(lead)
	last := q.party(lead.thread, q.stop)
	title := q.title(last, q.start)
	if q.boostedBy(q.longestSleep(q.victim.thread, q.symptom)) == lead.thread {
		title = last.Name + " (boosted to its priority)"
	}
	waited := "it waited"
	if q.form == spanLong && q.sleepCall().isLock {
		waited += " on a lock"
	}
	text := waited + " for " + title
	if len(chain) > 1 {
		var names []string
		for _, thread := range chain[:min(len(chain)-1, longest)] {
			names = append(names, q.party(thread, q.stop).Name)
		}
		if len(chain)-1 > longest {
			names = append(names, "others")
		}
		text = waited + ", through " + list(names) + ", for " + title
	}
	return text
}

// doing says what a thread that was waited for mostly did.
func (q *inquiry) doing(l *link) string {
	a := l.busiest()
	if l.spent[a] == 0 || a == untold {
		return ""
	}
	top, time := l.top(a), l.spent[a]
	var what string
	switch a {
	case working:
		what, time = "ran", time+l.spent[inInterrupts]
	case inMemory:
		what = "was in " + top.Cause
	case inInterrupts:
		what = "was interrupted by " + top.Cause
	case waitingForCPU:
		what = "waited for " + cpuName(top.CPU)
		if q.Schedule.IsTask(top.By) {
			what += " behind " + q.title(top.holder(), top.Start)
		}
	case sleeping:
		what = sleepText(top)
	case unborn:
		return ", which did not start until " + q.Clock.Duration(time) + " had passed"
	}
	if time >= q.total()/10*9 {
		return ", which " + what + " meanwhile"
	}
	return ", which " + what + " for " + q.percent(time) + " of that"
}

func sleepText(s *share) string {
	switch {
	case isTimerSleep(s):
		return "slept on a timer"
	case s.By != model.NoThread || s.StopRow < 0 || isUnnamed(s.Cause):
		return "slept"
	}
	return "waited for the interrupt " + s.Cause
}

// sleepCall returns the system call of the victim's longest sleep in the symptom.
func (q *inquiry) sleepCall() sleepCall {
	return q.calls.sleptIn(q.longestSleep(q.victim.thread, q.symptom))
}

// longestSleep returns, whole, the sleep that takes most of a symptom's time.
func (s *search) longestSleep(thread model.Thread, at symptom) kernel.Stretch {
	longest := kernel.Stretch{StartRow: -1, StopRow: -1}
	var most int64
	first := s.Schedule.StretchIndex(thread, at.start)
	for i := first; i < min(s.Schedule.StretchCount(thread), first+maxAccountSteps); i++ {
		span := s.Schedule.Stretch(thread, i)
		if span.Start >= at.stop {
			break
		}
		if within := span.Within(at.start, at.stop).Duration(); span.State.Asleep() && within > most {
			longest, most = span, within
		}
	}
	return longest
}
