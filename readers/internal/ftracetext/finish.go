package ftracetext

import (
	"fmt"
	"maps"
	"slices"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/readers/internal/lines"
)

func (r *reader) finish() error {
	r.endStack()
	r.endShortEvent()
	for _, s := range r.streams {
		r.release(s, store.NoPID)
		r.endLeaf(s, s.leaf.returned)
		r.placeGap(s, addCounts(r.last, 1))
	}
	if err := r.in.Report(r.b, r.events > 0); err != nil {
		return err
	}
	r.warnOfDoubts()
	r.describeClock()
	r.b.Info.Latency = r.reports.summary()
	r.Bodies.Finish()
	for _, pid := range slices.Sorted(maps.Keys(r.tasks)) {
		if note := r.tasks[pid]; note.Name != "" || note.TGID != 0 {
			r.b.NoteTask(*note)
		}
	}
	return nil
}

func (r *reader) warnOfDoubts() {
	if r.untimed {
		r.warn(r.mixedCalls, "skipped ", "with times, since the first calls in the file have none")
	} else {
		r.warn(r.mixedCalls, "skipped ", "of function_graph without timestamps, which funcgraph-abstime adds")
	}
	r.warn(r.otherClock, "times cannot be compared: ", "on another clock than the first event")
	r.warn(r.misshapen, "fields are missing from ", "cut short or in an unknown layout")
	if moved := r.reports.moved; moved.Count > 0 {
		r.b.Warn(fmt.Sprintf("the clock starts again %s, first at line %d; each report is moved to follow the one before", units.Plural(moved.Count, "time"), moved.First))
	}
	r.warn(r.blockCopies, "the blk tracer and the block events were both on: left out ", "that the other repeats")
}

func (r *reader) warn(t lines.Tally, effect, fault string) {
	if t.Count > 0 {
		r.b.Warn(effect + t.Describe(fault))
	}
}

func (r *reader) describeClock() {
	if !r.untimed {
		return
	}
	r.b.Info.Clock, r.b.Info.Ticks = store.NoClock, !r.hasDurations
	if r.hasDurations {
		r.b.Warn("this text has no clock: the durations of calls are the kernel's, but their times are made up; the funcgraph-abstime option records real ones")
	} else {
		r.b.Warn("this text has no clock and no durations: a tick stands for one call; the funcgraph-abstime and funcgraph-duration options record them")
	}
}
