package findings

import (
	"slices"

	"tracetui/internal/parallel"
	"tracetui/internal/schedule"
	"tracetui/model"
)

const (
	// leastSuspectWait is the shortest wait that may be a part of a lasting fault, such as throttling.
	leastSuspectWait = 2 * millisecond
	// leastLockWait and leastLoneBlock are for threads without deadlines. The second applies where there is no habit to go by.
	leastLockWait  = 10 * millisecond
	leastLoneBlock = 100 * millisecond
	// maxSleepsAsked bounds the sleeps of one thread whose waker and system call are looked up.
	maxSleepsAsked = 4096
)

// surveyThreads passes over every thread's stays, on all cores.
func (s *search) surveyThreads() ([]complaint, error) {
	const threadsPerJob = 16
	surveyors := make([]*surveyor, parallel.Workers())
	lists := make([]shortlist, len(surveyors))
	for i := range surveyors {
		surveyors[i] = s.newSurveyor()
	}
	threads := s.Trace.Threads()
	err := parallel.For(s.ctx, parallel.Pieces(threads, threadsPerJob), func(worker, job int) error {
		for thread := job * threadsPerJob; thread < min((job+1)*threadsPerJob, threads); thread++ {
			surveyors[worker].survey(model.Thread(thread), &lists[worker])
		}
		return nil
	})
	var all shortlist
	for i := range lists {
		for _, c := range lists[i].best() {
			all.add(c)
		}
	}
	return all.best(), err
}

// A watch follows one thread through its stays.
type watch struct {
	*surveyor
	*victim
	history                         schedule.History
	waitLimit, runLimit, blockLimit int64
	// The cycle is the time since the thread last woke.
	inCycle               bool
	woke, firstRan, onCPU int64
	longestSleep          int64
	sleepsAsked           int
	dropped               bool
}

func (s *surveyor) survey(thread model.Thread, list *shortlist) {
	history := s.Schedule.History(thread)
	if history.Len() == 0 || !s.Schedule.IsTask(thread) || !s.Schedule.Told(thread) {
		return
	}
	s.current = s.profile(thread)
	w := watch{surveyor: s, victim: &s.current, history: history}
	if w.role == recorder {
		return
	}
	w.setLimits()
	s.symptoms = s.symptoms[:0]
	if history.Len() <= batchSpans {
		w.follow()
	} else {
		for next := 0; next < history.Len() && s.ctx.Err() == nil; {
			next = s.read(history, next, batchSpans)
			w.follow()
		}
	}
	w.trim()
	harm := harmOf(w.victim, s.symptoms)
	if len(s.symptoms) > 0 && list.admits(harm) {
		v := s.current
		list.add(complaint{victim: &v, symptoms: slices.Clone(s.symptoms), harm: harm, dropped: w.dropped})
	}
}

func (w *watch) setLimits() {
	w.waitLimit = w.limit(w.waits)
	w.runLimit = max(w.runs.median+min(w.tolerance(), max(w.runs.median/2, w.tolerance()/4, leastLateness)), w.runs.high+w.runs.high/2)
	w.blockLimit = max(w.blocks.limit(), w.tolerance())
	if !w.hasDeadlines() && !w.blocks.isSettled() {
		w.blockLimit = max(w.blockLimit, leastLoneBlock)
	}
}

func (w *watch) note(at symptom) {
	if !w.covers(at) {
		return
	}
	w.symptoms = append(w.symptoms, at)
	if len(w.symptoms) >= 2*w.maxSymptoms() {
		w.trim()
	}
}

func (w *watch) trim() {
	var dropped bool
	w.symptoms, dropped = worstOf(w.symptoms, w.maxSymptoms())
	w.dropped = w.dropped || dropped
}

func (w *watch) follow() {
	for _, at := range w.stays {
		switch {
		case at.state == schedule.Running:
			w.ran(at)
		case at.state.WaitsForCPU():
			if at.duration() >= min(w.waitLimit, leastSuspectWait) {
				w.waited(at)
			}
		case at.state.Asleep():
			w.endCycle(at.start)
			w.slept(at)
			w.inCycle, w.woke, w.onCPU = true, at.stop, 0
			w.longestSleep = max(w.longestSleep, at.duration())
		default:
			w.inCycle = false
		}
	}
}

func (w *watch) ran(at stay) {
	if w.onCPU == 0 {
		w.firstRan = at.start
	}
	w.onCPU += at.duration()
	if at.duration() < w.tolerance() || w.role != application || w.inCycle && w.hasDeadlines() && w.runs.isSettled() {
		return
	}
	// A long run with no habit to compare it with is worth a look only if interrupts took much of it.
	_, cpu := w.history.State(int(at.span))
	hard, soft := w.Schedule.Interrupts.Time(cpu, at.start, at.stop)
	if hard+soft >= max(at.duration()/3, w.tolerance()/2) {
		w.note(symptom{form: ranLong, start: at.start, stop: at.stop, loss: hard + soft})
	}
}

func (w *watch) endCycle(now int64) {
	if w.inCycle && w.onCPU >= w.runLimit && w.hasDeadlines() && w.runs.isSettled() {
		w.note(symptom{form: ranLong, start: w.firstRan, stop: now, usual: w.runs.median, loss: w.onCPU - w.runs.median})
	}
}

func (w *watch) waited(at stay) {
	wait := symptom{form: awaitedCPU, start: at.start, stop: at.stop, usual: w.waits.usual(), loss: at.duration()}
	if at.state == schedule.Preempted {
		wait.form = preempted
	}
	wait.suspect = at.duration() < w.waitLimit
	if !wait.suspect || w.role == application {
		w.note(wait)
	}
}

// slept tells a sleep that cost the thread something from one in which it had nothing to do.
func (w *watch) slept(at stay) {
	if at.duration() < min(w.tolerance(), leastLockWait) {
		return
	}
	if w.isLast(at) && w.noteHang(at) {
		return
	}
	sleep := symptom{form: slept, start: at.start, stop: at.stop, loss: at.duration()}
	if w.role != application || at.stop == w.end {
		return
	}
	if at.state == schedule.Blocked {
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
	span := w.Schedule.Span(w.thread, int(at.span))
	call := w.calls.sleptIn(span)
	if !call.isLock && !w.hasDeadlines() {
		return
	}
	waker, _ := w.Schedule.WakerOf(span)
	switch {
	case !w.Schedule.IsTask(waker.Thread) || w.wasKilled(span):
	case call.isLock || w.isMidCycle(call):
		w.note(sleep)
	case w.isRealTime() && w.awaitsCPU(waker.Thread, at.start+at.duration()/2):
		sleep.suspect = true
		w.note(sleep)
	}
}

// isMidCycle reports whether a periodic thread went to sleep with work in hand: in another
// system call than the one that awaits its beat or, where calls are unknown, early in its run.
func (w *watch) isMidCycle(call sleepCall) bool {
	if !w.timed {
		return false
	}
	if call.name != "" && w.usualCall != "" && call.name != w.usualCall {
		return w.isRealTime() || w.onCPU < w.runs.median/2
	}
	return call.name == "" && w.onCPU < w.runs.median/2
}

func (s *search) awaitsCPU(thread model.Thread, ts int64) bool {
	return s.Schedule.Spans(thread) > 0 && s.Schedule.Span(thread, s.Schedule.SpanAt(thread, ts)).State.WaitsForCPU()
}
