package findings

import (
	"fmt"
	"slices"

	"tracetui/teval/kernel"
	"tracetui/teval/tables"
)

// habitInBaseline goes by names, as pids change from run to run.
func (s *search) habitInBaseline(c *candidate, like string) *habit {
	if s.base == nil || c.from.Nature == tables.Sleep || c.from.Nature == tables.Call {
		return &habit{}
	}
	i := slices.IndexFunc(s.base.sources, func(from *source) bool { return from.Table.Name == c.from.Table.Name && from.Set != nil })
	if i < 0 {
		return &habit{}
	}
	among := tables.SamePool
	if c.from.Among == tables.AllThreads {
		among = tables.AllThreads
	}
	return s.base.habitOf(s.base.sources[i], s.circleOf(c.in.Thread, among), like)
}

// A likeness is equal for the symptoms of one fault in two runs.
type likeness struct {
	causeKey
	victim string
}

func (s *search) likenessOf(y *symptom) likeness {
	return likeness{y.causeKey, kernel.Family(s.lastName(y.worst.thread))}
}

// newOrWorse keeps the incidents that a baseline lacks, or has in a milder form.
func (s *search) newOrWorse(incidents, known []*incident) (kept []*incident) {
	before := map[likeness]*incident{}
	for _, in := range slices.Backward(known) {
		for _, y := range in.symptoms {
			before[s.base.likenessOf(y)] = in
		}
	}
	for _, in := range incidents {
		if in.change = s.changeSince(before[s.likenessOf(in.head)], in); in.change != "" {
			kept = append(kept, in)
		}
	}
	return kept
}

// changeSince says how an incident is worse than its like in the baseline, which may be nil, or returns "".
func (s *search) changeSince(before, in *incident) string {
	worst := in.head.worst
	switch {
	case worst.own != nil:
		return fmt.Sprintf("The median is now %s, against %s in the baseline.", s.Clock.Duration(worst.own.median), s.Clock.Duration(worst.habit.median))
	case before == nil:
		return "This is new."
	case worst.kind == Hung:
		// A hang lasts as long as the recording does.
		return ""
	}
	longest := before.head.worst.duration()
	for _, y := range before.symptoms {
		if s.base.likenessOf(y) == s.likenessOf(in.head) {
			longest = max(longest, y.worst.duration())
		}
	}
	if float64(worst.duration()) >= worse*float64(longest) {
		return "In the baseline the worst was " + s.Clock.Duration(longest) + "."
	}
	now, _ := s.repeats(in)
	then, _ := s.base.repeats(before)
	// Counts scatter more than durations do.
	if now > then+1 && float64(now)/s.length() >= worse*worse*float64(then)/s.base.length() {
		return fmt.Sprintf("The baseline has %d, in %s.", then, s.Clock.Duration(int64(s.base.length())))
	}
	return ""
}

func (s *search) length() float64 {
	from, to := s.Window.Clip(s.Trace.Info().Start, s.Trace.Info().End)
	return max(float64(to-from), 1)
}
