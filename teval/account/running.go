package account

// A thread that is running may not be doing its own work. An explanation cuts that time
// by, in turn: memory stalls, bursts of page faults, and the calls inside the instance or else its samples.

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

// Detail says what a piece is a part of, where that is not the thread's own work.
type Detail uint8

// The piece's cause is then the kind of stall, pageFaults, the callee, or the function that was sampled.
const (
	OwnWork Detail = iota
	InStall
	InFaults
	InCallee
	InSampled
)

const (
	pageFaults = "page faults"
	// faultBurstGap is the most time between two faults that counts as the first one's, in nanoseconds. One takes a few microseconds.
	faultBurstGap = 25_000
)

// A cutter yields, in order, the named stretches that overlap a piece.
type cutter func(Piece) iter.Seq[kernel.Stretch]

// cut splits the pieces of a thread's own work where a cutter finds something inside them.
func cut(pieces iter.Seq[Piece], detail Detail, inside cutter) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		for p := range pieces {
			if p.State == kernel.Running && p.Detail == OwnWork {
				for stretch := range inside(p) {
					before, part := p, p
					part.Stretch = p.Within(stretch.Start, stretch.Stop)
					part.Cause, part.Detail = stretch.Name, detail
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

func (d *Diagnoser) stalls(p Piece) iter.Seq[kernel.Stretch] {
	return func(yield func(kernel.Stretch) bool) {
		for _, stall := range d.Delays.Memory.StallsIn(p.Thread, p.Start, p.Stop) {
			if !yield(kernel.Stretch{Start: stall.Start, Stop: stall.Stop, Name: stall.Kind}) {
				return
			}
		}
	}
}

// faultBursts yields the times in which faults follow each other closely. A lone fault has no length that a trace can tell.
func (d *Diagnoser) faultBursts(p Piece) iter.Seq[kernel.Stretch] {
	return func(yield func(kernel.Stretch) bool) {
		faults := d.Delays.Memory.FaultsIn(p.Thread, p.Start, p.Stop)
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

// detailedPieces is pieces, with the thread's running told apart.
func (d *Diagnoser) detailedPieces(in query.Subject) iter.Seq[Piece] {
	pieces := d.pieces(in)
	if in.OfCPU || in.Thread == model.NoThread {
		return pieces
	}
	if d.Delays.Memory.HasFaults() && !d.Clock.Ticks {
		pieces = cut(pieces, InFaults, d.faultBursts)
	}
	callees, caller := d.Calls.Inside(in.Thread, in.Start, in.Stop)
	if !d.hasSwitches() && (callees != nil || caller != "" && d.Calls.FromUserSpace()) {
		// With no switches, being in a call is all that is known of a thread.
		whole := kernel.Stretch{
			Start: in.Start, Stop: in.Stop, State: kernel.Running, Thread: in.Thread, CPU: in.CPU, StartRow: in.StartRow, StopRow: in.StopRow,
		}
		pieces = slices.Values([]Piece{{Stretch: whole, Cause: cmp.Or(caller, d.ownerName(in)), By: in.Thread}})
	}
	if callees == nil {
		return d.cutBySamples(pieces, in)
	}
	return cut(pieces, InCallee, func(p Piece) iter.Seq[kernel.Stretch] { return callees.Between(p.Start, p.Stop) })
}

// cutBySamples gives each of the instance's samples the time since the one before it, and the last one the rest too.
// A sample is taken inside an interrupt, so it need not lie in the pieces that it stands for.
func (d *Diagnoser) cutBySamples(pieces iter.Seq[Piece], in query.Subject) iter.Seq[Piece] {
	var stretches []kernel.Stretch
	start := in.Start
	for ts, function := range d.Running.Get().In(in.Thread, in.Start, in.Stop) {
		stretches, start = append(stretches, kernel.Stretch{Start: start, Stop: ts, Name: function}), ts
	}
	if stretches == nil {
		return pieces
	}
	stretches[len(stretches)-1].Stop = in.Stop
	return cut(pieces, InSampled, func(p Piece) iter.Seq[kernel.Stretch] {
		first := sort.Search(len(stretches), func(i int) bool { return stretches[i].Stop > p.Start })
		end := sort.Search(len(stretches), func(i int) bool { return stretches[i].Start >= p.Stop })
		return slices.Values(stretches[first:max(first, end)])
	})
}

func (d *Diagnoser) samplesNote(x *Explanation, instances []query.Subject) []string {
	if !slices.ContainsFunc(x.Parts, func(p Part) bool { return p.Longest.Detail == InSampled }) {
		return nil
	}
	samples := 0
	for _, in := range instances {
		for range d.Running.Get().In(in.Thread, in.Start, in.Stop) {
			samples++
		}
	}
	return []string{"its running is split among functions by " + units.Plural(samples, "sample") + ", so those parts are estimates"}
}

// runningNotes counts page faults, and says what running means where there are no switches.
func (d *Diagnoser) runningNotes(x *Explanation, instances []query.Subject) (notes []string) {
	notes = d.samplesNote(x, instances)
	faults := 0
	for _, in := range instances {
		if !in.OfCPU {
			faults += len(d.Delays.Memory.FaultsIn(in.Thread, in.Start, in.Stop))
		}
	}
	if slices.ContainsFunc(x.Parts, func(p Part) bool { return p.Longest.Detail == InFaults }) {
		notes = append(notes, fmt.Sprintf("it took %s; their ends are not recorded, so the time between those less than %s apart counts as theirs",
			units.Plural(faults, "page fault"), d.Clock.Duration(faultBurstGap)))
	} else if faults > 0 {
		notes = append(notes, "it took "+units.Plural(faults, "page fault")+"; their ends are not recorded, so they count as running")
	}
	if !d.hasSwitches() && slices.ContainsFunc(x.Parts, func(p Part) bool { return p.Longest.State == kernel.Running && !x.Subject.OfCPU }) {
		notes = append(notes, "this trace has no scheduler events, so running includes any time off the CPU")
	}
	return notes
}

// SlowCallee follows the calls that take at least some of an interval's time inwards, and returns the innermost.
func (d *Diagnoser) SlowCallee(thread model.Thread, from, to, least int64) (name string, took int64) {
	for {
		callees, _ := d.Calls.Inside(thread, from, to)
		if callees == nil {
			return name, took
		}
		totals, longest := map[string]int64{}, map[string]kernel.Stretch{}
		var top string
		for call := range callees.Between(from, to) {
			call = call.Within(from, to)
			totals[call.Name] += call.Duration()
			if call.Duration() > longest[call.Name].Duration() {
				longest[call.Name] = call
			}
			if totals[call.Name] > totals[top] {
				top = call.Name
			}
		}
		if totals[top] < least || longest[top].Duration() >= to-from {
			return name, took
		}
		name, took = top, totals[top]
		from, to = longest[top].Start, longest[top].Stop
	}
}
