package calls

import (
	"iter"
	"slices"

	"tracetui/model"
	"tracetui/teval/kernel"
)

// maxAsyncLanes bounds the lanes for spans that overlap without nesting. The rest are only in the table.
const maxAsyncLanes = 8

// A Lane is calls of one thread that do not overlap, in order.
type Lane struct {
	forest *Forest
	ids    []int32
}

// Lanes gives a thread's spans and then its function calls, a lane for each depth. Spans that do not nest follow those that do, and instants come last.
func (c *Calls) Lanes(thread model.Thread) (lanes []kernel.Lane) {
	for _, lane := range c.lanes(thread) {
		lanes = append(lanes, lane.Between)
	}
	return lanes
}

func (c *Calls) lanes(thread model.Thread) (lanes []Lane) {
	var instants []Lane
	for _, forest := range []*Forest{c.Spans.Get(), c.Functions.Get()} {
		for _, ids := range forest.lanes()[thread] {
			if len(ids) > 0 && forest.Call(ids[0]).kind == instant {
				instants = append(instants, Lane{forest, ids})
			} else {
				lanes = append(lanes, Lane{forest, ids})
			}
		}
	}
	return append(lanes, instants...)
}

// Between yields the calls that overlap [from, to), whole.
func (l Lane) Between(from, to int64) iter.Seq[kernel.Stretch] {
	return kernel.LaneOf(l.ids, func(id int32) kernel.Stretch { return l.forest.Call(id).stretch() })(from, to)
}

func (c *Call) stretch() kernel.Stretch {
	return kernel.Stretch{
		Start: c.Start, Stop: c.Stop, State: kernel.Running, Thread: c.Thread, CPU: -1,
		Name: c.Name, StartRow: int(c.StartRow), StopRow: int(c.StopRow),
	}
}

// arrange sorts calls into lanes, by thread.
func (f *Forest) arrange() map[model.Thread][][]int32 {
	lanes, overlapping, instants := map[model.Thread][][]int32{}, map[model.Thread][][]int32{}, map[model.Thread][]int32{}
	for id := range int32(f.Len()) {
		switch c := f.Call(id); {
		case c.StartRow == None || c.Stop < c.Start:
		case c.kind == async:
			overlapping[c.owner] = f.fitAsync(overlapping[c.owner], id)
		case c.kind == instant:
			instants[c.owner] = append(instants[c.owner], id)
		default:
			lanes[c.owner] = addToLane(lanes[c.owner], int(c.depth), id)
		}
	}
	for thread, more := range overlapping {
		lanes[thread] = append(lanes[thread], more...)
	}
	for thread, ids := range instants {
		lanes[thread] = append(lanes[thread], ids)
	}
	return lanes
}

// fitAsync puts a span in the first lane that is free at its start.
func (f *Forest) fitAsync(lanes [][]int32, id int32) [][]int32 {
	free := slices.IndexFunc(lanes, func(ids []int32) bool { return f.Call(ids[len(ids)-1]).Stop <= f.Call(id).Start })
	if free < 0 {
		free = len(lanes)
	}
	if free == maxAsyncLanes {
		return lanes
	}
	return addToLane(lanes, free, id)
}

func addToLane(lanes [][]int32, lane int, id int32) [][]int32 {
	for len(lanes) <= lane {
		lanes = append(lanes, nil)
	}
	lanes[lane] = append(lanes[lane], id)
	return lanes
}

// Started yields the calls whose start was seen, each after the one that it lies in, and with the
// stretch that the lanes of its owner draw. If a call's end was not seen, its StopRow is -1.
func (f *Forest) Started() iter.Seq2[*Call, kernel.Stretch] {
	return func(yield func(*Call, kernel.Stretch) bool) {
		for id := range int32(f.Len()) {
			c := f.Call(id)
			drawn := c.stretch()
			drawn.Thread = c.owner
			if (c.StartRow != None || c.Partial) && c.Stop >= c.Start && !yield(c, drawn) {
				return
			}
		}
	}
}

// IsInstant reports whether the call is a moment.
func (c *Call) IsInstant() bool { return c.kind == instant }
