package account

// A thread that is running may not be doing its own work. That time is cut by, in turn: spinning, memory
// stalls and bursts of page faults. An explanation cuts the rest by the calls inside the instance, or else its samples.

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"sort"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// faultBurstGap is the most time between two faults that counts as the first one's, in nanoseconds. One takes a few microseconds.
const faultBurstGap = 25_000

// A spinTest marks the stretches of one thread that only waited. It asks once for all the parts that interrupts cut a run into.
type spinTest struct {
	*Walker
	run   kernel.Stretch
	spins bool
	other model.Thread
}

func (t *spinTest) mark(s Stretch) Stretch {
	const worthAsking = 50_000
	if s.Kind != OwnWork {
		return s
	}
	if s.Start >= t.run.Stop && s.Duration() >= worthAsking && t.Schedule.IsTask(s.Thread) {
		t.run = t.Whole(s)
		t.spins, t.other = t.Schedule.Spins(t.run), t.Schedule.Displaced(t.run)
	}
	if t.spins && s.Start < t.run.Stop {
		s.Kind, s.Cause, s.By = Spinning, spinning, t.other
	}
	return s
}

func (w *Walker) cutByMemory(stretches iter.Seq[Stretch], thread model.Thread, from, to int64) iter.Seq[Stretch] {
	if len(w.Delays.Memory.StallsIn(thread, from, to)) > 0 {
		stretches = cut(stretches, InStall, w.stalls)
	}
	if len(w.Delays.Memory.FaultsIn(thread, from, to)) > 0 && !w.Clock.Ticks {
		stretches = cut(stretches, InFaults, w.faultBursts)
	}
	return stretches
}

// A cutter yields, in order, the named stretches that overlap a stretch.
type cutter func(Stretch) iter.Seq[kernel.Stretch]

// cut splits the stretches of a thread's own work where a cutter finds something inside them.
func cut(stretches iter.Seq[Stretch], kind Kind, inside cutter) iter.Seq[Stretch] {
	return func(yield func(Stretch) bool) {
		for p := range stretches {
			if p.Kind == OwnWork {
				for stretch := range inside(p) {
					before, part := p, p
					part.Stretch = p.Within(stretch.Start, stretch.Stop)
					part.Cause, part.Kind = stretch.Name, kind
					before.Stop, p.Start = part.Start, part.Stop
					if before.Duration() > 0 && !yield(before) || part.Duration() > 0 && !yield(part) {
						return
					}
				}
			}
			if p.Duration() > 0 && !yield(p) {
				return
			}
		}
	}
}

func (w *Walker) stalls(p Stretch) iter.Seq[kernel.Stretch] {
	return func(yield func(kernel.Stretch) bool) {
		for _, stall := range w.Delays.Memory.StallsIn(p.Thread, p.Start, p.Stop) {
			if !yield(kernel.Stretch{Start: stall.Start, Stop: stall.Stop, Name: stall.Kind}) {
				return
			}
		}
	}
}

// faultBursts yields the times in which faults follow each other closely. A lone fault has no length that a trace can tell.
func (w *Walker) faultBursts(p Stretch) iter.Seq[kernel.Stretch] {
	return func(yield func(kernel.Stretch) bool) {
		faults := w.Delays.Memory.FaultsIn(p.Thread, p.Start, p.Stop)
		for first, last := 0, 0; first < len(faults); first = last + 1 {
			last = first
			for last+1 < len(faults) && faults[last+1]-faults[last] <= faultBurstGap {
				last++
			}
			if last > first && !yield(kernel.Stretch{Start: faults[first], Stop: faults[last], Name: pageFaults}) {
				return
			}
		}
	}
}

// detailedStretches is stretches, with the thread's running told apart.
func (w *Walker) detailedStretches(in query.Subject) iter.Seq[Stretch] {
	stretches := w.stretches(in)
	if in.OfCPU || in.Thread == model.NoThread {
		return stretches
	}
	callees, caller := w.Calls.Inside(in.Thread, in.Start, in.Stop)
	if !w.hasSwitches() && (callees != nil || caller != "" && w.Calls.FromUserSpace()) {
		// With no switches, being in a call is all that is known of a thread.
		whole := kernel.Stretch{
			Start: in.Start, Stop: in.Stop, State: kernel.Running, Thread: in.Thread, CPU: in.CPU, StartRow: in.StartRow, StopRow: in.StopRow,
		}
		stretches = slices.Values([]Stretch{{Stretch: whole, Kind: OwnWork, Cause: cmp.Or(caller, w.ownerName(in)), By: in.Thread}})
	}
	if callees == nil {
		return w.cutBySamples(stretches, in)
	}
	return cut(stretches, InCallee, func(p Stretch) iter.Seq[kernel.Stretch] { return callees.Between(p.Start, p.Stop) })
}

// cutBySamples gives each of the instance's samples the time since the one before it, and the last one the rest too.
// A sample is taken inside an interrupt, so it need not lie in the stretches that it stands for.
func (w *Walker) cutBySamples(stretches iter.Seq[Stretch], in query.Subject) iter.Seq[Stretch] {
	var sampled []kernel.Stretch
	start := in.Start
	for ts, function := range w.Running.Get().In(in.Thread, in.Start, in.Stop) {
		sampled, start = append(sampled, kernel.Stretch{Start: start, Stop: ts, Name: function}), ts
	}
	if sampled == nil {
		return stretches
	}
	sampled[len(sampled)-1].Stop = in.Stop
	return cut(stretches, InSampled, func(p Stretch) iter.Seq[kernel.Stretch] {
		first := sort.Search(len(sampled), func(i int) bool { return sampled[i].Stop > p.Start })
		end := sort.Search(len(sampled), func(i int) bool { return sampled[i].Start >= p.Stop })
		return slices.Values(sampled[first:max(first, end)])
	})
}

func (w *Walker) samplesNote(x *Explanation, instances []query.Subject) []string {
	if !slices.ContainsFunc(x.Parts, func(p Part) bool { return p.Longest.Kind == InSampled }) {
		return nil
	}
	samples := 0
	for _, in := range instances {
		for range w.Running.Get().In(in.Thread, in.Start, in.Stop) {
			samples++
		}
	}
	return []string{"its running is split among functions by " + units.Plural(samples, "sample") + ", so those parts are estimates"}
}

// runningNotes counts page faults, and says what running means where there are no switches.
func (w *Walker) runningNotes(x *Explanation, instances []query.Subject) (notes []string) {
	notes = w.samplesNote(x, instances)
	faults := 0
	for _, in := range instances {
		if !in.OfCPU {
			faults += len(w.Delays.Memory.FaultsIn(in.Thread, in.Start, in.Stop))
		}
	}
	if slices.ContainsFunc(x.Parts, func(p Part) bool { return p.Longest.Kind == InFaults }) {
		notes = append(notes, fmt.Sprintf("it took %s; their ends are not recorded, so the time between those less than %s apart counts as theirs",
			units.Plural(faults, "page fault"), w.Clock.Duration(faultBurstGap)))
	} else if faults > 0 {
		notes = append(notes, "it took "+units.Plural(faults, "page fault")+"; their ends are not recorded, so they count as running")
	}
	if !w.hasSwitches() && slices.ContainsFunc(x.Parts, func(p Part) bool { return p.Longest.State == kernel.Running && !x.Subject.OfCPU }) {
		notes = append(notes, "this trace has no scheduler events, so running includes any time off the CPU")
	}
	return notes
}

// HottestFunction returns the function that has most of a thread's samples between two times, how many, and of how many.
func (w *Walker) HottestFunction(thread model.Thread, from, to int64) (hottest string, samples, all int) {
	counts := map[string]int{}
	for _, function := range w.Running.Get().In(thread, from, to) {
		all++
		if counts[function]++; counts[function] > samples {
			hottest, samples = function, counts[function]
		}
	}
	return hottest, samples, all
}
