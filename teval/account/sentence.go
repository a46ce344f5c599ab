package account

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// ShareText writes a percentage rounded down, so that 100% means all.
func ShareText(part, whole int64) string {
	if part >= whole {
		return "100%"
	}
	return fmt.Sprintf("%d%%", min(99, int(100*float64(part)/float64(whole))))
}

func (w *Walker) ownerName(in query.Subject) string {
	switch {
	case in.OfCPU && in.CPU >= 0:
		return fmt.Sprintf("CPU %d", in.CPU)
	case in.Thread == model.NoThread:
		return "the interval"
	}
	return w.Trace.Name(in.Thread, max(in.StartRow, in.StopRow, w.Trace.Search(in.Stop)-1))
}

// sentence tells of the state that took most time, and of its largest cause.
func (w *Walker) sentence(x *Explanation) string {
	owner := w.ownerName(x.Subject)
	if x.Total == 0 || len(x.Parts) == 0 {
		return "there is nothing to explain: it took no time"
	}
	totals := map[string]int64{}
	for _, p := range x.Parts {
		totals[p.Longest.State.String()] += p.Duration
	}
	// The first of several maxima is taken, and the parts are in order of size.
	top := slices.MaxFunc(x.Parts, func(p, q Part) int {
		return cmp.Compare(totals[p.Longest.State.String()], totals[q.Longest.State.String()])
	})
	spent := totals[top.Longest.State.String()]
	if top.Longest.State.WaitsForCPU() && top.Duration < spent/2 {
		top = largestCrowd(x.Parts)
	}
	// A thread that shares its name with the subject's is told apart by its pid.
	if by := top.Longest.By; top.Longest.Cause == owner && by != x.Subject.Thread && w.Schedule.IsTask(by) {
		top.Longest.Cause = fmt.Sprintf("%s %d", owner, w.Trace.PID(by))
	}
	took := w.Clock.Duration(x.Total)
	what := x.Subject.Name
	if strings.EqualFold(what, owner) || slices.Contains(w.Trace.Names(x.Subject.Thread), what) {
		what = ""
	}
	switch {
	case x.Typical != nil:
		slowest := "the slowest instance"
		if x.Count > 1 {
			slowest = fmt.Sprintf("the slowest %s instances", units.Count(x.Count))
			took += " in all"
		}
		return fmt.Sprintf("%s took %s, against %s for a typical one: %s", slowest, took,
			w.Clock.Duration(x.Typical.Stop-x.Typical.Start), w.clause(w.ownerName(top.instance), top, spent, x.Subject.OfCPU))
	case what != "":
		return fmt.Sprintf("%s took %s: %s", what, took, w.clause(owner, top, spent, x.Subject.OfCPU))
	case w.Clock.Duration(spent) != took:
		return fmt.Sprintf("in %s, %s%s", took, w.clause(owner, top, spent, x.Subject.OfCPU), w.runnerUp(x, top))
	}
	return w.clause(owner, top, spent, x.Subject.OfCPU)
}

// largestCrowd joins the holders of a CPU that share a name, and returns the largest.
func largestCrowd(parts []Part) (largest Part) {
	crowds, sizes := map[string]Part{}, map[string]int{}
	for _, p := range parts {
		if name := p.Longest.Cause; p.Longest.State.WaitsForCPU() {
			crowd := cmp.Or(crowds[name], Part{Longest: p.Longest, instance: p.instance})
			crowd.Duration += p.Duration
			crowds[name] = crowd
			sizes[name]++
			if crowd.Duration > largest.Duration {
				largest = crowd
			}
		}
	}
	if n := sizes[largest.Longest.Cause]; n > 1 {
		largest.Longest.Cause = fmt.Sprintf("%d threads named %s", n, largest.Longest.Cause)
		largest.crowd = true
	}
	return largest
}

// runnerUp mentions the largest part in another state, if it is large.
func (w *Walker) runnerUp(x *Explanation, top Part) string {
	i := slices.IndexFunc(x.Parts, func(p Part) bool { return p.Longest.State.String() != top.Longest.State.String() })
	if i < 0 || x.Parts[i].Duration < x.Total/5 {
		return ""
	}
	p := x.Parts[i]
	return fmt.Sprintf("; for %s it was %s (%s)", w.Clock.Duration(p.Duration), p.Longest.State, p.Longest.Cause)
}

// clause words the time spent in a part's state, and the part's share of that.
func (w *Walker) clause(owner string, top Part, spent int64, ofCPU bool) string {
	p, time, share := top.Longest, w.Clock.Duration(spent), ShareText(top.Duration, spent)
	switch {
	case p.State == kernel.Running && ofCPU:
		return fmt.Sprintf("%s ran %s for %s", owner, p.Cause, w.Clock.Duration(top.Duration))
	case p.Kind.isInside():
		return fmt.Sprintf("%s ran for %s, %s of that in %s", owner, time, share, p.Cause)
	case p.State == kernel.Running:
		return fmt.Sprintf("%s ran for %s", owner, time)
	case p.Kind == TimerSlack:
		return fmt.Sprintf("%s's timer was put off for %s, within the slack that it allowed", owner, w.Clock.Duration(top.Duration))
	case p.Kind == TimerHandler:
		return fmt.Sprintf("the handler of %s's timer took %s", owner, time)
	case p.Kind == LateInterrupt, p.Kind == LateSoftirq:
		return fmt.Sprintf("%s's timer was held up for %s, while %s had %s", owner, w.Clock.Duration(top.Duration), p.Name, CPUName(p.CPU))
	case p.Kind == Throttled:
		if quota := w.Quota(p); quota != "" {
			time += ", as " + quota
		}
		return fmt.Sprintf("%s was throttled for %s; %s had %s for %s of that", owner, time, p.Cause, CPUName(p.CPU), share)
	case p.State == kernel.Idle:
		return fmt.Sprintf("%s was idle for %s", owner, time)
	case p.State == kernel.Interrupted:
		text := fmt.Sprintf("%s was interrupted for %s; %s took %s of that", owner, time, p.Cause, share)
		if routing := w.Routing(p); routing != "" {
			text += ", and " + routing
		}
		return text
	case p.State.WaitsForCPU():
		return fmt.Sprintf("%s waited %s for %s; %s for %s of that", owner, time, CPUName(p.CPU), w.holding(top), share)
	case p.State.Asleep():
		return w.sleepClause(owner, top, time, share)
	}
	return fmt.Sprintf("the recording cannot tell what %s did for %s (%s)", owner, time, p.Cause)
}

// CPUName writes a CPU's number, which may be unknown.
func CPUName(cpu int) string {
	if cpu < 0 {
		return "a CPU"
	}
	return fmt.Sprintf("CPU %d", cpu)
}

func (w *Walker) holding(part Part) string {
	p := part.Longest
	switch {
	case part.crowd:
		return p.Cause + " held it"
	case w.Trace.IsIdle(p.By):
		return "it was idle"
	case p.By == model.NoThread && p.Cause == unknownCause:
		return "the recording does not say who held it"
	case p.By == model.NoThread:
		return "the interrupt " + p.Cause + " held it"
	}
	if prio, known := w.Schedule.Priority(p.By, p.Start); known {
		return fmt.Sprintf("%s (%s) held it", p.Cause, kernel.Policy(prio))
	}
	return p.Cause + " held it"
}

func (w *Walker) sleepClause(owner string, top Part, time, share string) string {
	p := top.Longest
	text := owner + " slept " + time
	if p.State == kernel.Blocked {
		text = owner + " was blocked " + time
	}
	if share != "100%" {
		text += ", " + share + " of that"
	}
	if place := cmp.Or(w.blockedIn(p), top.Syscall); place != "" {
		text += " in " + place
		// The part's other sleeps may have been on other files.
		if p.Duration() == top.Duration {
			text += w.OnFile(p.Stretch)
		}
	}
	switch reply, isCall := w.Schedule.BinderReply(p.Stretch); {
	case isCall && p.Kind == ForThread:
		return text + " until " + reply.String()
	case p.Cause == unknownCause && p.By == model.NoThread:
		return text + " with no wakeup recorded"
	case p.Cause == notYetWoken:
		return text + " and was not woken by the end"
	case p.Kind == BeforeIssue:
		return text + " before disk " + p.Disk + " had its request"
	case p.Kind == ForTCPTimer:
		return text + " until a TCP timer fired, and " + p.Cause + " woke it"
	case p.Kind == ForQueuedPacket:
		return text + " until a packet left a network queue"
	case p.Kind == Paused:
		return text + ", paused by the kernel"
	case p.Kind == ClockSet:
		return text + ", as " + p.Cause + " set its timer's clock back"
	case p.Kind == Stopped:
		return text + ", stopped until " + p.Cause + " let it go on"
	case p.Timer != "":
		return fmt.Sprintf("%s until %s (%s) woke it", text, p.Cause, p.Timer)
	}
	return fmt.Sprintf("%s until %s woke it", text, p.Cause)
}

// interruptsInHold tells how much of the largest holder's time was not its own.
func (w *Walker) interruptsInHold(x *Explanation) []string {
	if len(x.Parts) == 0 || x.Parts[0].interrupts == 0 {
		return nil
	}
	held := x.Parts[0]
	return []string{fmt.Sprintf("interrupts took %s of %s's %s; they count as its time, as it outranks the waiter",
		w.Clock.Duration(held.interrupts), held.Longest.Cause, w.Clock.Duration(held.Duration))}
}

// idleElsewhere looks for a CPU that could have ended the longest wait for one.
func (w *Walker) idleElsewhere(x *Explanation) []string {
	var wait kernel.Stretch
	for s := range w.Schedule.OfThread(x.Subject.Thread, x.Subject.Start, x.Subject.Stop) {
		s = s.Within(x.Subject.Start, x.Subject.Stop)
		if s.State.WaitsForCPU() && s.Duration() > wait.Duration() {
			wait = s
		}
	}
	// A wait that is a small part of the whole explains nothing.
	if x.Subject.OfCPU || wait.Duration() == 0 || wait.Duration() < (x.Subject.Stop-x.Subject.Start)/20 {
		return nil
	}
	idlest, most := w.Schedule.IdlestCPU(wait.CPU, wait.Start, wait.Stop)
	if most == 0 {
		return nil
	}
	note := fmt.Sprintf("CPU %d was idle for %s of the %s wait for %s", idlest, ShareText(most, wait.Duration()), w.Clock.Duration(wait.Duration()), CPUName(wait.CPU))
	if why := w.Confinement(wait, w.ownerName(x.Subject), idlest); why != "" {
		note += "; " + why
	}
	return []string{note}
}

// Title is a thread's name with its policy at a time, unless that is the default.
func (w *Walker) Title(thread model.Thread, name string, ts int64) string {
	if priority := w.Schedule.PriorityOr(thread, ts, kernel.DefaultPriority); priority != kernel.DefaultPriority && w.Schedule.IsTask(thread) {
		return name + " (" + kernel.Policy(priority) + ")"
	}
	return name
}
