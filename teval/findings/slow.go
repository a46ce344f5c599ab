package findings

import "fmt"

// leastSpans is how many spans of a name make a habit.
const leastSpans = 5

// surveySpans finds the marked work that took far longer than others of its name, or never ended.
func (s *search) surveySpans() []complaint {
	if s.spans == nil {
		return nil
	}
	usual, all := habitsOf(s.spans), s.newComplaints()
	for span := range s.spans {
		h := usual[span.intervalKey]
		at := span.symptom(spanLong, h.median)
		if h.count < leastSpans || at.duration() < max(h.limit(), 5*h.median) || at.loss < leastLateness || span.async && span.isOpen() {
			continue
		}
		// Nothing can explain an asynchronous span, so it must speak for itself.
		if span.async && at.duration() < max(10*h.median, ordinaryTolerance) {
			continue
		}
		v := s.victimOf(span.Thread)
		if span.isOpen() {
			at.form = spanOpen
		}
		if at.loss >= min(v.tolerance(), 2*millisecond) && (!span.isOpen() || s.isStuck(v, at, h)) {
			all.note(v, at)
		}
	}
	return all.list()
}

// isStuck tells a span whose thread stopped in it from one whose end was merely never marked.
func (s *search) isStuck(v *victim, at symptom, h habit) bool {
	sleep := s.longestSleep(v.thread, at)
	lasting := sleep.Within(at.start, at.stop).Duration()
	return lasting >= max(at.duration()/10*9, 10*h.high, leastStop) && (sleep.Stop == s.end || s.wasKilled(sleep))
}

// judgeSlow takes the marked work that nothing else held up, and names the callee that took the time.
func judgeSlow(q *inquiry) *verdict {
	if q.form != spanLong {
		return nil
	}
	if q.async {
		return &verdict{kind: Slow, cause: "it is an asynchronous span, so no one thread's time explains it"}
	}
	own := q.own()
	v := &verdict{kind: Slow}
	switch a := own.busiest(); {
	case own.spent[a] == 0 || a == untold:
		v.cause = "no span inside it accounts for that"
		if q.Schedule.Switches == nil {
			v.advice = "Scheduler events would tell whether it ran or waited."
		}
	case a == working:
		v.cause = "it ran for " + q.percent(own.spent[working]) + " of that"
	case a == sleeping && q.explains(own.spent[a]):
		v.cause = "it " + sleepText(own.top(a)) + " for " + q.percent(own.spent[a]) + " of that"
	default:
		return nil
	}
	callee, took := q.SlowCallee(own.thread, q.start, q.stop, q.loss/2)
	if callee == "" {
		return v
	}
	v.culprit, v.advice = Party{Name: callee}, ""
	inside := fmt.Sprintf("%s took %s of it", callee, q.Clock.Duration(took))
	if a := own.busiest(); own.spent[a] == 0 || a == untold {
		v.cause = inside
	} else {
		v.cause = inside + ", and " + v.cause
	}
	return v
}
