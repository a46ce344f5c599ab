package findings

// A loss may come in pieces that are each too short to matter. A sample of them tells whether they add up.

import (
	"cmp"
	"maps"
	"slices"

	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
	"tracetui/teval/tables"
)

func (s *search) steadyLosses(from *source) (verdicts []*verdict) {
	if from.Nature == tables.Work || from.Nature == tables.Call || from.Nature == tables.Transfer || from.Probes {
		return nil
	}
	budget := from.steps + stepsPerTable
	largestFirst := func(x, y model.Thread) int {
		return cmp.Or(cmp.Compare(from.tallies[y].total, from.tallies[x].total), cmp.Compare(x, y))
	}
	for _, thread := range slices.SortedFunc(maps.Keys(from.tallies), largestFirst) {
		switch t := from.tallies[thread]; {
		case s.victims[thread].isLeftOut || t.count < leastAlike || t.total < s.leastSteady(thread, t):
		case from.steps > budget || s.ctx.Err() != nil:
			from.unexamined++
		default:
			verdicts = append(verdicts, s.steadyLoss(from, thread, t)...)
		}
	}
	return verdicts
}

// leastSteady is a share of the time over which the pieces are spread, but at least what can be borne where nobody waits.
func (s *search) leastSteady(thread model.Thread, t *tally) int64 {
	bears := s.victims[thread].bears(s.priority(thread, t.last), &tables.Judging{})
	return max(patience*max(bears, noticeable), (t.last-t.first)/patience)
}

// steadyLoss looks at a few of a thread's sample, and at all if that is promising.
func (s *search) steadyLoss(from *source, thread model.Thread, t *tally) []*verdict {
	least := float64(s.leastSteady(thread, t))
	_, guessed := s.needlessAmong(from, spread(t.sample, looks), t)
	if !slices.ContainsFunc(slices.Collect(maps.Values(guessed)), func(lost float64) bool { return lost >= least/2 }) {
		return nil
	}
	verdicts, lost := s.needlessAmong(from, spread(t.sample, sampleSize), t)
	return slices.DeleteFunc(verdicts, func(v *verdict) bool { return lost[v.kind] < least })
}

// isStarved reports whether a verdict is one of so many waits for a CPU that its thread spends most of its time in them.
func isStarved(from *source, t *tally, v *verdict) bool {
	return from.Nature == tables.Delay && v.activity.kind == account.BehindThread && v.priority <= kernel.DefaultPriority &&
		isMost(t.total, t.last-t.first) && t.total >= leastHang
}

// needlessAmong judges a sample of some instances by their causes alone, and estimates what they all lost to each kind.
// Those that are long enough to be candidates count towards that, but have their verdicts already.
func (s *search) needlessAmong(from *source, sample []longInstance, t *tally) (verdicts []*verdict, lost map[Kind]float64) {
	lost = map[Kind]float64{}
	scale := float64(t.count) / float64(len(sample))
	judged := judgedTimes{}
	for _, l := range sample {
		in := from.instance(l)
		if judged.holds(in) || !s.mayBeLoss(from, in) || from.Nature == tables.Sleep && s.needOf(s.sleepOf(in)) == unsure {
			continue
		}
		c := s.candidateOf(from, l)
		v := s.largestExcess(c)
		if v == nil || !s.isNeedless(c, v.activity) && !isStarved(from, t, v) || s.name(v) == nil {
			continue
		}
		judged.add(c)
		// A whole poll is no sample of others.
		if c.duration() == in.Stop-in.Start {
			v.standsFor = scale
		}
		lost[v.kind] += float64(v.loss) * max(v.standsFor, 1)
		if hasVerdict := in.Value >= c.bears && v.loss >= s.leastFault(v); !hasVerdict {
			verdicts = append(verdicts, v)
		}
	}
	return verdicts, lost
}
