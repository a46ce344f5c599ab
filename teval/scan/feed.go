package scan

import (
	"context"

	"tracetui/internal/parallel"
	"tracetui/model"
)

// strideRows is long enough to be worth handing out, and short enough that its pages stay in the processor's cache.
const strideRows = 1 << 14

// A stride is some rows of a trace, and the gaps among them.
type stride struct {
	trace    *model.Trace
	from, to int
	gaps     []model.Gap
}

func feed(ctx context.Context, trace *model.Trace, consumers []Consumer) error {
	var tasks []*task
	for _, c := range consumers {
		tasks = append(tasks, &task{run: c.step})
	}
	if err := runTasks(ctx, tasks, strides(trace)); err != nil {
		return err
	}
	return parallel.For(ctx, len(consumers), func(_, i int) error {
		if consumers[i].Finish == nil {
			return nil
		}
		return consumers[i].Finish(ctx)
	})
}

func strides(trace *model.Trace) (all []stride) {
	gaps := trace.Gaps()
	for from := 0; from < trace.Len() || len(gaps) > 0; {
		to := from + min(strideRows, trace.Len()-from)
		inStride := 0
		for inStride < len(gaps) && gaps[inStride].Row <= to {
			inStride++
		}
		all = append(all, stride{trace, from, to, gaps[:inStride]})
		from, gaps = to, gaps[inStride:]
	}
	return all
}

// step gives a consumer its rows of a stride and, if it takes them, the gaps, in order.
func (c Consumer) step(s stride) {
	if c.Gap == nil {
		s.gaps = nil
	}
	for _, gap := range s.gaps {
		c.stepRows(s.trace, s.from, gap.Row)
		s.from = max(s.from, gap.Row)
		c.Gap(gap)
	}
	c.stepRows(s.trace, s.from, s.to)
}

func (c Consumer) stepRows(trace *model.Trace, from, to int) {
	if from >= to || len(c.Types) == 0 {
		return
	}
	for e := range trace.EventsOf(c.Types, from, to) {
		c.Step(e)
	}
}
