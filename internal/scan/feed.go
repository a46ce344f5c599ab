package scan

import (
	"context"

	"tracetui/internal/parallel"
	"tracetui/internal/progress"
	"tracetui/model"
)

const (
	strideRows = 1 << 15
	// decodeRows is the most that Stages.Decode is given, and cachedBatch about the most that stays in a core's first cache.
	decodeRows  = 32
	cachedBatch = 512
)

// A team is the consumers that one core feeds.
type team struct {
	consumers []Consumer
	events    int
	// helped is set if it is one consumer in stages, and has a second core.
	helped bool
	// leads is set if its progress stands for all.
	leads bool
}

// A stride is some rows of a trace, and the gaps among them.
type stride struct {
	trace    *model.Trace
	from, to int
	gaps     []model.Gap
}

func (t team) feed(ctx context.Context, trace *model.Trace) error {
	gaps := trace.Gaps()
	for from := 0; from < trace.Len() || len(gaps) > 0; {
		if t.leads {
			progress.Report(ctx, from, trace.Len())
		}
		to := from + min(strideRows, trace.Len()-from)
		inStride := 0
		for inStride < len(gaps) && gaps[inStride].Row <= to {
			inStride++
		}
		if err := t.feedStride(ctx, stride{trace, from, to, gaps[:inStride]}); err != nil {
			return err
		}
		from, gaps = to, gaps[inStride:]
	}
	if t.helped {
		t.consumers[0].stages.apply()
	}
	for _, c := range t.consumers {
		if c.Finish == nil {
			continue
		}
		if err := c.Finish(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t team) feedStride(ctx context.Context, s stride) error {
	if t.helped {
		return t.consumers[0].decodeWhileApplying(ctx, s)
	}
	for _, c := range t.consumers {
		if c.stages == nil {
			c.step(s)
			continue
		}
		catchUp := func() {
			c.stages.handOver()
			c.stages.apply()
		}
		c.decode(s, catchUp)
		catchUp()
	}
	return context.Cause(ctx)
}

// decodeWhileApplying decodes a stride on one core, while another applies the stride before it.
func (c Consumer) decodeWhileApplying(ctx context.Context, s stride) error {
	stages := []func(){c.stages.apply, func() { c.decode(s, func() {}) }}
	err := parallel.For(ctx, len(stages), func(_, i int) error {
		stages[i]()
		return nil
	})
	c.stages.handOver()
	return err
}

func (c Consumer) step(s stride) {
	c.betweenGaps(s, c.Gap, func(from, to int) {
		for e := range s.trace.EventsOf(c.Types, from, to) {
			c.Step(e)
		}
	})
}

// decode calls filled whenever a batch is as large as the cache holds.
func (c Consumer) decode(s stride, filled func()) {
	rows := make([]int32, 0, decodeRows)
	c.betweenGaps(s, c.stages.noteGap, func(from, to int) {
		rows := rows
		for e := range s.trace.EventsOf(c.Types, from, to) {
			rows = append(rows, int32(e.Row()))
			if len(rows) < decodeRows {
				continue
			}
			if c.stages.decode(rows) >= cachedBatch {
				filled()
			}
			rows = rows[:0]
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
