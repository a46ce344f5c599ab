package kernel

import (
	"slices"
	"sort"

	"tracetui/model"
	"tracetui/teval/scan"
)

// An Origin says who asked for something that ran. Its Row is the event at which they did.
type Origin struct {
	Waker
	// Verb is "sent", "queued", "armed", "raised" or "answered", and What the function, interrupt, softirq or binder call.
	Verb, What string
}

// String gives "flusher sent do_flush_tlb_all", or "" for no origin.
func (c Origin) String() string {
	if c.Verb == "" {
		return ""
	}
	return c.Name + " " + c.Verb + " " + c.What
}

var verbs = [...]string{ofIPI: "sent", ofCrossCall: "sent", ofWorkItem: "queued", ofTimer: "armed", ofSoftirq: "raised"}

// OriginNeeds lists the indexes that origins read.
func (s *Schedule) OriginNeeds() []scan.Need { return append(s.LaneNeeds(), s.Interrupts.Origins) }

// OriginOf says who asked for what an event begins: an IPI, a cross-CPU call, a work item, a timer's expiry or a softirq.
func (s *Schedule) OriginOf(row int) (Origin, bool) {
	l, found := s.linkOf(row)
	if !found {
		return Origin{}, false
	}
	origin, start := s.originAt(int(l.originRow), l.kind), s.trace.Event(row)
	switch l.kind {
	case ofIPI:
		origin.What = s.Interrupts.Handlers[Vector].Name(start)
	case ofSoftirq:
		origin.What = s.Interrupts.Handlers[Soft].Name(start)
	case ofCrossCall:
		origin.What, _ = start.Type().Field("func").Text(start)
	default:
		origin.What, _ = start.Type().Field("function").Text(start)
	}
	return origin, true
}

func (s *Schedule) linkOf(row int) (link, bool) {
	if row == noRow {
		return link{}, false
	}
	links := &s.Interrupts.Origins.Get().links
	i := sort.Search(links.Len(), func(i int) bool { return int(links.At(i).row) >= row })
	if i < links.Len() && int(links.At(i).row) == row {
		return *links.At(i), true
	}
	x, found := s.timers.At(row)
	return link{x.Row, x.originRow, ofTimer}, found && x.originRow != noRow
}

// OriginBetween says who asked for the interval between two events, either of which may be -1.
// A cross-CPU call begins at its origin. An IPI is of whoever queued the call that it ran, or else of its sender.
func (s *Schedule) OriginBetween(startRow, stopRow int) (Origin, bool) {
	if startRow < 0 {
		return Origin{}, false
	}
	start := s.trace.Event(startRow)
	if start.Type().Name() == "csd_queue_cpu" {
		origin := s.originAt(startRow, ofCrossCall)
		origin.What, _ = start.Type().Field("func").Text(start)
		return origin, true
	}
	if stopRow >= 0 && start.CPU() >= 0 && slices.Contains(s.Interrupts.Handlers[Vector].Entries, start.Type()) {
		handler := Stretch{Start: start.Time(), Stop: s.trace.Event(stopRow).Time()}
		if origin, found := s.OriginOf(s.longestIn(s.Interrupts.Origins.Get().CrossCalls[start.CPU()], handler, 0)); found {
			return origin, true
		}
	}
	return s.OriginOf(startRow)
}

// originAt says who asked at an event. Work that was queued with a delay is of whoever set that delay.
func (s *Schedule) originAt(row int, kind originKind) Origin {
	origin := Origin{Waker: s.actorAt(s.trace.Event(row)), Verb: verbs[kind]}
	if kind == ofWorkItem && origin.Timer == "delayed_work_timer_fn" {
		if armed, found := s.OriginOf(origin.TimerRow); found {
			origin.Waker = armed.Waker
		}
	}
	return origin
}

// OriginIn says who asked for most of a stretch on a CPU: for what an interrupt ran, or else for
// the interrupt itself; or for the work item that a thread ran. A stretch of no length is a moment.
func (s *Schedule) OriginIn(stretch Stretch) (Origin, bool) {
	origins := s.Interrupts.Origins.Get()
	softWork := noRow
	if stretch.CPU >= 0 {
		softWork = s.longestIn(origins.softWork[stretch.CPU], stretch, stretch.Duration()/2)
	}
	var rows []int
	switch {
	case stretch.State != Interrupted:
		rows = []int{softWork, s.longestIn(origins.work[stretch.Thread], stretch, 0)}
	case stretch.CPU >= 0:
		rows = []int{s.longestIn(origins.CrossCalls[stretch.CPU], stretch, 0), s.longestTimerIn(stretch), softWork, stretch.StartRow}
		if stretch.StartRow > softWork {
			// This interrupt landed on the work item.
			rows[2] = noRow
		}
	}
	for _, row := range rows {
		if origin, found := s.OriginOf(row); found {
			return origin, true
		}
	}
	return Origin{}, false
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

// longestIn returns the start of the job that covers most of a stretch, and at least some time of it, or noRow.
func (s *Schedule) longestIn(jobs []Job, stretch Stretch, least int64) int {
	time := func(row int32) int64 {
		if row == noRow {
			return s.end
		}
		return s.trace.Event(int(row)).Time()
	}
	longest, most := noRow, least-1
	i := sort.Search(len(jobs), func(i int) bool { return time(jobs[i].StartRow) > stretch.Start })
	for i = max(i-1, 0); i < len(jobs) && time(jobs[i].StartRow) <= stretch.Stop; i++ {
		if overlap := min(time(jobs[i].StopRow), stretch.Stop) - max(time(jobs[i].StartRow), stretch.Start); overlap > most {
			longest, most = int(jobs[i].StartRow), overlap
		}
	}
	return longest
}

// longestTimerIn passes over the tick, which nobody asks for.
func (s *Schedule) longestTimerIn(stretch Stretch) int {
	longest, most := noRow, int64(-1)
	timers, i := after(s.timers.Expiries.Get().inCallback, stretch.CPU, stretch.Start)
	for ; i < timers.Len() && timers.At(i).start <= stretch.Stop; i++ {
		timer := timers.At(i)
		overlap := min(timer.stop, stretch.Stop) - max(timer.start, stretch.Start)
		if overlap > most && int(timer.entry) > stretch.StartRow && !isTickTimer(s.Interrupts.name(timer)) {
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
	// A softirq that keeps raising itself makes one long chain, which each of its calls would walk again.
	const worthKeeping = 16
	ends := &s.Interrupts.Origins.Get().chainEnds
	var passed []int
	for origin.Thread == model.NoThread {
		if end, known := ends.Load(origin.Row); known {
			origin = *end.(*Origin)
			break
		}
		passed = append(passed, origin.Row)
		earlier, found := s.OriginBehind(origin.Waker)
		if !found {
			origin = Origin{}
			break
		}
		origin = earlier
	}
	if len(passed) >= worthKeeping {
		end := new(origin)
		for _, row := range passed {
			ends.Store(row, end)
		}
	}
	return origin, s.IsTask(origin.Thread)
}
