package account

import (
	"cmp"
	"slices"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// tracerStretches tiles an instance of timerlat or osnoise, and returns nil for any other.
func (w *Walker) tracerStretches(in query.Subject) []Stretch {
	if in.StopRow == query.NoRow || in.StartRow != in.StopRow || in.Start == in.Stop {
		return nil
	}
	noise, e := w.Delays.Noise, w.Trace.Event(in.StopRow)
	switch {
	case noise.IsSample(e) && (noise.Sources != nil || !w.hasSwitches() || noise.Context(e) == kernel.IRQContext):
		return w.sampleStretches(e)
	case noise.IsSource(e):
		whole := kernel.Stretch{Start: in.Start, Stop: in.Stop, State: kernel.Running, Thread: e.Thread(), CPU: e.CPU(), StartRow: e.Row(), StopRow: e.Row()}
		return []Stretch{w.noiseOf(e, whole)}
	}
	return nil
}

// sampleStretches tiles a timerlat sample by the tracer's noise events, as rtla does.
//
// Such an event is written when its source ends, and gives its time net of what interrupted it. So each
// takes that much of the free time before its event, the innermost first, and its total is exact.
func (w *Walker) sampleStretches(sample model.Event) []Stretch {
	noise := w.Delays.Noise
	latency, _ := noise.Latency(sample)
	whole := kernel.Stretch{
		Start: sample.Time() - latency, Stop: sample.Time(), Thread: sample.Thread(), CPU: sample.CPU(), StartRow: query.NoRow, StopRow: query.NoRow,
	}
	free := []kernel.Stretch{whole}
	var stretches []Stretch
	claim := func(p Stretch, before, duration int64) {
		var taken []kernel.Stretch
		free, taken = takeBefore(free, before, duration)
		for _, stretch := range taken {
			stretch.State, stretch.Name = p.State, p.Name
			p.Stretch = stretch
			stretches = append(stretches, p)
		}
	}
	if irq, found := noise.IRQSampleOf(sample); found {
		delay, _ := noise.Latency(irq)
		late := Stretch{Kind: LateInterrupt, Cause: timerDelay + w.holderName(irq), By: irq.Thread()}
		late.State, late.Name = kernel.Sleeping, w.holderName(irq)
		claim(late, whole.Start+delay, delay)
	}
	for _, source := range noise.SourcesIn(whole.CPU, whole.Start, sample.Row()) {
		duration, _ := noise.Duration(source)
		p := w.noiseOf(source, kernel.Stretch{State: kernel.Runnable})
		if p.Kind == IdleCPU {
			p.Cause = "idle"
		}
		claim(p, source.Time(), duration)
	}
	rest := betweenRuns
	if noise.Sources == nil {
		rest = lacksNoise
	}
	for _, stretch := range free {
		stretches = append(stretches, Stretch{Stretch: stretch, Cause: rest})
	}
	slices.SortFunc(stretches, func(x, y Stretch) int { return cmp.Compare(x.Start, y.Start) })
	return stretches
}

// noiseOf gives a stretch the cause that a noise event names.
func (w *Walker) noiseOf(source model.Event, lost kernel.Stretch) Stretch {
	s := Stretch{Stretch: lost, Kind: BehindThread, Cause: w.Delays.Noise.Name(source), By: w.Delays.Noise.Thread(source)}
	switch {
	case w.Delays.Noise.Kind(source) != kernel.ThreadNoise:
		s.Kind = ByInterrupt
	case w.Trace.IsIdle(s.By):
		s.Kind = IdleCPU
	}
	return s
}

// holderName names the thread that an event interrupted.
func (w *Walker) holderName(e model.Event) string {
	if w.Trace.IsIdle(e.Thread()) {
		return "idle"
	}
	return e.Comm()
}

// takeBefore takes a duration out of some stretches, which are in order, going back from a time.
func takeBefore(free []kernel.Stretch, before, duration int64) (left, taken []kernel.Stretch) {
	for i := len(free) - 1; i >= 0 && duration > 0; i-- {
		stretch := free[i]
		stop := min(stretch.Stop, before)
		part := stretch.Within(stop-duration, stop)
		if stretch.Start >= before {
			continue
		}
		duration -= part.Duration()
		taken = append(taken, part)
		remains := []kernel.Stretch{stretch.Within(stretch.Start, part.Start), stretch.Within(part.Stop, stretch.Stop)}
		free = slices.Replace(free, i, i+1, slices.DeleteFunc(remains, func(s kernel.Stretch) bool { return s.Duration() == 0 })...)
	}
	return free, taken
}
