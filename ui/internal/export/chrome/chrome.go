// Package chrome writes a timeline as Trace Event JSON, which Perfetto's UI opens.
package chrome

import (
	"context"
	"fmt"
	"io"
	"sort"

	"tracetui/internal/progress"
	"tracetui/model"
	"tracetui/teval/calls"
	"tracetui/teval/kernel"
	"tracetui/teval/tables"
)

// A Selection is the part of a timeline to write. States are cut at its ends, but calls stay whole, so that their durations are true.
type Selection struct {
	From, To int64
	Threads  []model.Thread
	CPUs     []int
}

type writer struct {
	*tables.Source
	Selection
	out    *entries
	tracks *tracks
	// These are the tracks on which an arrow can start.
	stateTracks map[model.Thread]track
	cpuTracks   map[int]track
	lastID      int64 // of arrows, and of spans that do not nest
}

// Write writes the calls and states of some threads, who had some CPUs, the wakeups among them, and all counters.
func Write(ctx context.Context, to io.Writer, a *tables.Source, selection Selection, quote Quote) error {
	if err := a.Prepare(ctx); err != nil {
		return err
	}
	out := newEntries(ctx, to, quote)
	w := &writer{
		Source: a, Selection: selection, out: out, tracks: newTracks(a.Trace, out),
		stateTracks: map[model.Thread]track{}, cpuTracks: map[int]track{},
	}
	for _, cpu := range w.CPUs {
		w.writeCPU(cpu)
	}
	w.writeCalls(a.Calls.Spans.Get(), "span")
	w.writeCalls(a.Calls.Functions.Get(), "function")
	for i, thread := range w.Threads {
		w.writeStates(thread)
		progress.Report(ctx, i, len(w.Threads))
	}
	for _, thread := range w.Threads {
		w.writeWakeups(thread)
	}
	for _, counter := range *a.Calls.Counters.Get() {
		w.writeCounter(counter)
	}
	return out.close()
}

// each visits a lane's stretches in the window until writing fails.
func (w *writer) each(lane kernel.Lane, visit func(kernel.Stretch)) {
	if w.out.err != nil {
		return
	}
	for s := range lane(w.From, w.To) {
		visit(s)
		if w.out.err != nil {
			return
		}
	}
}

func (w *writer) slice(name, category string, on track, s kernel.Stretch) *entries {
	return w.out.begin('X', name, on).text("cat", category).time("ts", s.Start).time("dur", s.Duration())
}

func (w *writer) writeCPU(cpu int) {
	if !w.HasSchedule() {
		return
	}
	trace, on := w.Trace, w.tracks.addCPU(cpu)
	w.cpuTracks[cpu] = on
	w.each(w.Schedule.CPULane(cpu), func(s kernel.Stretch) {
		switch s.State {
		case kernel.Running:
			name := fmt.Sprintf("%s [%d]", trace.Name(s.Thread, s.StartRow), trace.PID(s.Thread))
			w.slice(name, "cpu", on, s.Within(w.From, w.To)).end()
		case kernel.Interrupted:
			w.slice(s.Name, "cpu,interrupt", on, s.Within(w.From, w.To)).end()
		}
	})
}

func (w *writer) writeStates(thread model.Thread) {
	if !w.HasSchedule() || thread == model.NoThread || w.Trace.IsIdle(thread) {
		return
	}
	var on track
	w.each(w.Schedule.ThreadLane(thread), func(s kernel.Stretch) {
		if s.State == kernel.Dead || s.State == kernel.Unknown {
			return
		}
		if on == (track{}) {
			on = w.tracks.forSlices(thread, "state")
			w.stateTracks[thread] = on
		}
		entry := w.slice(s.State.String(), "state", on, s.Within(w.From, w.To)).arguments()
		if s.CPU >= 0 && !s.State.Asleep() {
			entry.number("cpu", int64(s.CPU))
		}
		if s.Name != "" {
			entry.text("interrupt", s.Name)
		}
		if waker, woken := w.Schedule.WakerOf(s); woken {
			entry.text("waker", waker.Name)
		}
		entry.endArguments()
	})
}

// writeWakeups draws an arrow from each wakeup to the moment that the thread got a CPU.
func (w *writer) writeWakeups(thread model.Thread) {
	woken, drawn := w.stateTracks[thread]
	if !drawn {
		return
	}
	var wait kernel.Stretch
	w.each(w.Schedule.ThreadLane(thread), func(s kernel.Stretch) {
		if onCPU(s) && wait.State == kernel.Runnable {
			w.writeArrow(wait, woken)
		}
		wait = s
	})
}

func (w *writer) writeArrow(wait kernel.Stretch, woken track) {
	waker, known := w.Schedule.WakerOf(wait)
	if !known {
		return
	}
	wakeup := w.Trace.Event(waker.Row)
	origin, drawn := w.stateTracks[waker.Thread]
	if !drawn || !isRunning(w.Schedule.ThreadLane(waker.Thread), wakeup.Time()) {
		origin, drawn = w.cpuTracks[wakeup.CPU()]
		drawn = drawn && isRunning(w.Schedule.CPULane(wakeup.CPU()), wakeup.Time())
	}
	if !drawn || wakeup.Time() < w.From {
		return
	}
	w.lastID++
	w.out.begin('s', "wakeup", origin).text("cat", "wakeup").number("id", w.lastID).time("ts", wakeup.Time()).end()
	w.out.begin('f', "wakeup", woken).text("cat", "wakeup").number("id", w.lastID).time("ts", wait.Stop).text("bp", "e").end()
}

func onCPU(s kernel.Stretch) bool {
	return s.State == kernel.Running || s.State == kernel.Interrupted
}

// isRunning reports whether a lane has a slice of work at a time: an arrow must start in one.
func isRunning(lane kernel.Lane, at int64) bool {
	for s := range lane(at, at+1) {
		return onCPU(s)
	}
	return false
}

func (w *writer) writeCalls(forest *calls.Forest, category string) {
	wanted := map[model.Thread]bool{}
	for _, thread := range w.Threads {
		wanted[thread] = true
	}
	for call, s := range forest.Started() {
		if w.out.err != nil {
			return
		}
		if wanted[s.Thread] && s.Stop >= w.From && s.Start <= w.To {
			w.writeCall(call, s, category)
		}
	}
}

func (w *writer) writeCall(call *calls.Call, s kernel.Stretch, category string) {
	on, ended := w.tracks.own(s.Thread), call.StopRow >= 0
	switch {
	case call.IsInstant():
		w.out.begin('i', call.Name, on).text("cat", "instant").time("ts", call.Start).text("s", "t").end()
	case call.Nests() && ended:
		w.slice(call.Name, category, w.tracks.forSlices(s.Thread, category), s).end()
	default:
		// A call whose end was not seen goes beside the others too. On their track it would hold all that follow it.
		w.lastID++
		w.out.begin('b', call.Name, on).text("cat", category).number("id", w.lastID).time("ts", call.Start).end()
		if ended {
			w.out.begin('e', call.Name, on).text("cat", category).number("id", w.lastID).time("ts", call.Stop).end()
		}
	}
}

// writeCounter starts with the value that the counter has as the window opens.
func (w *writer) writeCounter(counter calls.Counter) {
	trace := w.Trace
	timeOf := func(i int) int64 { return trace.Event(int(counter.Rows[i])).Time() }
	first := sort.Search(len(counter.Rows), func(i int) bool { return timeOf(i) >= w.From })
	if first > 0 && (first == len(counter.Rows) || timeOf(first) > w.From) {
		first--
	}
	for i := first; i < len(counter.Rows) && timeOf(i) <= w.To; i++ {
		pid := w.tracks.processOf(trace.Event(int(counter.Rows[0])).Thread())
		entry := w.out.begin('C', counter.Name, track{pid, pid}).time("ts", max(timeOf(i), w.From)).arguments()
		if counter.Exact != nil {
			entry.decimal("value", counter.Exact[i])
		} else {
			entry.number("value", counter.Values[i])
		}
		entry.endArguments()
	}
}
