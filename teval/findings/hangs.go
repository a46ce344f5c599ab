package findings

// Most threads are asleep when a recording ends. A last sleep is a hang only with evidence that the thread had something to do.

import (
	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/tables"
)

func (s *search) hangs() (verdicts []*verdict) {
	if !s.HasSchedule() {
		return nil
	}
	unfinished := s.unfinishedWork()
	for _, sleep := range s.FinalSleeps() {
		c := s.hangCandidate(sleep)
		if c == nil {
			continue
		}
		v := &verdict{candidate: c, loss: sleep.Duration(), sleep: sleep, kind: Hung}
		s.nameAwaited(v, sleep)
		if s.Schedule.IsStopped(sleep) {
			v.kind, v.culprit, v.evidence = Stopped, Party{}, account.NoEvidence
		}
		if work := s.workInHand(unfinished[sleep.Thread], sleep); work != nil {
			v.candidate = work
		} else if !s.isStuck(v) {
			continue
		}
		verdicts = append(verdicts, v)
	}
	return verdicts
}

// hangCandidate returns nil for a sleep that is too short to tell.
func (s *search) hangCandidate(sleep kernel.Stretch) *candidate {
	victim, from := &s.victims[sleep.Thread], s.sourceOf(tables.Sleep)
	least := leastHang
	switch {
	case victim.role != kernel.Program:
		least *= 2 * patience
	case victim.beat.Period > 0:
		least = min(max(beatsToHang*victim.beat.Period, noticeable), max(leastHang, clearlyBeyond*victim.beat.Period))
	}
	if from.Set == nil || victim.isLeftOut || sleep.Duration() < least || sleep.Stop < s.Window.From || sleep.Start > s.Window.To {
		return nil
	}
	in := query.Interval(sleep.Start, sleep.Stop, int32(sleep.StartRow), int32(sleep.StopRow), sleep.Thread, 0)
	c := &candidate{
		Subject: from.Subject(&in), from: from, in: &in, thread: sleep.Thread, victim: victim,
		priority: s.priority(sleep.Thread, sleep.Start), isOpen: sleep.StopRow == query.NoRow, habit: &habit{},
	}
	c.bears = victim.bears(c.priority, &from.Judging)
	return c
}

// isStuck looks for evidence in the sleep itself, and in the thread that it was likely for.
func (s *search) isStuck(v *verdict) bool {
	switch need := s.needOf(v.sleep); {
	case need == locked:
		return true
	case need == heldUp:
		usual := s.habitOf(v.from, s.circleOf(v.thread, v.from.Among), v.from.likeOf(v.in))
		return v.sleep.Duration() >= clearlyBeyond*usual.longest
	case v.evidence == account.NoEvidence || !s.brokeOff(v.sleep):
		return false
	case v.evidence == account.StoppedTogether:
		other, _ := s.Schedule.FinalSleep(v.culprit.Thread)
		return s.brokeOff(other)
	}
	return s.Schedule.WokeLately(v.sleep, v.culprit.Thread)
}

// brokeOff reports whether a last sleep is unlike those of a thread that kept itself going. One that others give work may just have run out of it.
func (s *search) brokeOff(sleep kernel.Stretch) bool {
	usual := s.Schedule.UsualNap(sleep)
	return usual > 0 && sleep.Duration() >= clearlyBeyond*usual && s.needOf(sleep) == unsure
}

type openInstance struct {
	from  *source
	index int32
}

func (s *search) unfinishedWork() map[model.Thread][]openInstance {
	open := map[model.Thread][]openInstance{}
	for _, from := range s.sources {
		// A cycle is unfinished if its thread went on to do something else.
		if from.Nature != tables.Work || from.Set == nil || from.AreCycles {
			continue
		}
		from.Set.Unpaired.Each(s.ctx, 0, from.Set.Unpaired.Count, func(index int, in *query.Instance) {
			if in.StartRow != query.NoRow && from.only(in) && !from.apart(in) {
				open[in.Thread] = append(open[in.Thread], openInstance{from, int32(index)})
			}
		})
	}
	return open
}

// workInHand returns work that a thread began just before its last sleep, and whose like never took nearly so long.
func (s *search) workInHand(open []openInstance, sleep kernel.Stretch) *candidate {
	for _, work := range open {
		l := longInstance{index: work.index, isOpen: true}
		if start := work.from.instance(l).Start; start > sleep.Start || !isNearlyAll(sleep.Duration(), sleep.Stop-start) {
			continue
		}
		c := s.candidateOf(work.from, l)
		awaitsWork := s.needOf(sleep) < heldUp && !c.from.asks(c.in) && (!c.from.Marked || c.habit.spent(rests) >= c.habit.typical/2)
		if c.habit.isKnown() && sleep.Duration() >= farBeyond*c.habit.longest && !awaitsWork {
			c.Stop = sleep.Stop
			return c
		}
	}
	return nil
}
