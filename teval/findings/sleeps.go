package findings

import (
	"tracetui/model"
	"tracetui/teval/kernel"
)

// slept tells a sleep that cost the thread something from one in which it had nothing to do.
func (w *watch) slept(at stay) {
	if at.duration() < w.sleepLimit {
		if at.duration() >= leastConvoyWait {
			w.sleptBriefly(at)
		}
		return
	}
	if w.mayBeHang(at) && w.isLast(at) && w.noteHang(at) {
		return
	}
	sleep := symptom{form: slept, start: at.start, stop: at.stop, loss: at.duration()}
	if w.role != application || at.stop == w.end {
		return
	}
	if at.state == kernel.Blocked {
		if at.duration() >= w.blockLimit {
			sleep.usual = w.blocks.usual()
			w.note(sleep)
		}
		return
	}
	keepsItsBeat := w.timed && w.inCycle && onBeat(at.stop-w.woke, w.period)
	if keepsItsBeat || w.sleepsAsked == maxSleepsAsked || !w.hasDeadlines() && !w.calls.tellsLocks {
		return
	}
	w.sleepsAsked++
	span := w.Schedule.Stretch(w.thread, int(at.span))
	call := w.calls.sleptIn(span)
	if !call.isLock && !w.hasDeadlines() {
		return
	}
	waker, _ := w.Schedule.WakerOf(span)
	switch {
	case !w.Schedule.IsTask(waker.Thread) || w.wasKilled(span):
	case call.isLock || w.isMidCycle(call) && w.goesOnAfter(at):
		w.note(sleep)
	case w.isRealTime() && w.awaitsCPU(waker.Thread, at.start+at.duration()/2):
		sleep.suspect = true
		w.note(sleep)
	}
}

// sleptBriefly looks for a convoy: waits for a lock that are each short, and together long.
func (w *watch) sleptBriefly(at stay) {
	if !w.calls.tellsLocks || w.role != application || w.history.Len() < leastConvoySpans ||
		w.convoyMisses >= maxConvoyMisses || w.sleepsAsked == maxSleepsAsked {
		return
	}
	w.sleepsAsked++
	w.convoyMisses++
	if w.calls.sleptIn(w.Schedule.Stretch(w.thread, int(at.span))).isLock {
		w.convoyMisses = -maxSleepsAsked
		w.note(symptom{form: slept, start: at.start, stop: at.stop, loss: at.duration(), suspect: true})
	}
}

// goesOnAfter reports whether a thread had more cycles after a sleep, or the trace ended first.
func (w *watch) goesOnAfter(at stay) bool {
	const spansInCycle = 3
	last, _ := w.history.State(w.history.Len() - 1)
	return last != kernel.Dead || w.history.Len()-int(at.span) > leastCycles*spansInCycle
}

// isMidCycle reports whether a periodic thread went to sleep with work in hand: in another
// system call than the one that awaits its beat or, where calls are unknown, early in its run.
func (w *watch) isMidCycle(call sleepCall) bool {
	if !w.timed || !w.hasStarted() {
		return false
	}
	if call.name != "" && w.usualCall != "" && call.name != w.usualCall {
		return w.isRealTime() || w.onCPU < w.runs.median/2
	}
	return call.name == "" && w.onCPU < w.runs.median/2
}

func (s *search) awaitsCPU(thread model.Thread, ts int64) bool {
	return s.Schedule.StretchCount(thread) > 0 && s.Schedule.Stretch(thread, s.Schedule.StretchIndex(thread, ts)).State.WaitsForCPU()
}
