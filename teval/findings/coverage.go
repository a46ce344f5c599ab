package findings

import (
	"cmp"
	"maps"
	"slices"

	"tracetui/teval/kernel"
	"tracetui/teval/tables"
)

// Coverage says how far a search went, which is how much it means if it found nothing.
type Coverage struct {
	// Checked names what was looked at.
	Checked []string
	// Unchecked names what could not be, and Missing the events to record for that.
	Unchecked, Missing []string
	// Largest has a sentence for each of the largest losses, if there is no finding.
	Largest []string
	// Unexamined counts the candidates that a limit on work left out.
	Unexamined int
}

func (s *search) coverage() Coverage {
	var c Coverage
	add := func(list *[]string, names ...string) {
		for _, name := range names {
			if !slices.Contains(*list, name) {
				*list = append(*list, name)
			}
		}
	}
	for _, from := range s.sources {
		c.Unexamined += from.unexamined
		switch {
		case from.Set != nil && from.Set.Whole.Count > 0:
			add(&c.Checked, from.Of)
		case from.Set == nil && from.Events != nil && from.Table.Record != nil:
			add(&c.Unchecked, from.Of)
			add(&c.Missing, from.Events...)
		}
	}
	for _, from := range s.sources {
		if from.Set != nil {
			c.Missing = slices.DeleteFunc(c.Missing, func(event string) bool { return slices.Contains(from.Events, event) })
		}
	}
	return c
}

// largestLosses lists the longest wait or the slowest work of three threads, those of programs first.
func (s *search) largestLosses() (sentences []string) {
	const most = 3
	type loss struct {
		from *source
		longInstance
		role kernel.Role
	}
	largest := map[int]loss{}
	consider := func(from *source, l longInstance) {
		in := from.instance(l)
		thread := s.victimOf(from, in)
		isLoss := from.Nature != tables.Sleep || s.needOf(s.sleepOf(in)) >= heldUp
		if from.Nature == tables.Work {
			// All that work loses is what it takes beyond its like.
			usual := s.habitOf(from, s.circleOf(in.Thread, from.Among), from.likeOf(in))
			l.duration, isLoss = l.duration-usual.median, usual.isKnown()
		}
		if l.duration > largest[int(thread)].duration && isLoss && s.mayBeLoss(from, in) {
			largest[int(thread)] = loss{from, l, s.victims[thread].role}
		}
	}
	for _, from := range s.sources {
		if from.Nature == tables.Call {
			continue
		}
		for _, g := range from.groups {
			consider(from, g.long[0])
		}
		for _, t := range from.tallies {
			if t.longest.duration > 0 {
				consider(from, t.longest)
			}
		}
	}
	losses := slices.SortedFunc(maps.Values(largest), func(x, y loss) int {
		return cmp.Or(cmp.Compare(x.role, y.role), longestFirst(x.longInstance, y.longInstance), cmp.Compare(x.from.Table.Name, y.from.Table.Name))
	})
	for _, l := range losses[:min(len(losses), most)] {
		c := s.newCandidate(l.from, l.longInstance)
		sentences = append(sentences, s.whatHappened(c, kernel.Stretch{})+", at "+s.Clock.Time(c.Start))
	}
	return sentences
}
