package findings

import (
	"fmt"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
	"tracetui/teval/tables"
)

// sleepText is doing, for a sleep that no thread on the path ended.
func (s *search) sleepText(v *verdict, share string) (text, advice string) {
	cause := v.cause.longest
	sleep := s.Whole(cause)
	place := s.place(sleep)
	if len(v.chain) == 0 && v.from.Nature == tables.Sleep {
		// The sentence has said that already.
		place = ""
	}
	if cause.Disk != "" && v.culprit.Thread != model.NoThread && v.kind == SlowIO {
		return fmt.Sprintf("waited%s for disk %s%s, which was busy with the requests of %s", place, cause.Disk, share, v.culprit.Name), ""
	}
	switch cause.Kind {
	case account.OwnTimer:
		return s.ownTimerText(v, place, share)
	case account.Paused:
		if v.kind == Memory {
			return "was paused by the kernel" + share + " as it touched memory", "A cgroup's memory.high, or a shortage of free pages, causes that."
		}
		return "was paused by the kernel" + place + share, "It probably dirtied pages faster than the disk could write them."
	case account.Polling:
		return s.pollingText(v, sleep)
	case account.BeforeIssue:
		return fmt.Sprintf("waited%s%s before disk %s had its request", place, share, cause.Disk), heldBackAdvice
	case account.ForDisk:
		if v.kind == Memory {
			return fmt.Sprintf("waited for pages from disk %s%s", cause.Disk, share), "They were swapped out, or not in the page cache."
		}
		return fmt.Sprintf("waited%s for disk %s%s", place, cause.Disk, share), ""
	case account.ForTCPTimer:
		if kernel.IsRetransmission(max(sleep.Duration(), v.sleep.Duration())) {
			return "waited" + place + share + " until TCP retransmitted a packet", "A full accept queue, or a lossy network, drops packets."
		}
		return "waited" + place + share + " until a TCP timer fired, most likely for a delayed ACK", "Nagle's algorithm waits for that after two small writes; TCP_NODELAY turns it off."
	case account.ForQueuedPacket:
		text = "waited" + place + share + " for a packet that a network queue held back"
		if v.culprit.Name != "" {
			text += ", behind those of " + v.culprit.Name
		}
		return text, "tc qdisc shows the limit on its rate, or its delay."
	case account.Stopped:
		if v.culprit.Name == "" {
			return "was stopped by a signal or the freezer" + share, ""
		}
		return "stood still" + share + " until " + v.culprit.Name + " let it go on", ""
	}
	switch {
	case cause.Kind != account.ForInterrupt:
		return "slept" + place + share, ""
	case !kernel.IsUnnamedInterrupt(cause.Cause):
		return "waited" + place + " for the interrupt " + cause.Cause + share, ""
	}
	return "slept" + place + share + " until an interrupt woke it", "Record irq, timer and block events to see which."
}

func (s *search) ownTimerText(v *verdict, place, share string) (text, advice string) {
	switch {
	case s.TimedOut(s.Whole(v.cause.longest)):
		if v.evidence == account.WasAsked {
			advice = "It had just asked " + v.culprit.Name + ", which usually answers."
		}
		return "waited" + place + share + " until that timed out", advice
	case !s.pollsByNaps(v):
		return "slept on a timer" + share, ""
	case v.culprit.Name != "":
		advice = "It was probably for " + v.culprit.Name + ", which alone ran during the last."
	}
	return fmt.Sprintf("took %s with no work between them, as in polling for something", units.Plural(v.activity.pieces, "nap")), advice
}

func (s *search) pollingText(v *verdict, nap kernel.Stretch) (text, advice string) {
	calls := s.Schedule.Syscalls
	poll, _ := calls.PollAround(calls.SleptIn(nap))
	text = fmt.Sprintf("tried %s %s, which failed with %s, and slept in between", poll.Call, account.TimesText(poll.Tries), poll.Error)
	if v.culprit.Name != "" {
		advice = fmt.Sprintf("%s made the same call meanwhile, and probably held the lock.", v.culprit.Name)
	}
	return text, advice
}

func (s *search) hangText(v *verdict) (text, advice string) {
	switch {
	case v.from.Nature == tables.Transfer:
		return "the device never completed it", ""
	case v.kind == Stopped:
		return "nothing let it go on before the trace ended", ""
	}
	text = "nothing woke it before the trace ended"
	if v.sleep.Stop < s.Trace.Info().End {
		text = "nothing woke it until it was killed"
	}
	if v.from.Nature == tables.Work {
		text = "it never finished. It slept" + s.place(v.sleep) + ", and " + text
	}
	other, isLock, cycle := v.culprit.Name, s.needOf(v.sleep) == locked, s.cycleText(v)
	switch {
	case v.evidence == account.Exited:
		return text, other + ", which usually answers it, had exited."
	case v.evidence == account.UsuallyWakes:
		return text, other + ", which usually answers it, was busy or stuck."
	case cycle != "":
		return text, cycle
	case v.evidence == account.WasBoosted:
		return other + " held the lock, and " + text, ""
	case v.evidence != account.NoEvidence && isLock:
		return text, "The likely holder is " + other + ", which stopped for good at the same time."
	case v.evidence != account.NoEvidence:
		return text, other + " stopped for good at the same time, and may hold what it waits for. System calls would tell."
	case v.sleep.State == kernel.Blocked && !s.Trace.HasStacks():
		return text, "Record sched_switch with stacks to see what it waits for."
	}
	return text, ""
}

// cycleText names the threads that each wait on a lock for the next, if that leads back to the victim.
func (s *search) cycleText(v *verdict) string {
	text := ""
	for sleep, steps := v.sleep, 0; steps < looks && s.needOf(sleep) == locked; steps++ {
		holder, evidence := s.Awaited(sleep)
		if evidence == account.NoEvidence || evidence == account.UsuallyWakes {
			break
		}
		text += " waits for " + s.lastName(holder)
		if holder == v.thread {
			return "It is a deadlock: " + s.lastName(v.thread) + text + "."
		}
		text += ", which"
		var sleeps bool
		if sleep, sleeps = s.Schedule.FinalSleep(holder); !sleeps {
			break
		}
	}
	return ""
}
