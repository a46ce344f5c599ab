package account

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// Behind finds the thread that asked for a stretch's cause: for the interrupt or work item that had the CPU, or that ended a sleep.
func (w *Walker) Behind(p Stretch) (kernel.Origin, bool) {
	cause, found := w.originOf(p)
	if !found {
		return cause, false
	}
	cause, found = w.Schedule.ThreadBehind(cause)
	// That a thread armed the timer of its own sleep goes without saying.
	return cause, found && !(p.State.Asleep() && cause.Thread == p.Thread)
}

// originOfWakeup returns who asked for what a waker was running, or else the zero Origin.
func (w *Walker) originOfWakeup(sleeper model.Thread, waker kernel.Waker) (origin kernel.Origin, isGuess bool) {
	if origin, found := w.Schedule.OriginBehind(waker); found {
		return origin, false
	}
	return w.Schedule.Sender(sleeper, waker)
}

func (w *Walker) originOf(p Stretch) (kernel.Origin, bool) {
	ran := p.Stretch
	switch {
	case p.State.Asleep(), p.Cause == notYetSeen:
		if reply, isCall := w.Schedule.BinderReply(p.Stretch); isCall && p.Kind == ForThread {
			return reply, true
		}
		waker, woken := w.Schedule.WakerAt(p.StopRow)
		if !woken {
			return kernel.Origin{}, false
		}
		origin, _ := w.originOfWakeup(p.Thread, waker)
		return origin, origin.Verb != ""
	case p.State.WaitsForCPU() && p.By != model.NoThread:
		ran.State, ran.Thread = kernel.Running, p.By
	case p.State.WaitsForCPU():
		for held := range w.Schedule.OfCPU(p.CPU, p.Start, p.Stop) {
			ran = held.Within(p.Start, p.Stop)
			break
		}
	case p.State == kernel.Running && p.Name != "": // a handler, in its own instance
		ran.State = kernel.Interrupted
	}
	if ran.State != kernel.Running && ran.State != kernel.Interrupted {
		return kernel.Origin{}, false
	}
	return w.Schedule.OriginIn(ran)
}

// An originTotal is all the times that one thread asked for one thing, and the time that went to them.
type originTotal struct {
	// Origin is that of the longest stretch.
	kernel.Origin
	total, longest int64
	count, lastRow int
}

type originKey struct {
	thread     model.Thread
	verb, what string
}

type originTotals map[originKey]*originTotal

func (es originTotals) with(cause kernel.Origin, duration int64) originTotals {
	if es == nil {
		es = originTotals{}
	}
	key := originKey{cause.Thread, cause.Verb, cause.What}
	e := es[key]
	if e == nil {
		e = &originTotal{lastRow: query.NoRow}
		es[key] = e
	}
	if duration > e.longest {
		e.Origin, e.longest = cause, duration
	}
	// What an interrupt cuts in two was asked for once.
	if cause.Row != e.lastRow {
		e.count++
	}
	e.total, e.lastRow = e.total+duration, cause.Row
	return es
}

func (es originTotals) largestFirst() []*originTotal {
	return slices.SortedFunc(maps.Values(es), func(x, y *originTotal) int { return cmp.Or(cmp.Compare(y.total, x.total), x.Row-y.Row) })
}

// settleOrigins gives each part the origin of half of it or more, and returns notes on the largest origins.
func (w *Walker) settleOrigins(x *Explanation, asked map[int]originTotals) (notes []string) {
	const mostNotes, shareWorthTelling = 4, 20
	var all []*originTotal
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
	if note := w.askedNote(x.Subject); note != nil && x.Count == 1 {
		return note
	}
	slices.SortStableFunc(all, func(x, y *originTotal) int { return cmp.Compare(y.total, x.total) })
	for _, e := range all[:min(len(all), mostNotes)] {
		// On a CPU that should have been left alone, the least disturbance matters.
		if x.Subject.OfCPU || e.total >= x.Total/shareWorthTelling {
			notes = append(notes, fmt.Sprintf("%s (pid %d) %s %s %s, which took %s",
				e.Name, w.Trace.PID(e.Thread), e.Verb, e.What, TimesText(e.count), w.Clock.Duration(e.total)))
		}
	}
	return notes
}

// TimesText writes "once" or "3 times".
func TimesText(count int) string {
	if count == 1 {
		return "once"
	}
	return units.Plural(count, "time")
}

// askedNote says who asked for an instance itself, and which thread is behind that if it was an interrupt.
func (w *Walker) askedNote(in query.Subject) []string {
	cause, found := w.Schedule.OriginBetween(in.StartRow, in.StopRow)
	if !found {
		return nil
	}
	asked := w.Trace.Event(cause.Row)
	note := fmt.Sprintf("%s on %s", cause, CPUName(asked.CPU()))
	if ahead := in.Start - asked.Time(); ahead > 0 {
		note += ", " + w.Clock.Duration(ahead) + " before it began"
	}
	if origin, found := w.Schedule.ThreadBehind(cause); found && origin.Row != cause.Row {
		note += "; behind that, " + origin.String()
	}
	return []string{note}
}
