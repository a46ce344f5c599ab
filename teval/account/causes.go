package account

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
)

// prepareCauses is prepare, with the requests too. The overview has no use for those.
func (d *Diagnoser) prepareCauses(ctx context.Context) error {
	if err := d.prepare(ctx); err != nil {
		return err
	}
	return scan.Run(ctx, d.Trace, d.Schedule.OriginNeeds()...)
}

// behind finds the thread that asked for a piece's cause: for the interrupt or work item that had the CPU, or that ended a sleep.
func (d *Diagnoser) behind(p Piece) (kernel.Origin, bool) {
	cause, found := d.requestOf(p)
	if !found {
		return cause, false
	}
	cause, found = d.Schedule.ThreadBehind(cause)
	// That a thread armed the timer of its own sleep goes without saying.
	return cause, found && !(p.State.Asleep() && cause.Thread == p.Thread)
}

func (d *Diagnoser) requestOf(p Piece) (kernel.Origin, bool) {
	ran := p.Stretch
	switch {
	case p.State.Asleep(), p.Cause == notYetSeen:
		if waker, woken := d.Schedule.WakerAt(p.StopRow); woken {
			return d.Schedule.OriginBehind(waker)
		}
		return kernel.Origin{}, false
	case p.State.WaitsForCPU() && p.By != model.NoThread:
		ran.State, ran.Thread = kernel.Running, p.By
	case p.State.WaitsForCPU():
		for held := range d.Schedule.OfCPU(p.CPU, p.Start, p.Stop) {
			ran = held.Within(p.Start, p.Stop)
			break
		}
	case p.State == kernel.Running && p.Name != "": // a handler, in its own instance
		ran.State = kernel.Interrupted
	}
	if ran.State != kernel.Running && ran.State != kernel.Interrupted {
		return kernel.Origin{}, false
	}
	return d.Schedule.OriginIn(ran)
}

// An errand is all the requests of one thread for one thing, and the time that went to them.
type errand struct {
	// Cause is that of the longest piece.
	kernel.Origin
	total, longest int64
	count, lastRow int
}

type errandKey struct {
	thread     model.Thread
	verb, what string
}

type errands map[errandKey]*errand

func (es errands) with(cause kernel.Origin, duration int64) errands {
	if es == nil {
		es = errands{}
	}
	key := errandKey{cause.Thread, cause.Verb, cause.What}
	e := es[key]
	if e == nil {
		e = &errand{lastRow: query.NoRow}
		es[key] = e
	}
	if duration > e.longest {
		e.Origin, e.longest = cause, duration
	}
	// What an interrupt cuts in two is one request.
	if cause.Row != e.lastRow {
		e.count++
	}
	e.total, e.lastRow = e.total+duration, cause.Row
	return es
}

func (es errands) largestFirst() []*errand {
	return slices.SortedFunc(maps.Values(es), func(x, y *errand) int { return cmp.Or(cmp.Compare(y.total, x.total), x.Row-y.Row) })
}

// settleCauses gives each part the request that is behind half of it or more, and returns notes on the largest requests.
func (d *Diagnoser) settleCauses(x *Explanation, asked map[int]errands) (notes []string) {
	const mostNotes, shareWorthTelling = 4, 20
	var all []*errand
	for i := range x.Parts {
		part := &x.Parts[i]
		own := asked[i].largestFirst()
		if len(own) > 0 && own[0].total >= part.Duration/2 {
			part.Behind = own[0].Origin
		}
		if !part.Longest.State.Asleep() {
			all = append(all, own...)
		}
	}
	if note := d.askedNote(x.Subject); note != nil && x.Count == 1 {
		return note
	}
	slices.SortStableFunc(all, func(x, y *errand) int { return cmp.Compare(y.total, x.total) })
	for _, e := range all[:min(len(all), mostNotes)] {
		// On a CPU that should have been left alone, the least disturbance matters.
		if x.Subject.OfCPU || e.total >= x.Total/shareWorthTelling {
			notes = append(notes, fmt.Sprintf("%s (pid %d) %s %s %s, which took %s",
				e.Name, d.Trace.PID(e.Thread), e.Verb, e.What, timesText(e.count), d.Clock.Duration(e.total)))
		}
	}
	return notes
}

func timesText(count int) string {
	if count == 1 {
		return "once"
	}
	return units.Plural(count, "time")
}

// askedNote says who asked for an instance itself, and which thread is behind that if it was an interrupt.
func (d *Diagnoser) askedNote(in query.Subject) []string {
	cause, found := d.Schedule.OriginBetween(in.StartRow, in.StopRow)
	if !found {
		return nil
	}
	request := d.Trace.Event(cause.Row)
	note := fmt.Sprintf("%s on %s", cause, cpuName(request.CPU()))
	if ahead := in.Start - request.Time(); ahead > 0 {
		note += ", " + d.Clock.Duration(ahead) + " before it began"
	}
	if origin, found := d.Schedule.ThreadBehind(cause); found && origin.Row != cause.Row {
		note += "; behind that, " + origin.String()
	}
	return []string{note}
}

// followRequest handles a sleep whose waker did an errand that another thread asked for meanwhile.
// Until it asked, the sleeper waited for that thread. It returns what is left of the sleep.
func (w *pathWalk) followRequest(sleep Piece, waker kernel.Waker, beforeRow, depth int) Piece {
	cause, found := w.behind(sleep)
	if !found || cause.Row >= beforeRow || depth == maxPathDepth {
		return sleep
	}
	asked := w.Trace.Event(cause.Row).Time()
	if asked <= sleep.Start || asked >= sleep.Stop || w.sleptAt(waker.Thread, asked) {
		return sleep
	}
	before := sleep
	before.Stop = asked
	w.waitFor(cause.Thread, before, cause.Row, depth)
	sleep.Start = asked
	return sleep
}

// sleptAt reports whether a worker was asleep. The request then wakes it, and is followed as any wakeup is.
func (w *pathWalk) sleptAt(worker model.Thread, ts int64) bool {
	if worker == model.NoThread {
		return false
	}
	for stretch := range w.Schedule.OfThread(worker, ts-1, ts) {
		return stretch.State.Asleep()
	}
	return true
}
