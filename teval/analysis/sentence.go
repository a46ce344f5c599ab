package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/model"
)

// shareText writes a percentage rounded down, so that 100% means all.
func shareText(part, whole int64) string {
	if part >= whole {
		return "100%"
	}
	return fmt.Sprintf("%d%%", min(99, int(100*float64(part)/float64(whole))))
}

func (a *Analyzer) ownerName(in Instance) string {
	switch {
	case in.OfCPU:
		return fmt.Sprintf("CPU %d", in.CPU)
	case in.Thread == model.NoThread:
		return "the interval"
	}
	return a.trace.Name(in.Thread, max(in.StartRow, in.StopRow, a.trace.Search(in.Stop)-1))
}

// sentence tells of the state that took most time, and of its largest cause.
func (a *Analyzer) sentence(x *Explanation) string {
	owner := a.ownerName(x.Subject)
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
	if by := top.Longest.By; top.Longest.Cause == owner && by != x.Subject.Thread && a.isTask(by) {
		top.Longest.Cause = fmt.Sprintf("%s %d", owner, a.trace.PID(by))
	}
	took := a.clock.Duration(x.Total)
	what := x.Subject.Name
	if strings.EqualFold(what, owner) || slices.Contains(a.trace.Names(x.Subject.Thread), what) {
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
			a.clock.Duration(x.Typical.Stop-x.Typical.Start), a.clause(a.ownerOfPart(x, top), top, spent, x.Subject.OfCPU))
	case what != "":
		return fmt.Sprintf("%s took %s: %s", what, took, a.clause(owner, top, spent, x.Subject.OfCPU))
	case a.clock.Duration(spent) != took:
		return fmt.Sprintf("in %s, %s%s", took, a.clause(owner, top, spent, x.Subject.OfCPU), a.runnerUp(x, top))
	}
	return a.clause(owner, top, spent, x.Subject.OfCPU)
}

// largestCrowd joins the holders of a CPU that share a name, and returns the largest.
func largestCrowd(parts []Part) (largest Part) {
	crowds, sizes := map[string]Part{}, map[string]int{}
	for _, p := range parts {
		if name := p.Longest.Cause; p.Longest.State.WaitsForCPU() {
			crowd := cmp.Or(crowds[name], Part{Longest: p.Longest})
			crowd.Duration += p.Duration
			crowds[name] = crowd
			if sizes[name]++; crowd.Duration > largest.Duration {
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
func (a *Analyzer) runnerUp(x *Explanation, top Part) string {
	i := slices.IndexFunc(x.Parts, func(p Part) bool { return p.Longest.State.String() != top.Longest.State.String() })
	if i < 0 || x.Parts[i].Duration < x.Total/5 {
		return ""
	}
	p := x.Parts[i]
	return fmt.Sprintf("; for %s it was %s (%s)", a.clock.Duration(p.Duration), p.Longest.State, p.Longest.Cause)
}

// ownerOfPart names the thread or CPU of a part's longest piece: a tail may have several.
func (a *Analyzer) ownerOfPart(x *Explanation, p Part) string {
	in := x.Subject
	in.Thread, in.CPU, in.Stop, in.StartRow, in.StopRow = p.Longest.Thread, p.Longest.CPU, p.Longest.Stop, noRow, noRow
	return a.ownerName(in)
}

// clause words the time spent in a part's state, and the part's share of that.
func (a *Analyzer) clause(owner string, top Part, spent int64, ofCPU bool) string {
	p, time, share := top.Longest, a.clock.Duration(spent), shareText(top.Duration, spent)
	switch {
	case p.State == Running && ofCPU:
		return fmt.Sprintf("%s ran %s for %s", owner, p.Cause, a.clock.Duration(top.Duration))
	case p.State == Running:
		return fmt.Sprintf("%s ran for %s", owner, time)
	case p.State == Idle:
		return fmt.Sprintf("%s was idle for %s", owner, time)
	case p.State == Interrupted:
		return fmt.Sprintf("%s was interrupted for %s; %s took %s of that", owner, time, p.Cause, share)
	case p.State.WaitsForCPU():
		return fmt.Sprintf("%s waited %s for %s; %s for %s of that", owner, time, cpuName(p.CPU), a.holding(top), share)
	case p.State.Asleep():
		return a.sleepClause(owner, top, time, share)
	}
	return fmt.Sprintf("the recording cannot tell what %s did for %s (%s)", owner, time, p.Cause)
}

func cpuName(cpu int) string {
	if cpu < 0 {
		return "a CPU"
	}
	return fmt.Sprintf("CPU %d", cpu)
}

func (a *Analyzer) holding(part Part) string {
	p := part.Longest
	switch {
	case part.crowd:
		return p.Cause + " held it"
	case a.trace.IsIdle(p.By):
		return "it was idle"
	case p.By == model.NoThread && p.Cause == unknownCause:
		return "the recording does not say who held it"
	case p.By == model.NoThread:
		return "the interrupt " + p.Cause + " held it"
	}
	if prio, known := a.schedule.Priority(p.By, p.Start); known {
		return fmt.Sprintf("%s (priority %d) held it", p.Cause, prio)
	}
	return p.Cause + " held it"
}

func (a *Analyzer) sleepClause(owner string, top Part, time, share string) string {
	p := top.Longest
	text := owner + " slept " + time
	if p.State == Blocked {
		text = owner + " was blocked " + time
	}
	if share != "100%" {
		text += ", " + share + " of that"
	}
	if top.Syscall != "" {
		text += " in " + top.Syscall
	}
	switch {
	case p.Cause == unknownCause && p.By == model.NoThread:
		return text + " with no wakeup recorded"
	case p.Cause == notYetWoken:
		return text + " and was not woken by the end"
	case p.Timer != "":
		return fmt.Sprintf("%s until %s (%s) woke it", text, p.Cause, p.Timer)
	}
	return fmt.Sprintf("%s until %s woke it", text, p.Cause)
}

// interruptsInHold tells how much of the largest holder's time was not its own.
func (a *Analyzer) interruptsInHold(x *Explanation) []string {
	if len(x.Parts) == 0 || !x.Parts[0].Longest.State.WaitsForCPU() || !a.isTask(x.Parts[0].Longest.By) {
		return nil
	}
	p := x.Parts[0].Longest
	hard, soft := a.schedule.Interrupts.Time(p.CPU, p.Start, p.Stop)
	if hard+soft == 0 {
		return nil
	}
	return []string{fmt.Sprintf("interrupts took %s of %s's %s; they count as its time, as it outranks the waiter",
		a.clock.Duration(hard+soft), p.Cause, a.clock.Duration(p.Duration()))}
}

// idleElsewhere looks for a CPU that could have ended the longest wait for one.
func (a *Analyzer) idleElsewhere(x *Explanation) []string {
	var wait Stretch
	for s := range a.schedule.OfThread(x.Subject.Thread, x.Subject.Start, x.Subject.Stop) {
		if s = s.Within(x.Subject.Start, x.Subject.Stop); s.State.WaitsForCPU() && s.Duration() > wait.Duration() {
			wait = s
		}
	}
	// A wait that is a small part of the whole explains nothing.
	if x.Subject.OfCPU || wait.Duration() == 0 || wait.Duration() < (x.Subject.Stop-x.Subject.Start)/20 {
		return nil
	}
	idlest, most := 0, int64(0)
	for cpu := range a.trace.Info().CPUs {
		var idle int64
		for s := range a.schedule.OfCPU(cpu, wait.Start, wait.Stop) {
			if s.State == Idle && cpu != wait.CPU {
				idle += s.Within(wait.Start, wait.Stop).Duration()
			}
		}
		if idle > most {
			idlest, most = cpu, idle
		}
	}
	if most == 0 {
		return nil
	}
	return []string{fmt.Sprintf("CPU %d was idle for %s of the %s wait for %s", idlest, shareText(most, wait.Duration()), a.clock.Duration(wait.Duration()), cpuName(wait.CPU))}
}
