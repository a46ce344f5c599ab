package calls

import (
	"cmp"
	"slices"

	"tracetui/model"
)

// anyLevel stands where the events give no depth.
const anyLevel = -1

// A grower builds a Forest from entries and returns.
type grower struct {
	*Forest
	open [][]openCall // by thread, the outermost first
	// closed holds the calls that came as one record, with both their ends, until they can be nested.
	closed []Call
}

type openCall struct {
	id    int32
	level int // the depth that the events give
}

func newGrower(trace *model.Trace) *grower {
	return &grower{Forest: newForest(trace), open: make([][]openCall, trace.Threads())}
}

// begunAt makes a call that an event starts.
func begunAt(e model.Event, thread model.Thread, name string) Call {
	return Call{Start: e.Time(), Stop: e.Time(), Name: name, StartRow: int32(e.Row()), StopRow: None, Thread: thread}
}

func (g *grower) add(c Call, parent int32) int32 {
	c.Parent, c.Index = parent, None
	g.calls.Append(c)
	return int32(g.Len() - 1)
}

// threadOf files calls by CPU where the text of a function graph does not say whose they are.
func (g *grower) threadOf(e model.Event) model.Thread {
	if thread := e.Thread(); thread != model.NoThread || e.CPU() < 0 {
		return thread
	}
	return g.trace.ThreadAt(0, e)
}

func (g *grower) innermost(thread model.Thread) int32 {
	if open := g.open[thread]; len(open) > 0 {
		return open[len(open)-1].id
	}
	return None
}

func (g *grower) push(c Call, level int) {
	if len(g.open[c.Thread]) == MaxDepth {
		g.TooDeep++
		g.unwind(c.Thread, 0, c.Start)
	}
	c.depth = uint16(len(g.open[c.Thread]))
	id := g.add(c, g.innermost(c.Thread))
	g.open[c.Thread] = append(g.open[c.Thread], openCall{id, level})
}

// enter opens a call. Where the events give a level, open calls at or below it have missed their returns.
func (g *grower) enter(e model.Event, name string, level int) {
	thread := g.threadOf(e)
	keep := len(g.open[thread])
	for level >= 0 && keep > 0 && g.open[thread][keep-1].level >= level {
		keep--
	}
	g.unwind(thread, keep, e.Time())
	g.push(begunAt(e, thread, name), level)
}

// leave closes the innermost open call that has the name and the level; "" and anyLevel match any.
// A duration that is not negative was measured by the kernel, and overrides the events' times.
func (g *grower) leave(e model.Event, name string, level int, duration int64) {
	thread := g.threadOf(e)
	for i, open := range slices.Backward(g.open[thread]) {
		c := g.Call(open.id)
		if name != "" && c.Name != name || level >= 0 && open.level != level {
			continue
		}
		g.unwind(thread, i+1, e.Time())
		g.open[thread] = g.open[thread][:i]
		c.Stop, c.StopRow = e.Time(), int32(e.Row())
		if duration >= 0 {
			c.Start = c.Stop - duration
		}
		g.complete(open.id)
		return
	}
	g.neverStarted(e, name)
}

func (g *grower) neverStarted(e model.Event, name string) {
	g.Counts.NeverStarted++
	c := Call{Start: g.trace.Info().Start, Stop: e.Time(), Name: name, StartRow: None, StopRow: int32(e.Row()), Thread: e.Thread()}
	g.Unpaired.Append(g.add(c, None))
}

func (g *grower) neverStopped(id int32, now int64) {
	c := g.Call(id)
	c.Stop = max(now, c.Start)
	g.Counts.NeverStopped++
	g.Unpaired.Append(id)
}

// complete lists a call that has both its ends.
func (g *grower) complete(id int32) {
	c := g.Call(id)
	if c.Stop < c.Start {
		g.Counts.Backwards++
		return
	}
	g.Counts.Matched++
	c.Index = int32(g.Whole.Len())
	g.Whole.Append(id)
}

// unwind gives up on a thread's open calls but the outermost few.
func (g *grower) unwind(thread model.Thread, keep int, now int64) {
	for _, open := range slices.Backward(g.open[thread][keep:]) {
		g.neverStopped(open.id, now)
	}
	g.open[thread] = g.open[thread][:keep]
}

func (g *grower) lose(gap model.Gap) {
	for thread, stack := range g.open {
		for _, open := range stack {
			c := g.Call(open.id)
			c.Stop = max(gap.Time, c.Start)
		}
		g.Counts.Dropped += len(stack)
		g.open[thread] = nil
	}
}

// addClosed takes a call that one event tells all of.
func (g *grower) addClosed(e model.Event, name string, start, stop int64) {
	row := int32(e.Row())
	g.closed = append(g.closed, Call{Start: start, Stop: stop, Name: name, StartRow: row, StopRow: row, Thread: e.Thread()})
}

// endOfTrace gives up on the calls that are still open, and nests the closed ones by what contains what.
func (g *grower) endOfTrace() {
	for thread := range g.open {
		g.unwind(model.Thread(thread), 0, g.trace.Info().End)
	}
	slices.SortStableFunc(g.closed, func(x, y Call) int { return cmp.Or(cmp.Compare(x.Start, y.Start), cmp.Compare(y.Stop, x.Stop)) })
	for _, c := range g.closed {
		for id := g.innermost(c.Thread); id != None; id = g.innermost(c.Thread) {
			if g.Call(id).Stop >= c.Stop && len(g.open[c.Thread]) < MaxDepth {
				break
			}
			g.completeInnermost(c.Thread)
		}
		g.push(c, anyLevel)
	}
	for thread := range g.open {
		for len(g.open[thread]) > 0 {
			g.completeInnermost(model.Thread(thread))
		}
	}
}

func (g *grower) completeInnermost(thread model.Thread) {
	g.complete(g.innermost(thread))
	g.open[thread] = g.open[thread][:len(g.open[thread])-1]
}
