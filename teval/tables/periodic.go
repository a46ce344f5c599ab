package tables

import (
	"context"

	"tracetui/internal/parallel"
	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

var periodicTable = definition{
	name: "periodic", measures: "cycles of a beat",
	instance: "the time that a thread with a beat was due, to its next sleep for that beat",
	lacks:    "sched_switch and sched_waking", events: wakeEvents,
	awaits:    []string{"sched_switch", "sched_waking"},
	supported: hasBeats,
	inferred:  true,
	judging: Judging{
		Nature: Work, Of: "cycles", Says: "needed {} for a cycle",
		Deadline: "period", Expected: "expected_ts", OverdueSays: "ended a cycle {} after it was due", AreCycles: true,
	},
	plan: planPeriodic,
}

func hasBeats(s *Source) bool { return tellsPreemption(s) && s.Schedule.Wakes != nil && !s.Clock.Ticks }

// Beats is the threads that keep a beat.
type Beats struct {
	byThread map[model.Thread]*beating
	all      []*beating
	next     map[int]*carriedBeat // by pid
}

// Of returns a thread's beat, which has no Period if it keeps none.
func (b *Beats) Of(thread model.Thread) Beat {
	if found := b.byThread[thread]; found != nil {
		return found.Beat
	}
	return Beat{}
}

// Beats finds them once. It reads the indexes of the periodic table, which must have been built.
func (s *Source) Beats(ctx context.Context) (*Beats, error) {
	if known := s.beats.Load(); known != nil {
		return known, nil
	}
	var found []*beating
	if hasBeats(s) {
		found = make([]*beating, s.Trace.Threads())
	}
	next := make([]*carriedBeat, len(found))
	err := parallel.For(ctx, len(found), func(_, thread int) error {
		found[thread], next[thread] = s.followBeat(ctx, model.Thread(thread))
		return nil
	})
	if err != nil || ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	beats := &Beats{byThread: map[model.Thread]*beating{}, next: map[int]*carriedBeat{}}
	for thread, b := range found {
		if next[thread] != nil {
			beats.next[s.Trace.PID(model.Thread(thread))] = next[thread]
		}
		if b != nil {
			beats.byThread[b.thread] = b
			beats.all = append(beats.all, b)
		}
	}
	s.beats.Store(beats)
	return beats, nil
}

func planPeriodic(r *builder) (plan, error) {
	needs := append(r.Schedule.LaneNeeds(), r.Schedule.Syscalls.Calls)
	return plan{needs, func(ctx context.Context) (*query.Set, error) {
		beats, err := r.Beats(ctx)
		if err != nil {
			return nil, err
		}
		return r.periodicSet(beats), nil
	}}, nil
}

// periodicSet gives each whole instance the index of its cycle as its Item.
func (s *Source) periodicSet(beats *Beats) *query.Set {
	var sections query.Sections
	var unpaired query.Pairs
	counts := new(teval.Counts)
	for _, b := range beats.all {
		sections.Add(b.cycles.Len())
		counts.Matched += b.cycles.Len()
		counts.Dropped += b.dropped
		if b.unfinishedRow != query.NoRow {
			counts.NeverStopped++
			unpaired.Add(b.unfinishedRow, query.NoRow, b.thread, noItem)
		}
	}
	read := func(section, from int, buffer []query.Instance) {
		b := beats.all[section]
		for i := range buffer {
			c := b.cycles.At(from + i)
			buffer[i] = query.Interval(c.start, s.Trace.Event(int(c.stopRow)).Time(), c.startRow, c.stopRow, b.thread, int32(from+i))
		}
	}
	ofCycle := func(figure func(*beating, *cycle) sheet.Cell) func(*query.Instance) sheet.Cell {
		return func(in *query.Instance) sheet.Cell {
			if in.Item == noItem {
				return sheet.Cell{}
			}
			b := beats.byThread[in.Thread]
			return figure(b, b.cycles.At(int(in.Item)))
		}
	}
	period := func(in *query.Instance) sheet.Cell { return sheet.NumberCell(beats.Of(in.Thread).Period) }
	missed := ofCycle(func(_ *beating, c *cycle) sheet.Cell { return sheet.NumberCell(int64(c.missed)) })
	jitter := ofCycle(func(b *beating, c *cycle) sheet.Cell { return sheet.NumberCell(c.latency - b.leastLatency) })
	expected := ofCycle(func(_ *beating, c *cycle) sheet.Cell { return sheet.NumberCell(c.expected) })
	return &query.Set{
		Whole: sections.List(read), Unpaired: unpaired.List(s.Trace), Pairing: counts, ByOwner: true,
		Notes: s.Schedule.Warnings(),
		Keying: query.Keying{
			By:      []string{"comm", "pid"},
			Keys:    []query.Key{{Name: "expected_ts", Unit: sheet.Timestamp, Cell: expected, Unlisted: true}},
			Details: []string{"missed", "jitter"},
		},
		Figures: query.Figures{Measures: []query.Measure{
			{Name: "period", Unit: sheet.Duration, Of: period, Max: true},
			{Name: "missed", Unit: sheet.Count, Of: missed},
			{Name: "jitter", Unit: sheet.Duration, Of: jitter, Max: true},
		}},
	}
}
