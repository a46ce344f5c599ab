package findings

// These word the cause of a verdict. Each returns what follows the colon, and what would mend or settle it.

import (
	"cmp"
	"fmt"
	"slices"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
	"tracetui/teval/tables"
)

const (
	standstillAdvice = "Firmware or a hypervisor may have stopped the CPU."
	heldBackAdvice   = "A cgroup's io.max, or throttled writeback, holds requests back so."
)

func (s *search) causeText(v *verdict) (text, advice string) {
	switch {
	case v.kind == Hung || v.kind == Stopped && v.cause == nil:
		return s.hangText(v)
	case v.from.Nature == tables.Transfer:
		return "the device had it all that time", ""
	case v.cause == nil && v.from.apart(v.in):
		return "it is an asynchronous span, so no one thread's time explains it", ""
	case v.cause == nil:
		return "no one cause was found for that", "Its explanation lists where the time went."
	case v.from.Nature == tables.MemoryStall:
		return stallText(v.from.alike[0].Cell(v.in).Text), ""
	case v.kind == Saturated:
		text, advice = s.saturationText(v)
		return text, joined(s.demotionText(v), advice)
	case v.kind == Blocked && v.awaitedBirth():
		return fmt.Sprintf("it waited for %s, which did not start until %s had passed", v.culprit.Name, s.Clock.Duration(v.chain[1].Sleep.Duration())), ""
	case s.awaitedDelayedWork(v):
		if v.kind == SlowIO {
			advice = heldBackAdvice
		}
		return s.waitedText(v) + " for work that the kernel had put off", advice
	case v.kind == Inversion:
		return s.inversionText(v)
	}
	doing, advice := s.doing(v)
	obstacle, _ := s.obstacleText(v)
	switch {
	case v.activity.kind == account.Unrecorded:
		text = doing
	case len(v.chain) > 0:
		text = s.chainText(v) + ", which " + doing
	case v.from.Nature == tables.Delay && obstacle != "":
		if text = obstacle; v.kind == Delayed {
			text += s.shareText(v, v.cause.time)
		}
	default:
		text = "it " + doing
	}
	if idlest := s.idlestCPU(v); idlest >= 0 {
		text += fmt.Sprintf(", while CPU %d was idle", idlest)
		advice = "Its affinity or its cpuset may keep it from moving."
		if why := s.Confinement(v.cause.longest.Stretch, s.waiterName(v), idlest); why != "" {
			advice = asSentence(why)
		}
	}
	if v.kind == Delayed {
		advice = joined(s.demotionText(v), advice)
	}
	if v.from.Marked && v.culprit.Name != "" && v.kind == Slow {
		_, took := s.Calls.SlowCallee(v.Thread, v.Start, v.Stop, v.loss/2)
		inside := fmt.Sprintf("%s took %s of it", v.culprit.Name, s.Clock.Duration(took))
		if v.activity.kind == account.Unrecorded {
			return inside, ""
		}
		text = inside + ", and " + text
	}
	return text, advice
}

func (s *search) demotionText(v *verdict) string {
	if setter := s.demoter(v); setter != model.NoThread {
		return s.party(setter, v.Start).Name + " had taken its real-time priority away."
	}
	if v.isDemoted() {
		return "At other times it has a real-time priority, so something changed its policy."
	}
	return ""
}

// shareText says how much of a verdict's time something took, unless that is nearly all.
func (s *search) shareText(v *verdict, time int64) string {
	if time >= v.duration()/10*9 {
		return ""
	}
	return " for " + account.ShareText(time, v.duration()) + " of that"
}

// waitedText says where the victim slept, if that tells something which the sentence has not said.
func (s *search) waitedText(v *verdict) string {
	if v.from.Nature != tables.Sleep && s.needOf(v.sleep) >= heldUp {
		return "it waited" + s.place(v.sleep)
	}
	return "it waited"
}

// chainText says whom the victim waited for.
func (s *search) chainText(v *verdict) string {
	const longest = 3
	last := v.chain[len(v.chain)-1]
	title := s.title(s.spenderOf(v.cause.longest), v.cause.longest.Start)
	if s.Schedule.LentTo(v.sleep) == last.For {
		title = s.spenderOf(v.cause.longest).Name + " (boosted to its priority)"
	}
	text := s.waitedText(v)
	var names []string
	for _, wait := range v.chain[:len(v.chain)-1] {
		name := s.party(wait.For, wait.Sleep.Stop).Name
		if len(names) == longest {
			names = append(names, "others")
			break
		}
		if name != s.NameAt(last.For, last.Sleep.Stop) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		text += ", through " + units.List(names) + ","
	}
	return text + " for " + title
}

// doing says what the thread that met the cause did, to follow "it" or "which".
func (s *search) doing(v *verdict) (text, advice string) {
	cause, share := v.cause.longest, s.shareText(v, v.activity.time)
	switch cause.Kind {
	case account.OwnWork:
		if v.isUnexplained || v.mayBeStandstill {
			advice = standstillAdvice
		} else if f := v.feeder; f.thread != model.NoThread {
			advice = fmt.Sprintf("%s, which gives it work, ran %s meanwhile, so work probably piled up.", s.party(f.thread, v.Stop).Name, account.TimesText(f.wakeups))
		}
		return s.runningText(v, share), advice
	case account.BehindThread:
		return "waited for " + account.CPUName(cause.CPU) + " behind " + s.holderText(v) + share, ""
	case account.IdleCPU:
		text, advice = s.obstacleText(v)
		return "waited to run" + share + ", as " + text, advice
	case account.Throttled:
		return s.throttlingText(cause, share)
	case account.ByInterrupt, account.TimerHandler:
		return s.interruptsText(v)
	case account.LateInterrupt, account.LateSoftirq:
		text, advice = s.obstacleText(v)
		return "waited for its timer" + share + ", as " + text, advice
	case account.InStall:
		return "was in " + cause.Cause + share + ", as " + stallText(cause.Cause), ""
	case account.InFaults:
		faults := len(s.Delays.Memory.FaultsIn(cause.Thread, v.activity.first, v.activity.last+1))
		if v.isRealTime() {
			advice = "Memory that is locked and touched beforehand does not fault."
		}
		return "took " + units.Plural(faults, "page fault") + share, advice
	case account.TimerSlack:
		return "had a timer slack that let the kernel put its wakeup off for so long", "prctl, or a write to /proc/PID/timerslack_ns, sets that."
	case account.ClockSet:
		return "slept until a time of day, and " + v.culprit.Name + " set the clock back meanwhile", "CLOCK_MONOTONIC is never set."
	case account.Spinning:
		return s.spinningText(v, share)
	case account.Unrecorded:
		if !s.HasSchedule() {
			advice = "Scheduler events would tell whether it ran or waited."
		}
		return "nothing inside it accounts for that", advice
	}
	return s.sleepText(v, share)
}

// obstacleText says what a CPU did in place of running a thread or its timer. It is empty for any other cause.
func (s *search) obstacleText(v *verdict) (text, advice string) {
	switch cause := v.cause.longest; cause.Kind {
	case account.BehindThread:
		return s.holderText(v) + " held " + account.CPUName(cause.CPU), ""
	case account.IdleCPU:
		return s.idleText(cause)
	case account.LateInterrupt, account.LateSoftirq:
		return s.lateTimerText(v)
	}
	return "", ""
}

// runningText names the system call or the function in which a thread mostly ran.
func (s *search) runningText(v *verdict, share string) string {
	a, thread := v.activity, v.cause.longest.Thread
	text := "ran" + share
	if len(v.chain) > 0 && share == "" {
		text = "ran meanwhile"
	}
	switch call, took := s.Schedule.Syscalls.Busiest(thread, a.first, a.last); {
	case v.from.Nature == tables.LockWait && len(v.chain) == 0:
		return "spun until the lock was free"
	case took > a.time/2 && (v.from.Nature != tables.Call || len(v.chain) > 0):
		text += ", mostly in " + call
	case len(v.chain) > 0:
		if callee, _ := s.Calls.SlowCallee(thread, a.first, a.last, a.time/2); callee != "" {
			text += ", mostly in " + callee
		}
	}
	if function, samples, all := s.HottestFunction(thread, a.first, a.last); function != "" {
		text += fmt.Sprintf("; its hottest function was %s, with %s of %s", function, units.Count(samples), units.Plural(all, "sample"))
	}
	return text
}

func (s *search) holderText(v *verdict) string {
	cause := v.cause.longest
	text := s.title(s.threadOf(cause), cause.Start)
	switch {
	case v.cause.isCrowd:
		return "several threads named " + cause.Cause
	case cause.By != cause.Thread && cause.Cause == s.NameAt(cause.Thread, cause.Stop):
		text = "another " + text
	}
	return text
}

func (s *search) inversionText(v *verdict) (text, advice string) {
	cause := v.cause.longest
	holder := s.party(cause.Thread, cause.Stop)
	text = fmt.Sprintf("%s, and %s kept %s off %s", s.chainText(v), s.holderText(v), holder.Name, account.CPUName(cause.CPU))
	if v.isRealTime() && s.priority(cause.By, cause.Start) > v.priority && s.needOf(v.sleep) == locked {
		advice = "A lock that inherits priority would prevent it."
	}
	return text, advice
}

func (s *search) saturationText(v *verdict) (text, advice string) {
	a := v.activity
	busy := "every CPU in the trace was busy"
	if cpus, _ := s.busyCPUs(v.Start, v.Stop); cpus > 1 {
		busy = fmt.Sprintf("all %d CPUs were busy", cpus)
	}
	switch {
	case a.kind == account.BehindThread && len(v.chain) == 0:
		return fmt.Sprintf("the machine was saturated; %s, and %s had most of %s", busy, s.holderText(v), account.CPUName(a.longest.CPU)), ""
	case s.areAllBusy(v.Start, v.Stop):
		return s.chainText(v) + ", which had more work than the machine could do: " + busy, ""
	}
	return s.chainText(v) + ", which was saturated with other requests", ""
}

func (s *search) idleText(cause account.Stretch) (text, advice string) {
	text = account.CPUName(cause.CPU) + " was slow to leave idle"
	switch state, known := s.Schedule.IdleState(cause.CPU, cause.Start); {
	case !known:
		return text, "A deep idle state, firmware or a hypervisor can cause that; record power:cpu_idle to tell."
	case state >= kernel.FirstDeepIdleState:
		return fmt.Sprintf("%s state %d", text, state), ""
	}
	return text, standstillAdvice
}

func (s *search) throttlingText(cause account.Stretch, share string) (text, advice string) {
	limit := map[kernel.Limit]string{
		kernel.CgroupQuota:     cmp.Or(s.Quota(cause), "its cgroup had used up cpu.max"),
		kernel.RealTimeShare:   "real-time threads had used up sched_rt_runtime_us",
		kernel.FairServer:      "the fair server gave normal threads their turn",
		kernel.DeadlineRuntime: "its deadline runtime was used up",
	}[cause.Limit]
	if cause.Confirmed {
		return "was throttled" + share + ", as " + limit, ""
	}
	if s.Delays.Timers.TimedEntries() == nil {
		advice = "Record timer:hrtimer_expire_entry to be sure."
	}
	return "was throttled" + share + ", probably as " + limit, advice
}

func (s *search) interruptsText(v *verdict) (text, advice string) {
	cause := v.cause.longest
	text = fmt.Sprintf("lost %s to %s", s.Clock.Duration(v.cause.time), units.Plural(v.cause.pieces, cause.Cause+" interrupt"))
	if cause.Kind == account.TimerHandler {
		text = "lost " + s.Clock.Duration(v.cause.time) + " in the interrupt that ran its timer"
	}
	if v.isUnexplained {
		return text, standstillAdvice
	}
	if busiest := s.Delays.Timers.Busiest(cause.CPU, v.cause.first, v.cause.last); busiest.IsNamed() && !busiest.IsTick() {
		text += ", running " + busiest.Function
	} else if origin, found := s.Behind(cause); found && kernel.IsCrossCall(cause.Cause) {
		text += "; " + origin.String()
	} else if routing := s.Routing(cause); routing != "" {
		return text, asSentence(routing)
	}
	return text, ""
}

func (s *search) lateTimerText(v *verdict) (text, advice string) {
	cause := v.cause.longest
	cpu := account.CPUName(cause.CPU)
	if v.isUnexplained {
		advice = standstillAdvice
	}
	switch {
	case cause.By == model.NoThread:
		return "the interrupt " + cause.Name + " held " + cpu, advice
	case s.Trace.IsIdle(cause.By):
		return s.idleText(cause)
	}
	text = s.title(v.culprit, cause.Start) + " held " + cpu
	switch call := s.Schedule.Syscalls.Latest(cause.By, s.Trace.Search(cause.Stop)); {
	case cause.Kind == account.LateSoftirq:
		return text + ", so the timers' softirq could not run", ""
	case v.isUnexplained:
		return text + " then, but is unlikely to be the cause", advice
	case call != "":
		text += " in " + call
	}
	return text + ", probably with interrupts off", "Record preemptirq:irq_disable to be sure."
}

func stallText(kind string) string {
	if kind == kernel.Compaction {
		return "it had to move pages to get a large enough block"
	}
	return "it had to free memory before it could have any"
}

func (s *search) spinningText(v *verdict, share string) (text, advice string) {
	if v.culprit.Name == "" {
		return "spun" + share + ", probably waiting for another thread", ""
	}
	cause := v.cause.longest
	return fmt.Sprintf("spun%s, and so kept %s off %s, which it probably waited for", share, s.title(v.culprit, cause.Start), account.CPUName(cause.CPU)),
		"A lock that sleeps would let that thread finish."
}
