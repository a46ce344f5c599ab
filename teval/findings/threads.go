package findings

import (
	"slices"

	"tracetui/internal/parallel"
	"tracetui/model"
	"tracetui/teval/kernel"
)

const (
	// leastSuspectWait is the shortest wait that may be a part of a lasting fault, such as throttling.
	leastSuspectWait = 2 * millisecond
	// leastLockWait and leastLoneBlock are for threads without deadlines. The second applies where there is no habit to go by.
	leastLockWait  = 10 * millisecond
	leastLoneBlock = 100 * millisecond
	// maxSleepsAsked bounds the sleeps of one thread whose waker and system call are looked up.
	maxSleepsAsked = 4096
	// A brief wait for a lock counts if it recurs. They are looked for in threads of some length, until enough turn out to be other sleeps.
	leastConvoyWait  = millisecond
	leastConvoySpans = 128
	maxConvoyMisses  = 8
	// leastCycles is how many cycles show that a thread has finished starting up, or has not yet begun to end.
	leastCycles = 3
)

// surveyThreads passes over every thread's stays, on all cores.
func (s *search) surveyThreads() ([]complaint, error) {
	const threadsPerJob = 32
	surveyors := make([]*surveyor, parallel.Workers())
	lists := make([]shortlist, len(surveyors))
	for i := range surveyors {
		surveyors[i] = s.newSurveyor()
	}
	threads := s.Trace.Threads()
	err := parallel.For(s.ctx, parallel.Pieces(threads, threadsPerJob), func(worker, job int) error {
		from, to := model.Thread(job*threadsPerJob), model.Thread(min((job+1)*threadsPerJob, threads))
		for thread, history := range s.Schedule.Histories(from, to) {
			surveyors[worker].survey(thread, history, &lists[worker])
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
	history                                     kernel.History
	leastWait, runLimit, sleepLimit, blockLimit int64
	// The cycle is the time since the thread last woke.
	inCycle               bool
	woke, firstRan, onCPU int64
	longestSleep          int64
	// cycles counts those that kept the beat, or all of them if there is none.
	cycles, convoyMisses int
	sleepsAsked          int
	dropped              bool
}

func (s *surveyor) survey(thread model.Thread, history kernel.History, list *shortlist) {
	if history.Len() == 0 || !s.Schedule.IsTask(thread) || !s.Schedule.Told(thread) {
		return
	}
	s.current, s.waits = s.profile(thread), habit{}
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
	if len(s.symptoms) > 0 && list.admits(w.victim, harm) {
		list.add(w.complain(harm))
	}
}

func (w *watch) complain(h harm) complaint {
	symptoms := slices.Clone(w.symptoms)
	for i := range symptoms {
		if symptoms[i].form.isWait() {
			symptoms[i].usual = w.usualWaits().usual()
		}
	}
	return complaint{victim: new(w.current), symptoms: symptoms, harm: h, dropped: w.dropped}
}

func (w *watch) setLimits() {
	w.leastWait = min(w.tolerance(), leastSuspectWait)
	w.runLimit = max(w.runs.median+min(w.tolerance(), max(w.runs.median/2, w.tolerance()/4, leastLateness)), w.runs.high+w.runs.high/2)
	w.sleepLimit = min(w.tolerance(), leastLockWait)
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
		case at.state == kernel.Running:
			w.ran(at)
		case at.state.WaitsForCPU():
			if at.duration() >= w.leastWait {
				w.waited(at)
			}
		case at.state.Asleep():
			w.endCycle(at.start)
			w.slept(at)
			if w.inCycle && (w.period == 0 || onBeat(at.stop-w.woke, w.period)) {
				w.cycles++
			}
			w.inCycle, w.woke, w.onCPU = true, at.stop, 0
			w.longestSleep = max(w.longestSleep, at.duration())
		default:
			w.inCycle = false
		}
	}
}

func (w *watch) hasStarted() bool { return w.cycles >= leastCycles }

func (w *watch) ran(at stay) {
	if w.onCPU == 0 {
		w.firstRan = at.start
	}
	w.onCPU += at.duration()
	if at.duration() < w.sleepLimit || at.duration() < w.tolerance() || w.role != application || w.inCycle && w.hasDeadlines() && w.runs.isSettled() {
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
	if w.inCycle && w.hasStarted() && w.onCPU >= w.runLimit && w.hasDeadlines() && w.runs.isSettled() {
		w.note(symptom{form: ranLong, start: w.firstRan, stop: now, usual: w.runs.median, loss: w.onCPU - w.runs.median})
	}
}

func (w *watch) waited(at stay) {
	wait := symptom{form: awaitedCPU, start: at.start, stop: at.stop, loss: at.duration()}
	if at.state == kernel.Preempted {
		wait.form = preempted
	}
	wait.suspect = at.duration() < w.tolerance() || at.duration() < w.limit(w.usualWaits())
	if wait.suspect && at.duration() < leastSuspectWait {
		return
	}
	if w.period > 0 && !w.hasStarted() {
		beforeItsBeat := victim{kinship: w.kinship, priority: w.priority}
		wait.suspect = wait.suspect || at.duration() < beforeItsBeat.tolerance()
	}
	if !wait.suspect || w.role == application {
		w.note(wait)
	}
}
