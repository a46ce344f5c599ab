package account

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sort"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/tables"
)

// A completion is the end of a disk's request.
type completion struct {
	disk      string
	row       int32
	submitter model.Thread
	issued    int64
	// busySince is when the disk last had nothing to do.
	busySince, stop int64
}

// listCompletions takes them from the block table, in the order of their rows.
func (w *Walker) listCompletions(ctx context.Context) error {
	if w.completions.Load() != nil {
		return nil
	}
	var all []completion
	scope, err := w.Scope(ctx, query.Query{Table: "block"})
	if errors.Is(err, tables.ErrUnsupported) {
		w.completions.Store(&all)
		return nil
	}
	if err != nil {
		return err
	}
	disk, err := scope.Key("dev")
	if err != nil {
		return err
	}
	scope.Set.Whole.Each(ctx, 0, scope.Set.Whole.Count, func(_ int, in *query.Instance) {
		dev := disk.Cell(in).Text
		all = append(all, completion{cmp.Or(w.Schedule.System.Disk(dev), dev), in.StopRow, in.Thread, in.Start, in.Start, in.Stop})
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	joinBusyTimes(all)
	slices.SortFunc(all, func(x, y completion) int { return cmp.Compare(x.row, y.row) })
	w.completions.Store(&all)
	return nil
}

// joinBusyTimes moves each request's start back to that of the others which its disk had without a break.
func joinBusyTimes(all []completion) {
	slices.SortFunc(all, func(x, y completion) int { return cmp.Compare(x.busySince, y.busySince) })
	busy := map[string]completion{}
	for i := range all {
		c := &all[i]
		period, known := busy[c.disk]
		if !known || c.busySince > period.stop {
			period = *c
		}
		c.busySince, period.stop = period.busySince, max(period.stop, c.stop)
		busy[c.disk] = period
	}
}

// DiskUser returns the thread whose requests a disk had for most of a time, and for how long in all.
func (w *Walker) DiskUser(disk string, from, to int64) (user model.Thread, busy int64) {
	all, totals := *w.completions.Load(), map[model.Thread]int64{}
	first := sort.Search(len(all), func(i int) bool { return all[i].stop > from })
	for _, c := range all[first:] {
		if c.stop > to {
			break
		}
		if c.disk != disk || !w.Schedule.IsTask(c.submitter) {
			continue
		}
		if totals[c.submitter] += c.stop - max(c.issued, from); totals[c.submitter] > busy {
			user, busy = c.submitter, totals[c.submitter]
		}
	}
	return user, busy
}

// completionBehind returns the completion that the waker of a sleep had just handled.
func (w *Walker) completionBehind(sleep Stretch, waker kernel.Waker) (completion, bool) {
	const justBefore = 1_000_000
	all := *w.completions.Load()
	mayBeForDisk := sleep.Kind == ForInterrupt && !waker.IsNetwork() || sleep.State == kernel.Blocked && sleep.Kind != Stopped && sleep.Kind != NotWoken
	if len(all) == 0 || !mayBeForDisk {
		return completion{}, false
	}
	wakeup := w.Trace.Event(waker.Row)
	i := sort.Search(len(all), func(i int) bool { return int(all[i].row) > waker.Row }) - 1
	for ; i >= 0 && all[i].stop >= max(wakeup.Time()-justBefore, sleep.Start); i-- {
		if w.Schedule.InSameContext(w.Trace.Event(int(all[i].row)), wakeup) {
			return all[i], true
		}
	}
	return completion{}, false
}
