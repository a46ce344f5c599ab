package findings

// A thread that takes its work from another, through memory, has none that a table shows. The times from each wakeup to its next
// sleep then stand for it. A long one is a fault if it is past a stated deadline, or if more work kept coming meanwhile.

import (
	"slices"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/tables"
)

// A feeder is the thread that gives another its work, and how often it was woken while that was busy.
type feeder struct {
	thread  model.Thread
	wakeups int
}

// judgeRuns comes after the other tables, whose tallies say which threads to take.
func (s *search) judgeRuns() error {
	var runs, unfinished query.Pairs
	for thread := range model.Thread(len(s.victims)) {
		if (s.victims[thread].stated > 0 || s.hadLongRun(thread)) && !s.hasWork(thread) {
			s.listRuns(thread, &runs, &unfinished)
		}
	}
	if runs.Len()+unfinished.Len() == 0 {
		return nil
	}
	from, err := newSource(tables.Judged{
		Judging: tables.Judging{Nature: tables.Work, Of: "runs", Says: "needed {} from its wakeup to its next sleep"},
		Scope:   query.Scope{Trace: s.Trace, Table: query.Table{Name: "runtime"}, Set: &query.Set{Whole: runs.List(s.Trace), Unpaired: unfinished.List(s.Trace)}},
	})
	if err != nil {
		return err
	}
	s.sources = append(s.sources, from)
	s.gather(from)
	from.verdicts = slices.DeleteFunc(s.examine(from), func(v *verdict) bool { return !v.isStated && !s.workPiledUp(v) })
	return nil
}

// hadLongRun reports whether a thread that often sleeps, to no beat, once went long without.
func (s *search) hadLongRun(thread model.Thread) bool {
	victim, sleeps := &s.victims[thread], s.sourceOf(tables.Sleep).tallies[thread]
	if sleeps == nil || sleeps.count < 2*looks || victim.role != kernel.Program || victim.beat.Period > 0 {
		return false
	}
	return sleeps.longestGap >= patience*noticeable || victim.mayBeRealTime && sleeps.longestGap >= noticeable
}

func (s *search) hasWork(thread model.Thread) bool {
	return slices.ContainsFunc(s.sources, func(from *source) bool {
		return from.Nature == tables.Work && (!from.Marked || from.Seen) && from.tallies[thread] != nil
	})
}

func (s *search) listRuns(thread model.Thread, runs, unfinished *query.Pairs) {
	woken := query.NoRow
	for i := range s.Schedule.StretchCount(thread) {
		stretch := s.Schedule.Stretch(thread, i)
		rests := stretch.State == kernel.Sleeping || stretch.State == kernel.Dead
		if rests && woken != query.NoRow && stretch.StartRow != query.NoRow {
			runs.Add(int32(woken), int32(stretch.StartRow), thread, 0)
		}
		if rests || stretch.State == kernel.Unknown {
			woken = stretch.StopRow
		} else if i == 0 {
			woken = stretch.StartRow
		}
	}
	if woken != query.NoRow {
		unfinished.Add(int32(woken), query.NoRow, thread, 0)
	}
}

// workPiledUp finds an overrun's feeder, and reports whether it would usually have handed over work several times meanwhile.
func (s *search) workPiledUp(v *verdict) bool {
	sleeps := s.sourceOf(tables.Sleep)
	own := sleeps.tallies[v.thread]
	waker := s.WakingThread(s.Schedule.Stretch(v.thread, s.Schedule.StretchIndex(v.thread, v.Start-1)))
	if v.kind != Overrun || waker == model.NoThread || sleeps.tallies[waker] == nil {
		return false
	}
	fed := 0
	for _, l := range spread(own.sample, looks) {
		if s.WakingThread(s.sleepOf(sleeps.instance(l))) == waker {
			fed++
		}
	}
	v.feeder = feeder{waker, s.Schedule.Wakeups(waker, v.Start, v.Stop)}
	handedOver := v.feeder.wakeups * min(own.count, sleeps.tallies[waker].count) / sleeps.tallies[waker].count
	return isNearlyAll(fed, looks) && handedOver >= leastAlike
}
