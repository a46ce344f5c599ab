package tables

import (
	"context"

	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

var timerLatencyTable = definition{
	name: "timer-latency", measures: "timer due until on CPU",
	instance: "the time that a sleeper's timer asked for, to that thread's switch-in",
	lacks:    "hrtimer_start and _expire_entry, with scheduler events",
	events:   []string{"'timer:hrtimer_*'", "sched:sched_waking", "sched:sched_switch"},
	supported: func(s *Source) bool {
		return s.Delays.Timers.TellsLateness() && hasSwitches(s) && s.Schedule.Wakes != nil
	},
	judging: Judging{Nature: Delay, Of: "timers", Says: "woke {} late"},
	plan:    planTimerLatency,
}

// A timerLatencies is the table. An instance's Item is the index of its expiry.
type timerLatencies struct {
	*Source
	expiries []kernel.Expiry
	arrivals []timerArrival
}

type timerArrival struct {
	ts          int64
	row, expiry int32
}

func planTimerLatency(r *builder) (plan, error) {
	t := &timerLatencies{Source: r.Source}
	return plan{[]scan.Need{r.Delays.Timers.Expiries, r.Schedule.Timelines}, t.finish}, nil
}

func (t *timerLatencies) finish(ctx context.Context) (*query.Set, error) {
	t.expiries = t.Delays.Timers.All()
	for i, x := range t.expiries {
		if ts, row, seen := t.Delays.Timers.Arrival(x); seen {
			t.arrivals = append(t.arrivals, timerArrival{ts, row, int32(i)})
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	return &query.Set{
		Whole:   query.Generated(len(t.arrivals), t.instance),
		ByOwner: true,
		Ends:    query.Ends{Starts: t.Delays.Timers.TimedEntries(), Stops: t.Schedule.Switches},
		Keying: query.Keying{
			By:      []string{"comm", "pid"},
			Details: []string{"slack", "late", "wait"},
			Keys: []query.Key{
				{Name: "slack", Unit: sheet.Duration, Cell: t.slack},
				{Name: "late", Unit: sheet.Duration, Cell: t.late},
				{Name: "wait", Unit: sheet.Duration, Cell: t.wait},
				query.TextKey("function", func(in *query.Instance) string { return t.Delays.Timers.Function(t.firstEvent(in)) }),
			},
		},
		Figures: query.Figures{Measures: []query.Measure{
			{Name: "max_slack", Unit: sheet.Duration, Of: t.slack, Max: true},
			{Name: "max_late", Unit: sheet.Duration, Of: t.late, Max: true},
			{Name: "max_wait", Unit: sheet.Duration, Of: t.wait, Max: true},
		}},
	}, nil
}

func (t *timerLatencies) instance(i int) query.Instance {
	arrival := t.arrivals[i]
	x := &t.expiries[arrival.expiry]
	return query.Interval(x.Asked, arrival.ts, x.Row, arrival.row, x.Owner, arrival.expiry)
}

func (t *timerLatencies) slack(in *query.Instance) sheet.Cell {
	return sheet.NumberCell(t.Delays.Timers.Slack(t.expiries[in.Item]))
}

func (t *timerLatencies) late(in *query.Instance) sheet.Cell {
	return sheet.NumberCell(t.expiries[in.Item].Late)
}

func (t *timerLatencies) wait(in *query.Instance) sheet.Cell {
	return sheet.NumberCell(in.Stop - t.Trace.Event(int(t.expiries[in.Item].WakeRow)).Time())
}
