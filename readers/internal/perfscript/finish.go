package perfscript

import (
	"errors"
	"maps"
	"slices"

	"tracetui/internal/store"
)

func (r *reader) finish() error {
	if err := r.in.Report(r.b, r.events > 0); err != nil {
		return err
	}
	if r.events == 0 {
		return errors.New("no events: this perf script text has no samples")
	}
	for _, cpu := range slices.Sorted(maps.Keys(r.streams)) {
		if s := r.streams[cpu]; s.broken {
			r.addGap(s, r.last+1, 0)
		}
	}
	r.bodies.Finish()
	r.stacks.finish(r.places)
	r.describeKinds()
	r.tasks.finish(r.b)
	r.warn()
	return nil
}

func (r *reader) warn() {
	if r.misshapen.Count > 0 {
		r.b.Warn("fields are missing from " + r.misshapen.Describe("cut short, in an unknown layout, or printed without -F trace"))
	}
	if r.ahead != nil {
		r.b.Warn("the lines do not start with the kernel's tids, as in a PID namespace: an event's thread is the one that next leaves its CPU, if any does")
	}
	// Perf prints the odd record late, but not every fifth.
	const fewEvents, shareInOrder = 20, 5
	if r.first == 0 && r.events > fewEvents && r.stepsBack > r.events/shareInOrder {
		r.b.Info.Clock, r.b.Info.Ticks = store.NoClock, true
		r.b.Warn("this text has no clock, as its times count from the line before: print it without --deltatime")
	}
}
