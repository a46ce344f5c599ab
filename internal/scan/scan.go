// Package scan feeds a trace's events to many consumers in one cancellable pass.
//
// The pass goes through the trace a stride at a time, and gives each consumer
// its own events of that stride while they are in the processor's cache.
// Consumers share no state, so they are dealt out among the cores.
package scan

import (
	"cmp"
	"context"
	"slices"

	"tracetui/internal/parallel"
	"tracetui/internal/progress"
	"tracetui/model"
)

const (
	strideRows = 1 << 15
	// BatchSize is the most events that a Consumer's Steps is given.
	BatchSize = 128
)

// A Consumer keeps its own state, and sees the events that it declares in time order.
type Consumer struct {
	Types []*model.Type
	Step  func(model.Event)
	// Steps, in place of Step, takes the rows of a few events at a time. A consumer of millions can then read them
	// all in one short loop, in which the processor waits for many at once, before it acts on any.
	Steps func(rows []int32)
	// Gap, if set, is called where events were lost, before the first event after the loss.
	Gap func(model.Gap)
	// Finish, if set, is called after the last event, unless the scan was cancelled.
	Finish func(context.Context) error
}

// A Need is what a scan can be asked for: a Consumer, or an Index that may be built already.
type Need interface{ joinScan(*pending) }

// pending is the work of one scan.
type pending struct {
	consumers []Consumer
	indexes   []*slot
}

func (c Consumer) joinScan(p *pending) { p.consumers = append(p.consumers, c) }

// Run meets all the needs in one pass. An index that is named twice is built once.
func Run(ctx context.Context, trace *model.Trace, needs ...Need) error {
	var p pending
	for _, need := range needs {
		need.joinScan(&p)
	}
	// Taking the locks in one order keeps two scans from waiting for each other.
	slices.SortFunc(p.indexes, func(x, y *slot) int { return cmp.Compare(x.serial, y.serial) })
	for _, index := range slices.Compact(p.indexes) {
		if err := index.lock(ctx); err != nil {
			return err
		}
		defer index.unlock()
		if consumer, wanted := index.begin(); wanted {
			p.consumers = append(p.consumers, consumer)
		}
	}
	teams := deal(p.consumers, parallel.Workers())
	return parallel.For(ctx, len(teams), func(_, i int) error {
		// The first team has the heaviest consumer, so its progress stands for all.
		return feed(ctx, trace, teams[i], i == 0)
	})
}

func (c Consumer) events() (count int) {
	for _, typ := range c.Types {
		count += typ.Count()
	}
	return count
}

// deal shares consumers out so that each team has about as many events.
func deal(consumers []Consumer, cores int) [][]Consumer {
	slices.SortStableFunc(consumers, func(x, y Consumer) int { return y.events() - x.events() })
	teams := make([][]Consumer, min(cores, len(consumers)))
	loads := make([]int, len(teams))
	for _, c := range consumers {
		lightest := slices.Index(loads, slices.Min(loads))
		teams[lightest] = append(teams[lightest], c)
		loads[lightest] += c.events()
	}
	return teams
}

func feed(ctx context.Context, trace *model.Trace, team []Consumer, reports bool) error {
	gaps, batch := trace.Gaps(), make([]int32, 0, BatchSize)
	for from := 0; from < trace.Len() || len(gaps) > 0; {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if reports {
			progress.Report(ctx, from, trace.Len())
		}
		to := from + min(strideRows, trace.Len()-from)
		inStride := 0
		for inStride < len(gaps) && gaps[inStride].Row <= to {
			inStride++
		}
		for _, c := range team {
			c.feed(trace, from, to, gaps[:inStride], batch)
		}
		from, gaps = to, gaps[inStride:]
	}
	for _, c := range team {
		if c.Finish == nil {
			continue
		}
		if err := c.Finish(ctx); err != nil {
			return err
		}
	}
	return nil
}

// feed gives a consumer its events among some rows, and the gaps among those.
func (c Consumer) feed(trace *model.Trace, from, to int, gaps []model.Gap, batch []int32) {
	if c.Gap == nil {
		gaps = nil
	}
	for _, gap := range gaps {
		c.feedRows(trace, from, gap.Row, batch)
		c.Gap(gap)
		from = max(from, gap.Row)
	}
	c.feedRows(trace, from, to, batch)
}

func (c Consumer) feedRows(trace *model.Trace, from, to int, batch []int32) {
	if from >= to {
		return
	}
	for e := range trace.EventsOf(c.Types, from, to) {
		if c.Steps == nil {
			c.Step(e)
			continue
		}
		batch = append(batch, int32(e.Row()))
		if len(batch) == BatchSize {
			c.Steps(batch)
			batch = batch[:0]
		}
	}
	if len(batch) > 0 {
		c.Steps(batch)
	}
}
