package findings

import "tracetui/teval/kernel"

const (
	// leastSlowRequest is a time that any disk may take, and leastLoneRequest one that none should.
	leastSlowRequest = 10 * millisecond
	leastLoneRequest = 500 * millisecond
)

// surveyRequests finds the requests that took far longer than their device's others of that operation.
func (s *search) surveyRequests() []complaint {
	if s.requests == nil {
		return nil
	}
	usual, all := habitsOf(s.requests), s.newComplaints()
	for r := range s.requests {
		h := usual[r.intervalKey]
		at := r.symptom(requestLong, h.usual())
		if r.isOpen() {
			at.form = requestOpen
		}
		if at.duration() >= requestLimit(h) && s.Schedule.IsTask(r.Thread) && (!r.isOpen() || s.isAwaited(r)) {
			all.note(s.victimOf(r.Thread), at)
		}
	}
	return all.list()
}

func requestLimit(h habit) int64 {
	if !h.isSettled() {
		return leastLoneRequest
	}
	// The 90th percentile is left out, as a disk in trouble is slow for many requests in a row.
	return max(10*h.median, leastSlowRequest)
}

// isAwaited reports whether a request's submitter was still in D at the end. Requests carry
// no id, so one that seems open while its submitter has gone on was more likely paired wrongly.
func (s *search) isAwaited(r interval) bool {
	spans := s.Schedule.StretchCount(r.Thread)
	if r.Stop-r.Start < leastHang || spans == 0 {
		return false
	}
	last := s.Schedule.Stretch(r.Thread, spans-1)
	return last.State == kernel.Blocked && last.Start-r.Start < (r.Stop-r.Start)/10
}

func judgeSlowIO(q *inquiry) *verdict {
	if q.form != requestLong {
		return nil
	}
	v := &verdict{kind: SlowIO, culprit: Party{Name: q.subject}, cause: "the device had it all that time"}
	if sleep := q.longestSleep(q.victim.thread, q.symptom); sleep.Within(q.start, q.stop).Duration() > q.duration()/2 {
		v.cause += ", and " + q.victim.name + " slept" + place(sleep, q.calls.sleptIn(sleep))
	}
	return v
}
