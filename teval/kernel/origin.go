package kernel

import (
	"slices"
	"sort"
	"strings"

	"tracetui/model"
	"tracetui/teval/scan"
)

// An Origin says who asked for something that ran. Its Row is the event at which they did.
type Origin struct {
	Waker
	// Verb is "sent", "queued", "armed" or "raised", and What the function, interrupt or softirq.
	Verb, What string
}

// String gives "flusher sent do_flush_tlb_all", or "" for no origin.
func (c Origin) String() string {
	if c.Verb == "" {
		return ""
	}
	return c.Name + " " + c.Verb + " " + c.What
}

var verbs = [...]string{IPI: "sent", CrossCall: "sent", WorkItem: "queued", TimerStart: "armed", SoftirqRaise: "raised"}

// maxChain is the most interrupts through which an origin is followed to a thread.
const maxChain = 8

// OriginNeeds lists the indexes that origins read.
func (s *Schedule) OriginNeeds() []scan.Need { return append(s.LaneNeeds(), s.Interrupts.Requests) }

// OriginOf says who asked for what an event begins: an IPI, a cross-CPU call, a work item, a timer's expiry or a softirq.
func (s *Schedule) OriginOf(row int) (Origin, bool) {
	links := &s.Interrupts.Requests.Get().links
	i := sort.Search(links.Len(), func(i int) bool { return int(links.At(i).run) >= row })
	if i == links.Len() || int(links.At(i).run) != row {
		return Origin{}, false
	}
	l, run := links.At(i), s.trace.Event(row)
	origin := s.requester(int(l.request), l.kind)
	switch l.kind {
	case IPI:
		origin.What = s.Interrupts.Handlers[Vector].Name(run)
	case SoftirqRaise:
		origin.What = s.Interrupts.Handlers[Soft].Name(run)
	case CrossCall:
		origin.What, _ = run.Type().Field("func").Text(run)
	default:
		origin.What, _ = run.Type().Field("function").Text(run)
	}
	return origin, true
}

// OriginBetween says who asked for the interval between two events, either of which may be -1.
// A cross-CPU call begins with its request. An IPI is of whoever queued the call that it ran, or else of its sender.
func (s *Schedule) OriginBetween(startRow, stopRow int) (Origin, bool) {
	if startRow < 0 {
		return Origin{}, false
	}
	start := s.trace.Event(startRow)
	if start.Type().Name() == "csd_queue_cpu" {
		origin := s.requester(startRow, CrossCall)
		origin.What, _ = start.Type().Field("func").Text(start)
		return origin, true
	}
	if stopRow >= 0 && start.CPU() >= 0 && slices.Contains(s.Interrupts.Handlers[Vector].Entries, start.Type()) {
		handler := Stretch{Start: start.Time(), Stop: s.trace.Event(stopRow).Time()}
		if origin, found := s.OriginOf(s.longestIn(s.Interrupts.Requests.Get().Calls[start.CPU()], handler)); found {
			return origin, true
		}
	}
	return s.OriginOf(startRow)
}

// requester says who made a request. Work that was queued with a delay is of whoever set that delay.
func (s *Schedule) requester(row int, kind RequestKind) Origin {
	origin := Origin{Waker: s.actorAt(s.trace.Event(row)), Verb: verbs[kind]}
	if kind == WorkItem && origin.Timer == "delayed_work_timer_fn" {
		if armed, found := s.OriginOf(origin.TimerRow); found {
			origin.Waker = armed.Waker
		}
	}
	return origin
}

// OriginIn says who asked for most of a stretch on a CPU: for what an interrupt ran, or else for
// the interrupt itself; or for the work item that a thread ran. A stretch of no length is a moment.
func (s *Schedule) OriginIn(stretch Stretch) (Origin, bool) {
	requests := s.Interrupts.Requests.Get()
	if stretch.State != Interrupted {
		return s.OriginOf(s.longestIn(requests.work[stretch.Thread], stretch))
	}
	if stretch.CPU < 0 {
		return Origin{}, false
	}
	for _, row := range [...]int{s.longestIn(requests.Calls[stretch.CPU], stretch), s.longestTimerIn(stretch)} {
		if origin, found := s.OriginOf(row); found {
			return origin, true
		}
	}
	return s.OriginOf(stretch.StartRow)
}

// OriginAt is OriginIn for one moment of a stretch. An interrupt is so short that, between the things that it runs, all of it counts.
func (s *Schedule) OriginAt(stretch Stretch, ts int64) (Origin, bool) {
	if stretch.State != Running && stretch.State != Interrupted {
		return Origin{}, false
	}
	moment := stretch.Within(ts, ts)
	moment.StartRow = noRow
	if origin, found := s.OriginIn(moment); found || stretch.State != Interrupted {
		return origin, found
	}
	return s.OriginIn(stretch)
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

// OriginBehind says who asked for what a waker was running: an interrupt or what it ran, or a thread's work item.
func (s *Schedule) OriginBehind(w Waker) (Origin, bool) {
	e := s.trace.Event(w.Row)
	moment := Stretch{Start: e.Time(), Stop: e.Time(), State: Running, Thread: w.Thread, CPU: e.CPU(), StartRow: noRow}
	if w.Thread == model.NoThread {
		moment.State = Interrupted
		if handler, found := around(*s.Interrupts.Nested.Get(), e, true); found {
			moment.StartRow = int(handler.entry)
		}
	}
	origin, found := s.OriginIn(moment)
	return origin, found && origin.Row < w.Row
}

// ThreadBehind follows an origin through interrupts to the thread that set them going.
// It reports false if the chain ends elsewhere, as at a device or the tick.
func (s *Schedule) ThreadBehind(origin Origin) (Origin, bool) {
	for range maxChain {
		if origin.Thread != model.NoThread {
			return origin, s.IsTask(origin.Thread)
		}
		earlier, found := s.OriginBehind(origin.Waker)
		if !found {
			break
		}
		origin = earlier
	}
	return Origin{}, false
}
