package calls

import (
	"slices"

	"tracetui/model"
)

// These stand where the events give no depth, and no duration.
const (
	anyLevel   = -1
	noDuration = -1
)

// A forestBuilder builds a Forest from entries and returns.
type forestBuilder struct {
	*Forest
	// By owner: the calls that are open, the outermost first; those that are over and whose caller is not;
	// and those that were open at the last gap.
	open, ended, dropped [][]openCall
	// hasClosed and adopted say that some calls were known only once they were over, and so came after their callees.
	hasClosed, adopted bool
	// closedAtReturn is set if a closed call's event stands at its end.
	closedAtReturn bool
	// tracks counts the groups of async spans that lie in each other.
	tracks int32
}

type openCall struct {
	id    int32
	level int // the depth that the events give
}

// newForestBuilder takes the types of the events to come. Most traces have none, and it then keeps nothing for their threads.
func newForestBuilder(trace *model.Trace, types []*model.Type) *forestBuilder {
	owners := 0
	if len(types) > 0 {
		owners = trace.Threads()
	}
	byOwner := func() [][]openCall { return make([][]openCall, owners) }
	return &forestBuilder{Forest: newForest(trace), open: byOwner(), ended: byOwner(), dropped: byOwner()}
}

// begunAt makes a call that an event starts.
func (g *forestBuilder) begunAt(e model.Event, name string) Call {
	return Call{Start: e.Time(), Stop: e.Time(), Name: name, StartRow: int32(e.Row()), StopRow: None, Thread: e.Thread(), owner: g.ownerOf(e)}
}

func (g *forestBuilder) add(c Call, parent int32) int32 {
	c.Parent, c.Index = parent, None
	if parent != None {
		c.depth = min(g.Call(parent).depth+1, MaxDepth)
	}
	g.calls.Append(c)
	return int32(g.Len() - 1)
}

// ownerOf files calls by CPU where the text of a function graph does not say whose they are.
func (g *forestBuilder) ownerOf(e model.Event) model.Thread {
	if thread := e.Thread(); thread != model.NoThread || e.CPU() < 0 {
		return thread
	}
	return g.trace.ThreadAt(0, e)
}

func (g *forestBuilder) innermost(thread model.Thread) int32 {
	if open := g.open[thread]; len(open) > 0 {
		return open[len(open)-1].id
	}
	return None
}

// openAbove counts the open calls that one at a level can be inside. Those at or below it have missed their returns.
func (g *forestBuilder) openAbove(owner model.Thread, level int) int {
	keep := len(g.open[owner])
	for level >= 0 && keep > 0 && g.open[owner][keep-1].level >= level {
		keep--
	}
	return keep
}

// enter opens a call.
func (g *forestBuilder) enter(e model.Event, name string, level int) {
	c := g.begunAt(e, name)
	keep := g.openAbove(c.owner, level)
	if keep == MaxDepth {
		g.TooDeep++
		keep = 0
	}
	g.unwind(c.owner, keep, e.Time())
	g.open[c.owner] = append(g.open[c.owner], openCall{g.add(c, g.innermost(c.owner)), level})
}

// leave closes the innermost open call that has the name and the level, if there is one; "" and anyLevel match any.
// A duration that is not negative was measured by the kernel, and overrides the events' times.
func (g *forestBuilder) leave(e model.Event, name string, level int, duration int64) bool {
	owner := g.ownerOf(e)
	for i, open := range slices.Backward(g.open[owner]) {
		c := g.Call(open.id)
		if name != "" && c.Name != name || level >= 0 && open.level != level {
			continue
		}
		g.unwind(owner, i+1, e.Time())
		g.open[owner] = g.open[owner][:i]
		c.Stop, c.StopRow = e.Time(), int32(e.Row())
		if duration >= 0 {
			c.Start = c.Stop - duration
		}
		g.noteEnd(owner, open)
		g.complete(open.id)
		return true
	}
	return false
}

func (g *forestBuilder) neverStarted(e model.Event, name string) {
	g.Counts.NeverStarted++
	c := g.begunAt(e, name)
	c.Start, c.StartRow, c.StopRow = g.trace.Info().Start, None, c.StartRow
	g.Unpaired.Append(g.add(c, None))
}

func (g *forestBuilder) neverStopped(id int32, now int64) {
	c := g.Call(id)
	c.Stop = max(now, c.Start)
	g.Counts.NeverStopped++
	g.Unpaired.Append(id)
}

// complete lists a call that has both its ends.
func (g *forestBuilder) complete(id int32) {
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
func (g *forestBuilder) unwind(thread model.Thread, keep int, now int64) {
	g.abandon(g.open[thread][keep:], now)
	g.open[thread] = g.open[thread][:keep]
}

func (g *forestBuilder) abandon(stack []openCall, now int64) {
	for _, open := range slices.Backward(stack) {
		g.neverStopped(open.id, now)
	}
}

func (g *forestBuilder) dropAtGap(gap model.Gap) {
	for thread, stack := range g.open {
		if len(stack) > 0 && g.dropsAtGap(gap, stack) {
			g.dropped[thread], g.open[thread] = stack, nil
		}
	}
}

// dropsAtGap drops some open calls, and reports whether it did. What a CPU's buffer lost is nothing to those that a program recorded elsewhere.
func (g *forestBuilder) dropsAtGap(gap model.Gap, stack []openCall) bool {
	if gap.CPU >= 0 && g.trace.Event(int(g.Call(stack[0].id).StartRow)).CPU() < 0 {
		return false
	}
	for _, open := range stack {
		c := g.Call(open.id)
		c.Stop = max(gap.Time, c.Start)
	}
	g.Counts.Dropped += len(stack)
	return true
}

// endOfTrace gives up on the calls that are still open, and puts callers before their callees.
func (g *forestBuilder) endOfTrace() {
	for thread := range g.open {
		g.unwind(model.Thread(thread), 0, g.trace.Info().End)
	}
	switch {
	case g.hasClosed:
		g.nestByTime()
		g.listByEnd()
	case g.adopted:
		g.renumber(nil)
	}
}
