package account

import (
	"cmp"
	"slices"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// What the pieces of a timerlat sample give as their cause, where no noise event names one.
const (
	lacksNoise  = "not recorded: add the osnoise events"
	betweenRuns = "the switch, and the tracer's own work"
)

// tracerPieces tiles an instance of timerlat or osnoise, and returns nil for any other.
func (d *Diagnoser) tracerPieces(in query.Subject) []Piece {
	if in.StopRow == query.NoRow || in.StartRow != in.StopRow || in.Start == in.Stop {
		return nil
	}
	noise, e := d.Delays.Noise, d.Trace.Event(in.StopRow)
	switch {
	case noise.IsSample(e) && (noise.Sources != nil || !d.hasSwitches() || noise.Context(e) == kernel.IRQContext):
		return d.SamplePieces(e)
	case noise.IsSource(e):
		whole := kernel.Stretch{Start: in.Start, Stop: in.Stop, State: kernel.Running, Thread: e.Thread(), CPU: e.CPU(), StartRow: e.Row(), StopRow: e.Row()}
		return []Piece{{Stretch: whole, Cause: noise.Name(e), By: noise.Thread(e)}}
	}
	return nil
}

// SamplePieces tiles a timerlat sample by the tracer's noise events, as rtla does.
//
// Such an event is written when its source ends, and gives its time net of what interrupted it. So each
// takes that much of the free time before its event, the innermost first, and its total is exact.
func (d *Diagnoser) SamplePieces(sample model.Event) []Piece {
	noise := d.Delays.Noise
	latency, _ := noise.Latency(sample)
	whole := kernel.Stretch{
		Start: sample.Time() - latency, Stop: sample.Time(), Thread: sample.Thread(), CPU: sample.CPU(), StartRow: query.NoRow, StopRow: query.NoRow,
	}
	free := []kernel.Stretch{whole}
	var pieces []Piece
	claim := func(p Piece, before, duration int64) {
		var taken []kernel.Stretch
		free, taken = takeBefore(free, before, duration)
		for _, stretch := range taken {
			stretch.State = p.State
			p.Stretch = stretch
			pieces = append(pieces, p)
		}
	}
	if irq, found := noise.IRQSampleOf(sample); found {
		delay, _ := noise.Latency(irq)
		claim(Piece{Stretch: kernel.Stretch{State: kernel.Sleeping}, Cause: timerDelay + d.holderName(irq)}, whole.Start+delay, delay)
	}
	for _, source := range noise.SourcesIn(whole.CPU, whole.Start, sample.Row()) {
		duration, _ := noise.Duration(source)
		p := Piece{Stretch: kernel.Stretch{State: kernel.Runnable}, Cause: noise.Name(source), By: noise.Thread(source)}
		if noise.Kind(source) == kernel.ThreadNoise && d.Trace.IsIdle(p.By) {
			p.Cause = "idle"
		}
		claim(p, source.Time(), duration)
	}
	rest := betweenRuns
	if noise.Sources == nil {
		rest = lacksNoise
	}
	for _, stretch := range free {
		pieces = append(pieces, Piece{Stretch: stretch, Cause: rest})
	}
	slices.SortFunc(pieces, func(x, y Piece) int { return cmp.Compare(x.Start, y.Start) })
	return pieces
}

// holderName names the thread that an event interrupted.
func (d *Diagnoser) holderName(e model.Event) string {
	if d.Trace.IsIdle(e.Thread()) {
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
