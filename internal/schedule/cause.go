package schedule

import (
	"slices"
	"sort"
	"strings"

	"tracetui/internal/scan"
	"tracetui/model"
)

// A Cause says who asked for something that ran. Its Row is the event at which they did.
type Cause struct {
	Waker
	// Verb is "sent", "queued", "armed" or "raised", and What the function, interrupt or softirq.
	Verb, What string
}

// String gives "flusher sent do_flush_tlb_all", or "" for no cause.
func (c Cause) String() string {
	if c.Verb == "" {
		return ""
	}
	return c.Name + " " + c.Verb + " " + c.What
}

var verbs = [...]string{IPI: "sent", CrossCall: "sent", WorkItem: "queued", TimerStart: "armed", SoftirqRaise: "raised"}

// maxChain is the most interrupts through which a cause is followed to a thread.
const maxChain = 8

// CauseNeeds lists the indexes that causes read.
func (s *Schedule) CauseNeeds() []scan.Need { return append(s.LaneNeeds(), s.Interrupts.Requests) }

// CauseOf says who asked for what an event begins: an IPI, a cross-CPU call, a work item, a timer's expiry or a softirq.
func (s *Schedule) CauseOf(row int) (Cause, bool) {
	links := &s.Interrupts.Requests.Get().links
	i := sort.Search(links.Len(), func(i int) bool { return int(links.At(i).run) >= row })
	if i == links.Len() || int(links.At(i).run) != row {
		return Cause{}, false
	}
	l, run := links.At(i), s.trace.Event(row)
	cause := s.requester(int(l.request), l.kind)
	switch l.kind {
	case IPI:
		cause.What = s.Interrupts.Handlers[Vector].Name(run)
	case SoftirqRaise:
		cause.What = s.Interrupts.Handlers[Soft].Name(run)
	case CrossCall:
		cause.What, _ = run.Type().Field("func").Text(run)
	default:
		cause.What, _ = run.Type().Field("function").Text(run)
	}
	return cause, true
}

// CauseBetween says who asked for the interval between two events, either of which may be -1.
// A cross-CPU call begins with its request. An IPI is of whoever queued the call that it ran, or else of its sender.
func (s *Schedule) CauseBetween(startRow, stopRow int) (Cause, bool) {
	if startRow < 0 {
		return Cause{}, false
	}
	start := s.trace.Event(startRow)
	if start.Type().Name() == "csd_queue_cpu" {
		cause := s.requester(startRow, CrossCall)
		cause.What, _ = start.Type().Field("func").Text(start)
		return cause, true
	}
	if stopRow >= 0 && start.CPU() >= 0 && slices.Contains(s.Interrupts.Handlers[Vector].Entries, start.Type()) {
		handler := Stretch{Start: start.Time(), Stop: s.trace.Event(stopRow).Time()}
		if cause, found := s.CauseOf(s.longestIn(s.Interrupts.Requests.Get().Calls[start.CPU()], handler)); found {
			return cause, true
		}
	}
	return s.CauseOf(startRow)
}

// requester says who made a request. Work that was queued with a delay is of whoever set that delay.
func (s *Schedule) requester(row int, kind RequestKind) Cause {
	cause := Cause{Waker: s.actorAt(s.trace.Event(row)), Verb: verbs[kind]}
	if kind == WorkItem && cause.Timer == "delayed_work_timer_fn" {
		if armed, found := s.CauseOf(cause.TimerRow); found {
			cause.Waker = armed.Waker
		}
	}
	return cause
}

// CauseIn says who asked for most of a stretch on a CPU: for what an interrupt ran, or else for
// the interrupt itself; or for the work item that a thread ran. A stretch of no length is a moment.
func (s *Schedule) CauseIn(stretch Stretch) (Cause, bool) {
	requests := s.Interrupts.Requests.Get()
	if stretch.State != Interrupted {
		return s.CauseOf(s.longestIn(requests.work[stretch.Thread], stretch))
	}
	if stretch.CPU < 0 {
		return Cause{}, false
	}
	for _, row := range [...]int{s.longestIn(requests.Calls[stretch.CPU], stretch), s.longestTimerIn(stretch)} {
		if cause, found := s.CauseOf(row); found {
			return cause, true
		}
	}
	return s.CauseOf(stretch.StartRow)
}

// CauseAt is CauseIn for one moment of a stretch. An interrupt is so short that, between the things that it runs, all of it counts.
func (s *Schedule) CauseAt(stretch Stretch, ts int64) (Cause, bool) {
	if stretch.State != Running && stretch.State != Interrupted {
		return Cause{}, false
	}
	moment := stretch.Within(ts, ts)
	moment.StartRow = noRow
	if cause, found := s.CauseIn(moment); found || stretch.State != Interrupted {
		return cause, found
	}
	return s.CauseIn(stretch)
}

// longestIn returns the start of the execution that covers most of a stretch, or noRow.
func (s *Schedule) longestIn(executions []Execution, stretch Stretch) int {
	time := func(row int32) int64 {
		if row == noRow {
			return s.end
		}
		return s.trace.Event(int(row)).Time()
	}
	longest, most := noRow, int64(-1)
	i := sort.Search(len(executions), func(i int) bool { return time(executions[i].Start) > stretch.Start })
	for i = max(i-1, 0); i < len(executions) && time(executions[i].Start) <= stretch.Stop; i++ {
		e := executions[i]
		if overlap := min(time(e.Stop), stretch.Stop) - max(time(e.Start), stretch.Start); overlap > most {
			longest, most = int(e.Start), overlap
		}
	}
	return longest
}

// longestTimerIn passes over the tick, which nobody asks for.
func (s *Schedule) longestTimerIn(stretch Stretch) int {
	longest, most := noRow, int64(-1)
	timers, i := after(*s.Interrupts.Timers.Get(), stretch.CPU, stretch.Start)
	for ; i < len(timers) && timers[i].start <= stretch.Stop; i++ {
		timer := timers[i]
		overlap := min(timer.stop, stretch.Stop) - max(timer.start, stretch.Start)
		if overlap > most && int(timer.entry) > stretch.StartRow && !strings.HasPrefix(s.Interrupts.name(timer), "tick_") {
			longest, most = int(timer.entry), overlap
		}
	}
	return longest
}

// CauseBehind says who asked for what a waker was running: an interrupt or what it ran, or a thread's work item.
func (s *Schedule) CauseBehind(w Waker) (Cause, bool) {
	e := s.trace.Event(w.Row)
	moment := Stretch{Start: e.Time(), Stop: e.Time(), State: Running, Thread: w.Thread, CPU: e.CPU(), StartRow: noRow}
	if w.Thread == model.NoThread {
		moment.State = Interrupted
		if handler, found := around(*s.Interrupts.Nested.Get(), e, true); found {
			moment.StartRow = int(handler.entry)
		}
	}
	cause, found := s.CauseIn(moment)
	return cause, found && cause.Row < w.Row
}

// ThreadBehind follows a cause through interrupts to the thread that set them going.
// It reports false if the chain ends elsewhere, as at a device or the tick.
func (s *Schedule) ThreadBehind(cause Cause) (Cause, bool) {
	for range maxChain {
		if cause.Thread != model.NoThread {
			return cause, s.IsTask(cause.Thread)
		}
		earlier, found := s.CauseBehind(cause.Waker)
		if !found {
			break
		}
		cause = earlier
	}
	return Cause{}, false
}
