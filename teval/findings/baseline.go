package findings

import (
	"fmt"
	"slices"

	"tracetui/teval/kernel"
	"tracetui/teval/tables"
)

// habitsInBothRuns returns those of a candidate's like here and in the baseline. It goes by names, as pids change from run to run.
func (s *search) habitsInBothRuns(c *candidate, like string) (now, before *habit) {
	if s.base == nil || c.from.Nature == tables.Sleep || c.from.Nature == tables.Call {
		return &habit{}, &habit{}
	}
	i := slices.IndexFunc(s.base.sources, func(from *source) bool { return from.Table.Name == c.from.Table.Name && from.Set != nil })
	if i < 0 {
		return &habit{}, &habit{}
	}
	among := s.circleOf(c.in.Thread, tables.SamePool)
	if c.from.Among == tables.AllThreads {
		among = s.circleOf(c.in.Thread, tables.AllThreads)
	}
	return s.habitOf(c.from, among, like), s.base.habitOf(s.base.sources[i], among, like)
}

// A likeness is equal for the symptoms of one fault in two runs.
type likeness struct {
	causeKey
	victim string
}

func (s *search) likenessOf(y *symptom) likeness {
	return likeness{y.causeKey, kernel.Family(s.lastName(y.worst.thread))}
}

// A precedent is what the symptoms of one likeness came to in a run.
type precedent struct {
	longest int64
	times   int
}

func (s *search) precedents(incidents []*incident) map[likeness]precedent {
	all := map[likeness]precedent{}
	for _, in := range incidents {
		for _, y := range in.symptoms {
			p := all[s.likenessOf(y)]
			all[s.likenessOf(y)] = precedent{max(p.longest, y.worst.duration()), p.times + len(y.occurrences)}
		}
	}
	return all
}

// newOrWorse keeps the incidents that have a symptom which the baseline lacks, or has in a milder form. That symptom becomes the head.
func (s *search) newOrWorse(incidents, known []*incident) (kept []*incident) {
	now, before := s.precedents(incidents), s.base.precedents(known)
	for _, in := range incidents {
		for _, y := range append([]*symptom{in.head}, in.symptoms...) {
			likeness := s.likenessOf(y)
			if in.change = s.changeSince(before[likeness], now[likeness], y.worst); in.change != "" {
				in.head, kept = y, append(kept, in)
				break
			}
		}
	}
	return kept
}

// changeSince says how a verdict is worse than its like in the baseline, or returns "".
func (s *search) changeSince(before, now precedent, worst *verdict) string {
	switch {
	case worst.slower != nil:
		return fmt.Sprintf("The median is now %s, against %s in the baseline.", s.Clock.Duration(worst.slower.median), s.Clock.Duration(worst.habit.median))
	case before.times == 0:
		return "This is new."
	case worst.kind == Hung:
		// A hang lasts as long as the recording does.
		return ""
	case float64(worst.duration()) >= worse*float64(before.longest):
		return "In the baseline the worst was " + s.Clock.Duration(before.longest) + "."
	case now.times > before.times+1 && float64(now.times)/s.length() >= worse*worse*float64(before.times)/s.base.length():
		// Counts scatter more than durations do.
		return fmt.Sprintf("The baseline has %d, in %s.", before.times, s.Clock.Duration(int64(s.base.length())))
	}
	return ""
}

func (s *search) length() float64 {
	from, to := s.Window.Clip(s.Trace.Info().Start, s.Trace.Info().End)
	return max(float64(to-from), 1)
}
