package findings

import (
	"strings"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/scan"
)

const (
	// leastHang is how long a thread with no beat must be in D, or wait for a lock, before the end of the trace tells of a hang.
	leastHang = 200 * millisecond
	// A periodic thread has stopped once it has missed this many cycles, and this much time.
	leastMissedCycles = 10
	leastStop         = 20 * millisecond
	// leastKernelHang is for the kernel's workers, which wait for slow devices in the ordinary way.
	leastKernelHang = 2 * second
	// exitTime is how soon a thread that is killed is gone.
	exitTime = 10 * millisecond
)

// isLast reports whether a thread never went back to work after a sleep.
func (w *watch) isLast(at stay) bool {
	const spansToExit = 16
	if int(at.span) < w.history.Len()-spansToExit {
		return false
	}
	return int(at.span) == w.history.Len()-1 || w.wasKilled(w.Schedule.Stretch(w.thread, int(at.span)))
}

// wasKilled reports whether a thread was woken only to exit.
func (s *search) wasKilled(sleep kernel.Stretch) bool {
	if !s.exitsSoon(sleep.Thread, sleep.Stop) {
		return false
	}
	if signalled, known := s.calls.signalled(sleep); known {
		return signalled
	}
	// With no system calls to go by, it was killed if its waker ended too, as a process's threads do together.
	waker, _ := s.Schedule.WakerOf(sleep)
	return s.Schedule.IsTask(waker.Thread) && s.exitsSoon(waker.Thread, sleep.Stop)
}

func (s *search) exitsSoon(thread model.Thread, ts int64) bool {
	spans := s.Schedule.StretchCount(thread)
	if spans == 0 {
		return false
	}
	last := s.Schedule.Stretch(thread, spans-1)
	return last.State == kernel.Dead && last.Start-ts < exitTime
}

func (w *watch) mayBeHang(at stay) bool { return at.duration() >= leastHang || w.missesItsBeat(at) }

func (w *watch) missesItsBeat(at stay) bool {
	return w.period > 0 && at.duration() >= max(leastMissedCycles*w.period, leastStop)
}

// noteHang tells a thread's last sleep from a rest.
func (w *watch) noteHang(at stay) bool {
	stopped := w.missesItsBeat(at)
	unlikeOthers := at.duration() >= 3*w.longestSleep
	var hung bool
	switch {
	case w.role != application:
		isWorker := strings.HasPrefix(w.name, "kworker/") || strings.HasPrefix(w.name, "jbd2/")
		hung = isWorker && at.state == kernel.Blocked && at.duration() >= leastKernelHang
	case at.state == kernel.Blocked:
		hung = at.stop == w.end && at.duration() >= w.blocks.limit() && !w.restsInD(at)
	case stopped || w.calls.tellsLocks:
		call := w.calls.sleptIn(w.Schedule.Stretch(w.thread, int(at.span)))
		hung = call.isLock && (stopped || w.calls.usesGlibc()) || stopped && unlikeOthers && w.isMidCycle(call)
	}
	if hung {
		w.note(symptom{form: stuck, start: at.start, stop: at.stop, loss: at.duration()})
	}
	return hung
}

// restsInD tells a driver's thread that waits for work in D, as some do. It makes no system calls, and never sleeps in S.
func (w *watch) restsInD(at stay) bool {
	if w.calls.sleptIn(w.Schedule.Stretch(w.thread, int(at.span))).name != "" {
		return false
	}
	return w.blocks.count > 1 && w.blocks.count >= w.runs.count
}

// judgeHung takes every symptom that has no end.
func judgeHung(q *inquiry) *verdict {
	switch q.form {
	case requestOpen:
		return &verdict{kind: Hung, culprit: Party{Name: q.subject}, cause: "the device never completed it"}
	case stuck, spanOpen:
	default:
		return nil
	}
	sleep := q.longestSleep(q.victim.thread, q.symptom)
	call := q.calls.sleptIn(sleep)
	v := &verdict{kind: Hung, cause: "nothing woke it before the trace ended"}
	if sleep.Stop < q.end {
		v.cause = "nothing woke it until it was killed"
	}
	if q.form == spanOpen {
		v.cause = "it slept" + place(sleep, call) + ", and " + v.cause
	}
	switch {
	case call.isLock:
		q.suspectHolder(v, sleep)
	case sleep.State == kernel.Blocked && !q.Trace.HasStacks():
		v.advice = "Record sched_switch with stacks to see what it waits for."
	case sleep.State == kernel.Blocked:
	case q.form == stuck:
		v.advice = "It may only have run out of work."
	}
	return v
}

// suspectHolder names the owner of a lock if the kernel lent it the victim's priority. Otherwise it
// looks for the one thread that ran at about the same time, and has slept ever since too.
func (q *inquiry) suspectHolder(v *verdict, sleep kernel.Stretch) {
	if owner := q.boostedBy(sleep); owner != model.NoThread {
		v.culprit = q.party(owner, sleep.Start)
		v.cause = v.culprit.Name + " held the lock, and " + v.cause
		return
	}
	near := max(2*q.victim.period, 5*millisecond)
	process, _ := q.Trace.TGID(sleep.Thread)
	var suspects []model.Thread
	for thread := range model.Thread(q.Trace.Threads()) {
		q.steps++
		other, known := q.Trace.TGID(thread)
		if thread == sleep.Thread || known && process != 0 && other != process || q.Schedule.StretchCount(thread) == 0 {
			continue
		}
		span := q.Schedule.Stretch(thread, q.Schedule.StretchIndex(thread, sleep.Start+near))
		together := span.State.Asleep() && span.Start > sleep.Start-near && span.Stop > sleep.Stop-exitTime
		if together && roleOf(q.party(thread, span.Start).Name) == application {
			suspects = append(suspects, thread)
		}
	}
	if len(suspects) == 1 {
		v.culprit = q.party(suspects[0], sleep.Start)
		v.advice = "The likely holder is " + v.culprit.Name + ", which stopped for good at the same time."
	}
}

// boostedBy returns the thread to which a sleeper lent its priority on its way to sleep.
func (s *search) boostedBy(sleep kernel.Stretch) model.Thread {
	boosts := scan.Types(s.Trace, "sched_pi_setprio")
	pids := scan.FieldOf(boosts, "pid")
	owner := model.NoThread
	for e := range s.Trace.EventsOf(boosts, s.Trace.Search(sleep.Start-millisecond), sleep.StartRow) {
		pid, _ := pids.Int(e)
		if boosted := s.Trace.ThreadAt(int(pid), e); e.Thread() == sleep.Thread && boosted != sleep.Thread {
			owner = boosted
		}
	}
	return owner
}
