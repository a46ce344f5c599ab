// Package scan feeds a trace's events to many consumers in one cancellable pass.
//
// The pass goes through the trace a stride at a time, and gives each consumer
// its own events of that stride. Consumers share no state, so any core can take
// any of them through its next stride.
//
// It is not promised to other programs.
package scan

import (
	"cmp"
	"context"
	"slices"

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
	if len(p.consumers) == 0 {
		return context.Cause(ctx)
	}
	return feed(ctx, trace, p.consumers)
}
