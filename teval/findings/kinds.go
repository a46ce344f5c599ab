package findings

import (
	"slices"

	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
	"tracetui/teval/tables"
)

// Kind says what befell a victim.
type Kind string

// The kinds.
const (
	Delayed     Kind = "delayed"
	Saturated   Kind = "saturated"
	Inversion   Kind = "inversion"
	Blocked     Kind = "blocked"
	Hung        Kind = "hung"
	Stopped     Kind = "stopped"
	LateTimer   Kind = "late-timer"
	Throttled   Kind = "throttled"
	Interrupted Kind = "interrupted"
	Memory      Kind = "memory"
	SlowIO      Kind = "slow-io"
	Network     Kind = "network"
	Overrun     Kind = "overrun"
	Slow        Kind = "slow"
)

// kinds has the causes that are of one kind, whoever met them. Any other is the doing of the thread that spent the time.
var kinds = map[account.Kind]Kind{
	account.BehindThread:    Delayed,
	account.IdleCPU:         Delayed,
	account.Throttled:       Throttled,
	account.ByInterrupt:     Interrupted,
	account.TimerHandler:    Interrupted,
	account.LateInterrupt:   LateTimer,
	account.TimerSlack:      LateTimer,
	account.ClockSet:        LateTimer,
	account.LateSoftirq:     LateTimer,
	account.InStall:         Memory,
	account.InFaults:        Memory,
	account.BeforeIssue:     SlowIO,
	account.Paused:          SlowIO,
	account.ForDisk:         SlowIO,
	account.ForTCPTimer:     Network,
	account.ForQueuedPacket: Network,
	account.Stopped:         Stopped,
	account.Spinning:        Blocked,
	account.Polling:         Blocked,
}

// name gives a verdict its kind and its culprit. It returns nil for a loss that has no known cause, and is too small to tell of.
func (s *search) name(v *verdict) *verdict {
	cause := v.cause.longest
	v.kind = kinds[cause.Kind]
	switch {
	case v.from.Nature == tables.MemoryStall:
		v.kind = Memory
	case s.isSaturated(v):
		v.kind = Saturated
		if setter := s.demoter(v); setter != model.NoThread {
			v.culprit = s.party(setter, v.Start)
		}
	case v.kind == "":
		s.nameSpender(v)
	default:
		s.nameCause(v)
	}
	if v.kind == Delayed && s.isInversion(v) {
		v.kind = Inversion
	}
	if v.Overdue && cause.Kind == account.LateInterrupt && (v.isUnexplained || v.culprit.Name == "" || !v.beat.IsSteady || v.cause.time < v.activity.time/2) {
		// No timer was recorded, so there may have been none that was due.
		return nil
	}
	if v.from.Marked && !v.from.Seen && v.kind == Slow && v.culprit.Name == v.from.namesOf(v.in)[0] && v.activity.kind == account.Unrecorded {
		// It is a loop that runs others of its name, which are judged by themselves.
		return nil
	}
	// Every virtual machine stands still for a moment now and then.
	if v.isUnexplained && !v.from.Probes && !v.isStated && (v.loss < patience*leastLoss || !v.isRealTime() && !v.from.Marked && v.loss < patience*v.bears) {
		return nil
	}
	return v
}

// nameCause finds the culprit where the cause is not the spender's own doing.
func (s *search) nameCause(v *verdict) {
	cause := v.cause.longest
	switch cause.Kind {
	case account.BehindThread, account.Stopped, account.Spinning, account.ClockSet:
		v.culprit = s.threadOf(cause)
	case account.IdleCPU:
		v.isUnexplained = !s.isDeeplyIdle(cause)
	case account.ByInterrupt, account.TimerHandler:
		v.culprit, v.isUnexplained = Party{Name: cause.Cause}, s.isStandstill(v.cause, cause.Cause)
	case account.LateInterrupt, account.LateSoftirq:
		s.nameTimersHolder(v)
	case account.ForDisk, account.BeforeIssue, account.Paused:
		s.nameDiskWait(v)
	case account.ForQueuedPacket:
		// A queue that was backed up already is so by the doing of whoever first found it full.
		cause.Stretch = s.Schedule.Stretch(cause.Thread, s.Schedule.StretchIndex(cause.Thread, v.activity.last-1))
		if origin, found := s.Behind(cause); found && s.Trace.Event(origin.Row).Time() < v.Start {
			v.culprit = Party{origin.Name, origin.Thread}
		}
	case account.Polling:
		s.nameAwaited(v, s.Whole(cause))
	}
}

// nameDiskWait blames another thread that kept the disk busy, or else the disk if that had the request.
func (s *search) nameDiskWait(v *verdict) {
	cause, a := v.cause.longest, v.activity
	user, busy := s.DiskUser(cause.Disk, a.first, a.last)
	switch {
	case user != model.NoThread && user != v.thread && !slices.Contains(v.parties(), user) && isMost(busy, a.time):
		v.culprit = s.party(user, a.last)
	case cause.Kind != account.BeforeIssue && s.Schedule.Syscalls.IsInFault(s.Whole(cause)):
		v.kind = Memory
	case cause.Kind == account.ForDisk:
		v.culprit = Party{Name: cause.Disk}
	}
}

func (s *search) threadOf(cause account.Stretch) Party {
	switch {
	case !s.Schedule.IsTask(cause.By):
		return Party{}
	case cause.Kind == account.BehindThread:
		return Party{cause.Cause, cause.By}
	}
	return s.party(cause.By, cause.Stop)
}

func (s *search) nameAwaited(v *verdict, sleep kernel.Stretch) {
	if thread, evidence := s.Awaited(sleep); evidence != account.NoEvidence {
		v.culprit, v.evidence = s.party(thread, sleep.Stop), evidence
	}
}

// nameSpender blames the thread that ran, or slept, while the victim's time passed.
func (s *search) nameSpender(v *verdict) {
	cause := v.cause.longest
	if cause.Kind == account.OwnWork {
		// A call that only sleeps has nothing to run for so long.
		call, took := s.Schedule.Syscalls.Busiest(cause.Thread, v.activity.first, v.activity.last)
		v.isUnexplained = kernel.PurposeOf(call) == kernel.ForTime && took > v.activity.time/2
	}
	switch {
	case v.awaitedBirth():
		v.kind, v.culprit = Blocked, s.party(v.chain[0].For, v.chain[0].Sleep.Stop)
	case s.awaitedDelayedWork(v):
		v.kind = Blocked
		if s.Schedule.Syscalls.SleptIn(v.sleep).IsSync() || kernel.IsDiskThrottle(cause.Timer) {
			v.kind = SlowIO
		}
	case len(v.chain) > 0:
		v.kind, v.culprit = Blocked, s.spenderOf(cause)
		if asked, evidence := s.Awaited(s.Whole(cause)); evidence == account.WasAsked && !slices.Contains(v.parties(), asked) {
			v.culprit, v.evidence = s.party(asked, cause.Stop), evidence
		}
	case s.pollsByNaps(v), !v.from.Marked && s.TimedOut(s.Whole(cause)):
		v.kind = Blocked
		s.nameAwaited(v, s.Whole(cause))
	case v.from.Marked:
		callee, _ := s.Calls.SlowCallee(v.Thread, v.Start, v.Stop, v.loss/2)
		v.kind, v.culprit = Slow, Party{Name: callee}
	case v.from.Nature == tables.LockWait, cause.State.Asleep() && cause.Kind != account.OwnTimer:
		v.kind = Blocked
	case v.from.Nature == tables.Work && cause.Kind != account.Unrecorded:
		v.kind, v.culprit = Overrun, s.party(v.Thread, v.Stop)
	default:
		v.kind = Slow
	}
}

// spenderOf names a thread that ran as it was called when it left its CPU, since only then does the trace tell of a new name.
func (s *search) spenderOf(cause account.Stretch) Party {
	if cause.Kind == account.OwnWork {
		return Party{cause.Cause, cause.Thread}
	}
	return s.party(cause.Thread, cause.Stop)
}

// pollsByNaps reports whether the victim's own time went to a row of naps with no work between them.
func (s *search) pollsByNaps(v *verdict) bool {
	if v.cause.longest.Kind != account.OwnTimer || len(v.chain) > 0 {
		return false
	}
	_, polls := s.Schedule.LastOfNaps(s.Whole(v.cause.longest))
	return polls
}

// awaitedBirth reports whether the thread that let the victim go on did not exist at first. What its parent did is then beside the point.
func (v *verdict) awaitedBirth() bool {
	return len(v.chain) > 1 && v.chain[1].Sleep.State == kernel.Unknown && v.sleep.State == kernel.Blocked
}

// awaitedDelayedWork reports whether the chain ends in one of the kernel's workers that was idle until a timer gave it the work.
func (s *search) awaitedDelayedWork(v *verdict) bool {
	cause := v.cause.longest
	return len(v.chain) > 0 && v.activity.isRest && cause.State == kernel.Sleeping && kernel.IsPoolWorker(s.lastName(cause.Thread))
}

// nameTimersHolder blames whoever had the CPU while a timer was due. Only the kernel can keep the interrupt off.
func (s *search) nameTimersHolder(v *verdict) {
	cause := v.cause.longest
	switch {
	case cause.By == model.NoThread:
		v.culprit, v.isUnexplained = Party{Name: cause.Name}, s.isStandstill(v.cause, cause.Name)
	case s.Trace.IsIdle(cause.By):
		v.isUnexplained = !s.isDeeplyIdle(cause)
	default:
		v.culprit = s.party(cause.By, cause.Stop)
		v.isUnexplained = cause.Kind == account.LateInterrupt && s.Schedule.Syscalls.InUserSpace(cause.By, cause.Start, s.Trace.Search(cause.Stop))
	}
}

func (v *verdict) isDemoted() bool {
	return v.mayBeRealTime && !v.isRealTime() && v.role == kernel.Program
}

// demoter returns the other thread that last set the policy of a victim which has lost its real-time priority.
func (s *search) demoter(v *verdict) model.Thread {
	if !v.isDemoted() {
		return model.NoThread
	}
	return s.Schedule.Syscalls.PolicySetter(v.thread, v.Stop)
}

// isInversion reports whether the thread that was kept off the CPU is less urgent than the victim that waited for it.
func (s *search) isInversion(v *verdict) bool {
	cause := v.cause.longest
	return len(v.chain) > 0 && cause.Kind == account.BehindThread && cause.By != v.thread &&
		s.Schedule.PriorityOr(cause.Thread, cause.Start, kernel.DefaultPriority) > v.priority
}

// isSaturated reports whether the victim's time went to other work like its own, of which there was too much.
func (s *search) isSaturated(v *verdict) bool {
	a := v.activity
	if a.kind != account.BehindThread {
		return a.kind == account.OwnWork && len(v.chain) > 0 && s.isQueued(v.candidate)
	}
	isCrowd := v.cause.isCrowd || v.cause.time < a.time/2
	areEqual := s.priority(v.cause.longest.By, a.first) == s.priority(a.longest.Thread, a.first)
	return isCrowd && areEqual && v.cause.longest.Duration() < a.time/2 && s.areAllBusy(a.first, a.last)
}
