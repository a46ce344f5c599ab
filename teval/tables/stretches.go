package tables

// The scheduler's tables keep no state of their own. Each picks whole stretches out of
// the threads' timelines, so they cannot disagree with the lanes or each other.

import (
	"context"
	"math"
	"slices"

	"tracetui/internal/chunked"
	"tracetui/internal/parallel"
	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/internal/greatest"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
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
	return &reads{events: kernel.Events, keys: slices.Concat(usual, keys)}
}

// A stretchList collects the instances of a range of threads, one thread after another. A whole one's Item is its first stretch.
type stretchList struct {
	*Source
	firstThread model.Thread
	firsts      chunked.List[int32]
	byThread    query.Sections
	unpaired    query.Pairs
	counts      teval.Counts
	crests      greatest.Crests

	// These are of the thread in hand, and of the core that has it. peak is nil if no summary is wanted.
	thread  model.Thread
	history kernel.History
	peak    *query.Peak
}

// A stretchPicker makes instances of the whole stretches of a kind.
type stretchPicker struct {
	kind kernel.StretchKind
	pick func(*stretchList, *kernel.WholeStretch)
}

// viewStretches plans a table that pick makes of the whole stretches of a kind.
func (r *builder) viewStretches(set *query.Set, kind kernel.StretchKind, pick func(*stretchList, *kernel.WholeStretch)) plan {
	finish := func(ctx context.Context) (*query.Set, error) {
		lists, peak, err := r.pickStretches(ctx, stretchPicker{kind, pick})
		if err != nil {
			return nil, err
		}
		var whole, unpaired []query.List
		set.Pairing = new(teval.Counts)
		for _, l := range lists {
			whole, unpaired = append(whole, l.byThread.List(l.read)), append(unpaired, l.unpaired.List(r.Trace))
			addCounts(set.Pairing, l.counts)
		}
		set.Whole, set.Unpaired = query.Joined(whole), query.Joined(unpaired)
		set.ByOwner, set.Peak = true, peak
		set.Notes = append(set.Notes, r.Schedule.Warnings()...)
		return set, nil
	}
	return plan{[]scan.Need{r.Schedule.Timelines}, finish}
}

// pickStretches works on all cores. It has many more ranges than those, as a few threads may have most of the stretches.
func (r *builder) pickStretches(ctx context.Context, picker stretchPicker) ([]*stretchList, *query.Peak, error) {
	const mostRanges = 64
	threads := r.Trace.Threads()
	size := parallel.Pieces(threads, mostRanges)
	lists := make([]*stretchList, parallel.Pieces(threads, size))
	peaks := make([]*query.Peak, parallel.Workers())
	for worker := range peaks {
		if r.forSummary {
			peaks[worker] = query.NewPeak(r.Schedule.MostStretches())
		}
	}
	err := parallel.For(ctx, len(lists), func(worker, i int) error {
		lists[i] = &stretchList{Source: r.Source, firstThread: model.Thread(i * size), peak: peaks[worker]}
		lists[i].collect(min(size, threads-i*size), picker)
		return nil
	})
	if err != nil || !r.forSummary {
		return lists, nil, err
	}
	for _, other := range peaks[1:] {
		peaks[0].Join(other)
	}
	for _, l := range lists {
		peaks[0].Crests, l.crests = append(peaks[0].Crests, l.crests...), nil
	}
	return lists, peaks[0], nil
}

func (l *stretchList) collect(threads int, picker stretchPicker) {
	l.byThread = make(query.Sections, 0, threads)
	whole := new(kernel.WholeStretch)
	visit := func() { picker.pick(l, whole) }
	for l.thread, l.history = range l.Schedule.Histories(l.firstThread, l.firstThread+model.Thread(threads)) {
		l.history.Wholes(picker.kind, whole, visit)
		l.byThread.EndAt(l.firsts.Len())
	}
	l.peak = nil
}

// addCounts adds those that a stretch can fall under.
func addCounts(sum *teval.Counts, c teval.Counts) {
	sum.Matched += c.Matched
	sum.NeverStarted += c.NeverStarted
	sum.NeverStopped += c.NeverStopped
	sum.Dropped += c.Dropped
	sum.Cancelled += c.Cancelled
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

// add accounts for a stretch that has its start, by how it ended.
func (l *stretchList) add(e *kernel.WholeStretch) {
	switch e.Ending {
	case kernel.Closed:
		l.counts.Matched++
		l.firsts.Append(int32(e.First))
		if l.peak != nil {
			l.offer(e)
		}
	case kernel.Open:
		l.counts.NeverStopped++
		l.unpaired.Add(e.StartRow, query.NoRow, l.thread, noItem)
	case kernel.Lost:
		l.counts.Dropped++
	case kernel.Contradicted:
		l.counts.Cancelled++
	}
}

// offer reads no more than the duration of a stretch that cannot be the worst.
func (l *stretchList) offer(e *kernel.WholeStretch) {
	in := query.Instance{Value: e.Duration}
	if in.Value >= l.peak.Worst.Value {
		fillStretch(&in, l.history, l.thread, int32(e.First))
	}
	l.peak.Offer(&in)
	l.crests.Offer(in.Value)
}

// neverStarted accounts for an event that ends an interval whose start was not seen.
func (l *stretchList) neverStarted(stopRow int32) {
	if stopRow != query.NoRow {
		l.counts.NeverStarted++
		l.unpaired.Add(query.NoRow, stopRow, l.thread, noItem)
	}
}

func (l *stretchList) read(section, from int, buffer []query.Instance) {
	thread := l.firstThread + model.Thread(section)
	history := l.Schedule.History(thread)
	from += l.byThread.Start(section)
	for i := range buffer {
		fillStretch(&buffer[i], history, thread, *l.firsts.At(from + i))
	}
}

func fillStretch(in *query.Instance, history kernel.History, thread model.Thread, first int32) {
	start, stop, startRow, stopRow := history.Bounds(int(first))
	in.Fill(start, stop, startRow, stopRow, thread, first)
}

// commAtSwitch names a thread as the switch at one end of an instance does.
func (s *Source) commAtSwitch(end query.End, leaving bool) query.Key {
	k := query.TextKey("comm", func(in *query.Instance) string {
		if end.Row(in) == query.NoRow {
			return s.Trace.Name(in.Thread, in.LastRow())
		}
		return s.Schedule.Name(in.Thread, s.Trace.Event(end.Row(in)), leaving)
	})
	if s.Schedule.NamesBothThreads() {
		k.IDs = func(batch []query.Instance, ids []int64) {
			for i := range batch {
				in, row := &batch[i], end.Row(&batch[i])
				if row == query.NoRow {
					// It is named another way, so it needs a number that no other has.
					ids[i] = math.MinInt64 + int64(in.LastRow()+1)<<31 + int64(in.Thread)
					continue
				}
				ids[i] = s.Trace.NameID(in.Thread, row)
			}
		}
	}
	return k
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
