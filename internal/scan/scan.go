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
	"tracetui/model"
)

// A Consumer keeps its own state, and sees the events that it declares in time order.
type Consumer struct {
	Types []*model.Type
	Step  func(model.Event)
	// Gap, if set, is called where events were lost, before the first event after the loss.
	Gap func(model.Gap)
	// Finish, if set, is called after the last event, unless the scan was cancelled.
	Finish func(context.Context) error

	stages stager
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
	return parallel.For(ctx, len(teams), func(_, i int) error { return teams[i].feed(ctx, trace) })
}

func (c Consumer) events() (count int) {
	for _, typ := range c.Types {
		count += typ.Count()
	}
	return count
}

// deal shares consumers out so that each team has about as many events.
func deal(consumers []Consumer, cores int) []team {
	slices.SortStableFunc(consumers, func(x, y Consumer) int { return y.events() - x.events() })
	teams := make([]team, min(cores, len(consumers)))
	for _, c := range consumers {
		lightest := &teams[0]
		for i := range teams {
			if teams[i].events < lightest.events {
				lightest = &teams[i]
			}
		}
		lightest.consumers = append(lightest.consumers, c)
		lightest.events += c.events()
	}
	if len(teams) > 0 {
		teams[0].leads = true
		lendFreeCores(teams, cores)
	}
	return teams
}

// lendFreeCores helps the heaviest teams. One that has far less to do than they soon leaves its core free.
func lendFreeCores(teams []team, cores int) {
	isHeavy := func(t team) bool { return t.events > teams[0].events/4 }
	for _, t := range teams {
		if isHeavy(t) {
			cores--
		}
	}
	for i, t := range teams {
		if cores > 0 && isHeavy(t) && len(t.consumers) == 1 && t.consumers[0].stages != nil {
			teams[i].helped = true
			cores--
		}
	}
}
