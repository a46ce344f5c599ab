package scan

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"tracetui/internal/memory"
	"tracetui/internal/parallel"
	"tracetui/internal/progress"
	"tracetui/model"
)

const (
	// strideRows is long enough to be worth sharing out, and short enough that its records stay in the cache that cores share.
	strideRows = 1 << 15
	// decodeRows is the most that Stages.Decode is given, so that it reads records soon after they were asked for.
	decodeRows = 32
)

// A stride is some rows of a trace, and the gaps among them.
type stride struct {
	trace    *model.Trace
	from, to int
	gaps     []model.Gap
}

// A task is the work of one consumer, or of one of its stages, on each stride.
type task struct {
	run func(stride)
	// took is how long its last stride did. The longest start first, so that all cores end together.
	took time.Duration
}

func feed(ctx context.Context, trace *model.Trace, consumers []Consumer) error {
	if !slices.ContainsFunc(consumers, func(c Consumer) bool { return c.stages == nil && Count(c.Types) > 0 }) {
		// Those in stages keep all that they allocate, so collecting would find nothing.
		defer memory.Relax()()
	}
	tasks, split := tasksOf(consumers)
	for s := range strides(trace) {
		progress.Report(ctx, s.from, trace.Len())
		memory.Pace(ctx)
		err := parallel.For(ctx, len(tasks), func(_, i int) error {
			began := time.Now()
			tasks[i].run(s)
			tasks[i].took = time.Since(began)
			return nil
		})
		if err != nil {
			return err
		}
		for _, stages := range split {
			stages.handOver()
		}
		slices.SortStableFunc(tasks, func(x, y task) int { return cmp.Compare(y.took, x.took) })
	}
	for _, stages := range split {
		stages.apply()
	}
	return parallel.For(ctx, len(consumers), func(_, i int) error {
		if consumers[i].Finish == nil {
			return nil
		}
		return consumers[i].Finish(ctx)
	})
}

// tasksOf also lists the consumers in stages, whose second runs a stride behind their first.
func tasksOf(consumers []Consumer) (tasks []task, split []stager) {
	for _, c := range consumers {
		if c.stages == nil {
			tasks = append(tasks, task{run: c.step})
			continue
		}
		c.stages.reserve(min(Count(c.Types), strideRows))
		apply := func(stride) { c.stages.apply() }
		tasks = append(tasks, task{run: c.decode}, task{run: apply})
		split = append(split, c.stages)
	}
	return tasks, split
}

func strides(trace *model.Trace) iter.Seq[stride] {
	return func(yield func(stride) bool) {
		gaps := trace.Gaps()
		for from := 0; from < trace.Len() || len(gaps) > 0; {
			to := from + min(strideRows, trace.Len()-from)
			inStride := 0
			for inStride < len(gaps) && gaps[inStride].Row <= to {
				inStride++
			}
			if !yield(stride{trace, from, to, gaps[:inStride]}) {
				return
			}
			from, gaps = to, gaps[inStride:]
		}
	}
}

func (c Consumer) step(s stride) {
	c.betweenGaps(s, c.Gap, func(from, to int) {
		for e := range s.trace.EventsOf(c.Types, from, to) {
			c.Step(e)
		}
	})
}

func (c Consumer) decode(s stride) {
	room := make([]int32, 0, decodeRows)
	c.betweenGaps(s, c.stages.noteGap, func(from, to int) {
		rows := room
		for e := range s.trace.EventsOf(c.Types, from, to) {
			rows = append(rows, int32(e.Row()))
			if len(rows) == decodeRows {
				c.stages.decode(rows)
				rows = room
			}
		}
		c.stages.decode(rows)
	})
}

// betweenGaps visits a stride's rows and, if the consumer takes them, its gaps, in order.
func (c Consumer) betweenGaps(s stride, visitGap func(model.Gap), visitRows func(from, to int)) {
	if c.Gap == nil {
		s.gaps = nil
	}
	for _, gap := range s.gaps {
		if s.from < gap.Row {
			visitRows(s.from, gap.Row)
			s.from = gap.Row
		}
		visitGap(gap)
	}
	if s.from < s.to && len(c.Types) > 0 {
		visitRows(s.from, s.to)
	}
}
