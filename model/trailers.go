package model

import (
	"context"
	"slices"

	"tracetui/internal/store"
)

// A trailer is a record with a stack, and the event without one that it describes.
type trailer struct{ event, record int32 }

func (t *Trace) indexTrailers(ctx context.Context) error {
	if slices.ContainsFunc(t.types, func(typ *Type) bool { return typ.count > 0 && typ.described.Trails }) {
		t.trailers = t.findStackRecords(ctx)
	} else {
		t.trailers = t.findSwitchSamples(ctx)
	}
	slices.SortStableFunc(t.trailers, func(x, y trailer) int { return int(x.event - y.event) })
	return context.Cause(ctx)
}

// findStackRecords gives each stack record to the event before it on its CPU. An
// interrupt can come between the two, so each context remembers its own event.
func (t *Trace) findStackRecords(ctx context.Context) []trailer {
	const contextFlags = 0x08 | 0x10 | 0x40 // hardirq, softirq, NMI
	flagsOf := make([]*Field, len(t.types))
	for _, typ := range t.Types() {
		flagsOf[typ.id] = typ.Field("common_flags")
	}
	type place struct {
		stream  store.StreamID
		context int64
	}
	var trailers []trailer
	previous, gaps := map[place]int32{}, t.gaps
	for e := range t.Events() {
		if e.row%rowsBetweenChecks == 0 && ctx.Err() != nil {
			return nil
		}
		for ; len(gaps) > 0 && gaps[0].Row <= e.row; gaps = gaps[1:] {
			for p := range previous {
				if t.store.Streams[p.stream].CPU == gaps[0].CPU {
					delete(previous, p)
				}
			}
		}
		flags, _ := flagsOf[e.Type().id].Int(e)
		here := place{e.stream(), flags & contextFlags}
		if !e.Type().described.Trails {
			previous[here] = int32(e.row)
		} else if row, found := previous[here]; found {
			trailers = append(trailers, trailer{row, int32(e.row)})
		}
	}
	return trailers
}

// findSwitchSamples gives a switch that has no stack that of perf's sample of it. As a thread leaves its CPU, the
// kernel writes sched_switch, then the context-switches sample, then the switch record, any of which may be missing.
func (t *Trace) findSwitchSamples(ctx context.Context) (trailers []trailer) {
	const tracepoint, sample, record = 1, 2, 3
	steps := make([]int, len(t.types))
	var types []*Type
	for name, step := range map[string]int{"sched_switch": tracepoint, "context-switches": sample, "cs": sample, "perf:context_switch": record} {
		for _, typ := range t.Lookup(name) {
			steps[typ.id], types = step, append(types, typ)
		}
	}
	if !slices.ContainsFunc(types, func(typ *Type) bool { return typ.count > 0 && typ.HasStack() }) {
		return nil
	}
	// A leaving is the rows of one switch so far, or -1.
	type leaving struct {
		step          int
		bare, stacked int32
	}
	threads := make([]leaving, t.Threads())
	for e := range t.eventsWhileWanted(ctx, types, 0, t.Len()) {
		l, step, row := &threads[e.Thread()], steps[e.Type().id], int32(e.row)
		if l.step == 0 || step <= l.step {
			*l = leaving{bare: -1, stacked: -1}
		}
		l.step = step
		if step == record {
			if out, _ := e.Type().Field("out").Int(e); out != 0 && l.stacked >= 0 {
				trailers = append(trailers, trailer{row, l.stacked})
			}
			continue
		}
		if !e.Type().HasStack() {
			l.bare = row
			continue
		}
		if l.bare >= 0 {
			trailers = append(trailers, trailer{l.bare, row})
		}
		l.stacked = row
	}
	return trailers
}
