package account

// No wakeup tells whom a thread waited for if it was never woken, or if it polled. Other evidence often does.

import (
	"cmp"
	"slices"
	"sort"

	"tracetui/model"
	"tracetui/teval/kernel"
)

// Evidence says why a thread is taken for the one that another waited for.
type Evidence uint8

// The sorts of evidence.
const (
	NoEvidence      Evidence = iota
	WasBoosted               // the sleeper lent it its priority
	Exited                   // it usually wakes the sleeper, and exited
	UsuallyWakes             // it does, and had work in hand at the end
	StoppedTogether          // it alone went to sleep for good at the same time
	MadeSameCall             // it made the call that the other polled
	RanLast                  // it alone ran during the last nap of a poll
	WasAsked                 // it usually answers, and was woken just before a wait that timed out
)

// recentSleeps is how many of a thread's sleeps show who usually wakes it.
const recentSleeps = 10

// Awaited returns the thread that a whole sleep was most likely for, where that was a nap of a poll, timed out, or was the thread's last.
func (w *Walker) Awaited(sleep kernel.Stretch) (model.Thread, Evidence) {
	calls := w.Schedule.Syscalls
	if poll, polls := calls.PollAround(calls.SleptIn(sleep)); polls {
		return withEvidence(calls.Rival(sleep.Thread, poll), MadeSameCall)
	}
	if last, polls := w.Schedule.LastOfNaps(sleep); polls {
		return withEvidence(w.onlyOtherToRun(last), RanLast)
	}
	if w.TimedOut(sleep) {
		return withEvidence(w.lastAsked(sleep), WasAsked)
	}
	if !sleep.State.Asleep() || !w.Schedule.IsFinal(sleep) {
		return model.NoThread, NoEvidence
	}
	if owner := w.Schedule.LentTo(sleep); owner != model.NoThread {
		return owner, WasBoosted
	}
	usual := w.usualWakers(sleep)
	for _, waker := range usual {
		if death, died := w.Schedule.Death(waker); died && death < sleep.Start+sleep.Duration()/2 {
			return waker, Exited
		}
	}
	if call := calls.SleptIn(sleep); call.Purpose == kernel.ForLock || call.Name == "" && sleep.State == kernel.Sleeping {
		if other := w.stoppedWith(sleep); other != model.NoThread {
			return other, StoppedTogether
		}
	}
	for _, waker := range usual {
		if w.isHeldUp(waker, sleep.Start+sleep.Duration()/2) && w.isHeldUp(waker, sleep.Stop-sleep.Duration()/8) {
			return waker, UsuallyWakes
		}
	}
	return model.NoThread, NoEvidence
}

func withEvidence(thread model.Thread, evidence Evidence) (model.Thread, Evidence) {
	if thread == model.NoThread {
		return thread, NoEvidence
	}
	return thread, evidence
}

// TimedOut reports whether a thread's own timer ended a whole sleep that was for something else.
func (w *Walker) TimedOut(sleep kernel.Stretch) bool {
	waker, woken := w.Schedule.WakerOf(sleep)
	purpose := w.Schedule.Syscalls.SleptIn(sleep).Purpose
	return woken && w.kindOfSleep(sleep, waker) == OwnTimer && (purpose == kernel.ForEvents || purpose == kernel.ForData || purpose == kernel.ForLock)
}

// lastAsked returns a thread that the sleeper woke just before a sleep, and that had lately answered it so, with no sleep of its own.
func (w *Walker) lastAsked(sleep kernel.Stretch) model.Thread {
	earlier, slept := w.Schedule.SleepBefore(sleep)
	for i := 0; slept && i < recentSleeps; i++ {
		waker := w.WakingThread(earlier)
		answered := w.Schedule.WokeLately(earlier, waker) && w.Schedule.Asleep(waker, earlier.Start, earlier.Stop) < earlier.Duration()/2
		if answered && w.Schedule.WokeLately(sleep, waker) {
			return waker
		}
		earlier, slept = w.Schedule.SleepBefore(earlier)
	}
	return model.NoThread
}

// onlyOtherToRun returns the one thread of a program that had a CPU during a sleep.
func (w *Walker) onlyOtherToRun(sleep kernel.Stretch) (only model.Thread) {
	for cpu := range w.Trace.Info().CPUs {
		for held := range w.Schedule.OfCPU(cpu, sleep.Start, sleep.Stop) {
			if held.Thread == only || !w.Schedule.IsTask(held.Thread) || kernel.RoleOf(w.NameAt(held.Thread, held.Stop)) != kernel.Program {
				continue
			}
			if only != model.NoThread {
				return model.NoThread
			}
			only = held.Thread
		}
	}
	return only
}

// WakingThread returns the thread behind the end of a whole sleep, be it through an interrupt.
func (w *Walker) WakingThread(sleep kernel.Stretch) model.Thread {
	waker, _ := w.Schedule.WakerOf(sleep)
	if waker.Thread == model.NoThread {
		origin, _ := w.Behind(Stretch{Stretch: sleep})
		waker = origin.Waker
	}
	if waker.Thread == sleep.Thread || !w.Schedule.IsTask(waker.Thread) {
		return model.NoThread
	}
	return waker.Thread
}

// usualWakers lists the threads that woke the sleeper again and again of late, the latest first.
func (w *Walker) usualWakers(sleep kernel.Stretch) (wakers []model.Thread) {
	const leastWakeups = 2
	wakeups := map[model.Thread]int{}
	for range recentSleeps {
		var slept bool
		if sleep, slept = w.Schedule.SleepBefore(sleep); !slept {
			break
		}
		waker := w.WakingThread(sleep)
		if wakeups[waker]++; waker != model.NoThread && wakeups[waker] == leastWakeups {
			wakers = append(wakers, waker)
		}
	}
	return wakers
}

// isHeldUp reports whether a thread could not take on work at a time: it had some in hand, was stopped, or waited for a lock.
func (w *Walker) isHeldUp(thread model.Thread, ts int64) bool {
	whole := w.Whole(Stretch{Stretch: kernel.Stretch{Thread: thread, Start: ts}})
	return w.Schedule.IsAtWork(thread, ts) || w.Schedule.IsStopped(whole) || w.Schedule.Syscalls.SleptIn(whole).Purpose == kernel.ForLock
}

// stoppedWith returns the one thread of the sleeper's process that went to sleep for good at about the same time.
func (w *Walker) stoppedWith(final kernel.Stretch) model.Thread {
	const near, tooMany = 5_000_000, 64
	all := w.FinalSleeps()
	first := sort.Search(len(all), func(i int) bool { return all[i].Start > final.Start-near })
	end := sort.Search(len(all), func(i int) bool { return all[i].Start >= final.Start+near })
	if end-first > tooMany {
		return model.NoThread
	}
	process, _ := w.Trace.TGID(final.Thread)
	var found []model.Thread
	for _, sleep := range all[first:end] {
		other, known := w.Trace.TGID(sleep.Thread)
		isStranger := known && process != 0 && other != process
		if sleep.Thread != final.Thread && !isStranger && w.mayHoldALock(sleep) {
			found = append(found, sleep.Thread)
		}
	}
	if len(found) != 1 {
		return model.NoThread
	}
	return found[0]
}

// mayHoldALock passes over the kernel's threads, and those that had only just been woken by another, as a reader of its output is.
func (w *Walker) mayHoldALock(final kernel.Stretch) bool {
	if kernel.RoleOf(w.NameAt(final.Thread, final.Start)) != kernel.Program {
		return false
	}
	if call := w.Schedule.Syscalls.SleptIn(final); call.Purpose == kernel.ForLock {
		return true
	}
	before, slept := w.Schedule.SleepBefore(final)
	return !slept || w.WakingThread(before) == model.NoThread
}

func (w *Walker) listFinalSleeps() (all []kernel.Stretch) {
	for thread := range model.Thread(w.Trace.Threads()) {
		if sleep, found := w.Schedule.FinalSleep(thread); found {
			all = append(all, sleep)
		}
	}
	slices.SortStableFunc(all, func(x, y kernel.Stretch) int { return cmp.Compare(x.Start, y.Start) })
	return all
}
