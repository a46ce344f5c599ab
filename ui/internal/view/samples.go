package view

import (
	"context"
	"slices"

	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/kernel"
)

// A sampleRun is samples of one thread that follow each other in one function.
type sampleRun struct {
	start             int64
	firstRow, lastRow int32
}

// PrepareLanes builds all that a timeline reads.
func (s *Session) PrepareLanes(ctx context.Context) error {
	if err := s.Prepare(ctx); err != nil || s.samples.Load() != nil {
		return err
	}
	lanes, err := s.sampleLanes(ctx)
	if err == nil {
		s.samples.Store(&lanes)
	}
	return err
}

// WorkLanes gives a thread's calls and spans and, after PrepareLanes, its samples.
func (s *Session) WorkLanes(thread model.Thread) []kernel.Lane {
	lanes := s.Calls.Lanes(thread)
	if samples := s.samples.Load(); samples != nil && (*samples)[thread] != nil {
		lanes = append(lanes, (*samples)[thread])
	}
	return lanes
}

// sampleLanes gives each thread's samples as stretches, named for the function that they fell in.
// A sample stands for the time since its thread's last one or, after a pause, for the usual time between two.
func (s *Session) sampleLanes(ctx context.Context) (map[model.Thread]kernel.Lane, error) {
	trace := s.Trace
	rows := map[model.Thread][]int32{}
	for e := range trace.EventsOf(s.sampledTypes(), 0, trace.Len()) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if thread := e.Thread(); thread != model.NoThread && !trace.IsIdle(thread) {
			rows[thread] = append(rows[thread], int32(e.Row()))
		}
	}
	usual, lanes := usualInterval(trace, rows), map[model.Thread]kernel.Lane{}
	for thread, own := range rows {
		lanes[thread] = laneOfRuns(trace, thread, runsOf(ctx, trace, own, usual))
	}
	return lanes, ctx.Err()
}

// sampledTypes returns the events of the default profile, if perf sampled them by a clock or a counter.
func (s *Session) sampledTypes() []*model.Type {
	names := s.SampledEvents()
	if names == nil {
		return nil
	}
	types := s.Trace.Lookup(names[0])
	if types == nil {
		// The name is one that joins several kinds of core.
		types = s.Trace.Types()
	}
	return slices.DeleteFunc(slices.Clone(types), func(t *model.Type) bool { return t.System() != "perf" || t.Period() == nil || !t.HasStack() })
}

// usualInterval is the median time between two samples of a thread, judged by each thread's first few.
func usualInterval(trace *model.Trace, rows map[model.Thread][]int32) int64 {
	const enough = 1000
	var intervals []int64
	for _, own := range rows {
		for i := 1; i < min(len(own), enough); i++ {
			intervals = append(intervals, trace.Event(int(own[i])).Time()-trace.Event(int(own[i-1])).Time())
		}
	}
	if intervals == nil {
		return 1
	}
	return max(teval.Percentiles(intervals, 50)[0], 1)
}

func symbolAt(trace *model.Trace, row int32) string {
	stack := trace.Event(int(row)).Stack()
	if stack == model.NoStack {
		return "[unknown]"
	}
	frame, _ := trace.Innermost(stack)
	return frame.Symbol
}

func runsOf(ctx context.Context, trace *model.Trace, rows []int32, usual int64) (runs []sampleRun) {
	var before int64
	var running string
	for i, row := range rows {
		if ctx.Err() != nil {
			return nil
		}
		ts, symbol := trace.Event(int(row)).Time(), symbolAt(trace, row)
		switch paused := i == 0 || ts-before > 2*usual; {
		case paused:
			runs = append(runs, sampleRun{max(ts-usual, trace.Info().Start), row, row})
		case symbol != running:
			runs = append(runs, sampleRun{before, row, row})
		default:
			runs[len(runs)-1].lastRow = row
		}
		before, running = ts, symbol
	}
	return runs
}

func laneOfRuns(trace *model.Trace, thread model.Thread, runs []sampleRun) kernel.Lane {
	return kernel.LaneOf(runs, func(run sampleRun) kernel.Stretch {
		return kernel.Stretch{
			Start: run.start, Stop: trace.Event(int(run.lastRow)).Time(), State: kernel.Running, Thread: thread, CPU: -1,
			Name: symbolAt(trace, run.firstRow), StartRow: int(run.firstRow), StopRow: int(run.lastRow),
		}
	})
}
