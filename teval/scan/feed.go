package scan

import (
	"context"
	"slices"

	"tracetui/internal/memory"
	"tracetui/internal/parallel"
	"tracetui/model"
)

const (
	// strideRows is long enough to be worth handing out, and short enough that a batch stays in a core's cache.
	strideRows = 1 << 14
	// decodeRows is the most that Stages.Decode is given, so that it reads records soon after they were asked for.
	decodeRows = 32
)

// A stride is some rows of a trace, and the gaps among them.
type stride struct {
	trace    *model.Trace
	from, to int
	gaps     []model.Gap
}

func (s stride) number() int { return s.from / strideRows }

func feed(ctx context.Context, trace *model.Trace, consumers []Consumer) error {
	if !slices.ContainsFunc(consumers, func(c Consumer) bool { return c.stages == nil && Count(c.Types) > 0 }) {
		// Those in stages keep all that they allocate, so collecting would find nothing.
		defer memory.Relax()()
	}
	var tasks []*task
	for _, c := range consumers {
		tasks = append(tasks, c.tasks()...)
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

// tasks gives a consumer in stages two, of which the first may be as far ahead as it has batches to fill.
func (c Consumer) tasks() []*task {
	if c.stages == nil {
		return []*task{{run: c.step}}
	}
	c.stages.reserve(min(Count(c.Types), strideRows))
	apply := &task{run: c.stages.apply}
	decode := &task{run: c.decode, partner: apply, lead: batches}
	apply.partner = decode
	return []*task{apply, decode}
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

func (c Consumer) step(s stride) {
	c.betweenGaps(s, c.Gap, func(from, to int) {
		for e := range s.trace.EventsOf(c.Types, from, to) {
			c.Step(e)
		}
	})
}

func (c Consumer) decode(s stride) {
	c.stages.begin(s)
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
