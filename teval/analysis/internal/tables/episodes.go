package tables

// The scheduler's tables keep no state of their own. Each picks episodes out of
// the threads' timelines, so they cannot disagree with the lanes or each other.

import (
	"context"
	"slices"

	"tracetui/internal/chunked"
	"tracetui/internal/scan"
	"tracetui/internal/schedule"
	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/analysis/internal/query"
)

var (
	switchEvents = []string{"sched:sched_switch"}
	wakeEvents   = []string{"sched:sched_switch", "sched:sched_waking", "sched:sched_wakeup_new"}
)

func hasSwitches(s *Source) bool { return s.Schedule.Switches != nil }

func tellsPreemption(s *Source) bool { return hasSwitches(s) && s.Schedule.TellsPreemption() }

// readsScheduler declares that the scheduler's events are enough for the usual keys, and for some more.
func readsScheduler(keys ...string) *reads {
	usual := []string{"comm", "pid", "cpu", "prio", "duration", "duration_ns"}
	return &reads{events: schedule.Events, keys: slices.Concat(usual, keys)}
}

// An episodeList collects a table's instances, one thread after another. A whole one's Item is its first span.
type episodeList struct {
	*Source
	thread   model.Thread
	history  schedule.History
	peak     *query.Peak
	firsts   chunked.List[int32]
	byThread query.Sections
	unpaired query.Pairs
	counts   teval.Counts
}

// viewEpisodes plans a table that pick makes of the episodes in some states.
func (s *Source) viewEpisodes(set *query.Set, states schedule.StateSet, pick func(*episodeList, *schedule.Episode)) plan {
	finish := func(ctx context.Context) (*query.Set, error) {
		l := &episodeList{Source: s, byThread: make(query.Sections, 0, s.Trace.Threads()), peak: query.NewPeak(s.Schedule.MostEpisodes())}
		visit := func(e *schedule.Episode) { pick(l, e) }
		for thread, history := range s.Schedule.AllHistories() {
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			l.thread, l.history = thread, history
			history.Episodes(states, visit)
			l.byThread.EndAt(l.firsts.Len())
		}
		set.Whole, set.Unpaired = l.byThread.List(l.read), l.unpaired.List(s.Trace)
		set.Pairing, set.ByOwner, set.Peak = &l.counts, true, l.peak
		set.Notes = append(set.Notes, s.Schedule.Warnings()...)
		return set, nil
	}
	return plan{[]scan.Need{s.Schedule.Timelines}, finish}
}

// then has a plan's set amended once it is made.
func (p plan) then(amend func(*query.Set)) plan {
	return plan{p.needs, func(ctx context.Context) (*query.Set, error) {
		set, err := p.finish(ctx)
		if err == nil {
			amend(set)
		}
		return set, err
	}}
}

// add accounts for an episode that has its start, by how it ended.
func (l *episodeList) add(e *schedule.Episode) {
	switch e.Ending {
	case schedule.Closed:
		l.counts.Matched++
		l.firsts.Append(int32(e.First))
		var in query.Instance
		fillEpisode(&in, l.history, l.thread, int32(e.First))
		l.peak.Offer(&in)
	case schedule.Open:
		l.counts.NeverStopped++
		l.unpaired.Add(e.StartRow, query.NoRow, l.thread, noItem)
	case schedule.Lost:
		l.counts.Dropped++
	case schedule.Contradicted:
		l.counts.Cancelled++
	}
}

// neverStarted accounts for an event that ends an interval whose start was not seen.
func (l *episodeList) neverStarted(stopRow int32) {
	if stopRow != query.NoRow {
		l.counts.NeverStarted++
		l.unpaired.Add(query.NoRow, stopRow, l.thread, noItem)
	}
}

func (l *episodeList) read(thread, from int, buffer []query.Instance) {
	history := l.Schedule.History(model.Thread(thread))
	from += l.byThread.Start(thread)
	for i := range buffer {
		fillEpisode(&buffer[i], history, model.Thread(thread), *l.firsts.At(from + i))
	}
}

func fillEpisode(in *query.Instance, history schedule.History, thread model.Thread, first int32) {
	start, stop, startRow, stopRow := history.Bounds(int(first))
	in.Fill(start, stop, startRow, stopRow, thread, first)
}

// commAtSwitch names a thread as the switch at one end of an instance does.
func (s *Source) commAtSwitch(end query.End, leaving bool) query.Key {
	return query.TextKey("comm", func(in *query.Instance) string {
		if end.Row(in) == query.NoRow {
			return s.Trace.Name(in.Thread, in.LastRow())
		}
		return s.Schedule.Name(in.Thread, s.Trace.Event(end.Row(in)), leaving)
	})
}

// wakerKey names who is behind the wakeup at one end of an instance.
func (s *Source) wakerKey(end query.End) query.Key {
	k := query.TextKey("waker", func(in *query.Instance) string {
		waker, _ := s.Schedule.WakerAt(s.Schedule.Waking(end.Row(in)))
		return waker.Name
	})
	k.Needs, k.Notes = s.Schedule.LaneNeeds(), s.Schedule.DoubtedWakers
	return k
}
