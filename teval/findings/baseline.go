package findings

import (
	"fmt"
	"slices"

	"tracetui/teval/account"
	"tracetui/teval/query"
)

// An incident is worse than in a baseline if it lasts half as long again, or comes twice as often.
const (
	worseDuration = 1.5
	worseRate     = 2
)

// against keeps the incidents that a baseline lacks or has in a milder form, and adds the marked work that got slower throughout.
func (s *search) against(baseline *account.Walker, incidents []*incident) ([]*incident, error) {
	base := newSearch(s.ctx, baseline, query.Always)
	known, err := base.incidents()
	if err != nil {
		return nil, err
	}
	var kept []*incident
	for _, in := range incidents {
		in.change = "This is new."
		if i := slices.IndexFunc(known, in.resembles); i >= 0 {
			in.change = s.worsening(in, base, known[i])
		}
		if in.change != "" {
			kept = append(kept, in)
		}
	}
	kept = append(kept, s.slowerSpans(base)...)
	slices.SortStableFunc(kept, byHarm)
	return kept, nil
}

// resembles goes by names, as pids change from run to run.
func (in *incident) resembles(other *incident) bool {
	x, y := in.worst, other.worst
	victims := append([]*victim{y.victim}, other.others...)
	sameVictim := slices.ContainsFunc(victims, func(v *victim) bool { return v.family == x.victim.family })
	return sameVictim && x.kind == y.kind && family(x.culprit.Name) == family(y.culprit.Name) && (x.kind != Slow || x.subject == y.subject)
}

// worsening says how an incident is worse than its like in a baseline, or returns "".
func (s *search) worsening(in *incident, base *search, before *incident) string {
	// A hang lasts as long as the recording does.
	if in.worst.kind == Hung {
		return ""
	}
	if float64(in.worst.duration()) >= worseDuration*float64(before.worst.duration()) {
		return "In the baseline the worst was " + s.Clock.Duration(before.worst.duration()) + "."
	}
	now, then := len(in.occurrences), len(before.occurrences)
	if now > then+1 && float64(now)/s.length() >= worseRate*float64(then)/base.length() {
		return fmt.Sprintf("The baseline has %d, in %s.", then, s.Clock.Duration(int64(base.length())))
	}
	return ""
}

func (s *search) length() float64 {
	return max(float64(min(s.end, s.to))-float64(max(s.Trace.Info().Start, s.from)), 1)
}

// slowerSpans finds the spans whose habit itself changed, which no outlier shows.
// Of those that nest in one thread, the one that grew most stands for all.
func (s *search) slowerSpans(base *search) []*incident {
	if s.spans == nil || base.spans == nil {
		return nil
	}
	now, then := habitsOf(s.spans), habitsOf(base.spans)
	var verdicts []*verdict
	for span := range s.spans {
		key := span.intervalKey
		h, before := now[key], then[key]
		at := span.symptom(spanLong, 0)
		at.loss = h.median - before.median
		slower := float64(h.median) >= worseDuration*float64(before.median) && h.median > before.high && at.loss >= leastLateness
		if !slower || min(h.count, before.count) < leastSpans || span.isOpen() || at.duration() < h.median || at.duration() > h.high || !s.covers(at) {
			continue
		}
		delete(now, key)
		v := &verdict{symptom: at, victim: s.victimOf(span.Thread), kind: Slow}
		v.cause = fmt.Sprintf("its median is now %s, against %s in the baseline", s.Clock.Duration(h.median), s.Clock.Duration(before.median))
		verdicts = append(verdicts, v)
	}
	return groupRepeats(dropOverlaps(verdicts))
}
