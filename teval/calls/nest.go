package calls

import (
	"cmp"
	"slices"

	"tracetui/internal/chunked"
	"tracetui/internal/memory"
	"tracetui/model"
)

// This file places the calls that are known only once they are over.

// addClosed takes a call that one event tells all of. It is nested at the end of the trace.
func (g *forestBuilder) addClosed(e model.Event, name string, start, stop int64) {
	c := g.begunAt(e, name)
	c.Start, c.Stop, c.StopRow = start, stop, c.StartRow
	g.complete(g.add(c, None))
	g.hasClosed = true
}

// trackOf returns the track of an async span in which another begins.
func (g *forestBuilder) trackOf(c *Call) int32 {
	if c.track == 0 {
		g.tracks++
		c.track, g.hasClosed = g.tracks, true
	}
	return c.track
}

// nestByTime gives each nested call the parent that its times say, if any call was closed.
// A format may mix them with entries and returns, in any order.
func (g *forestBuilder) nestByTime() {
	var ids []int32
	for id := range int32(g.Len()) {
		if c := g.Call(id); c.kind != instant && c.StartRow != None {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(i, j int32) int {
		x, y := g.Call(i), g.Call(j)
		return cmp.Or(cmp.Compare(x.Start, y.Start), cmp.Compare(y.Stop, x.Stop), g.breakTie(i, j))
	})
	inThread, onTrack := make([][]int32, len(g.open)), make([][]int32, g.tracks+1)
	for _, id := range ids {
		switch c := g.Call(id); {
		case c.kind == nested:
			inThread[c.owner] = g.nestIn(inThread[c.owner], id)
		case c.track > 0:
			onTrack[c.track] = g.nestIn(onTrack[c.track], id)
		}
	}
	g.renumber(ids)
}

// nestIn finds a call's parent in a stack of those that began before it, and returns the stack with the call on top.
func (g *forestBuilder) nestIn(stack []int32, id int32) []int32 {
	c, crosses := g.Call(id), false
	for len(stack) > 0 && (g.Call(stack[len(stack)-1]).Stop < c.Stop || len(stack) >= MaxDepth) {
		crosses = crosses || g.Call(stack[len(stack)-1]).Stop > c.Start
		stack = stack[:len(stack)-1]
	}
	c.Parent = None
	// Two async spans may run side by side, and the time that they share must not be taken from their parent twice.
	if len(stack) > 0 && !(crosses && c.kind == async) {
		c.Parent = stack[len(stack)-1]
	}
	return append(stack, id)
}

// breakTie puts first the outer of two calls that have the same times.
func (g *forestBuilder) breakTie(i, j int32) int {
	if g.closedAtReturn {
		return cmp.Compare(j, i)
	}
	return cmp.Compare(i, j)
}

// addReturned makes a call of a return whose entry is not in the trace, by the duration that the kernel measured.
// What has returned at deeper levels since it began is its callees.
func (g *forestBuilder) addReturned(e model.Event, name string, level int, duration int64) {
	c := g.begunAt(e, name)
	c.Start, c.StopRow, c.Partial = c.Stop-duration, c.StartRow, true
	g.unwind(c.owner, g.openAbove(c.owner, level), e.Time())
	id := g.add(c, g.innermost(c.owner))
	for _, earlier := range slices.Backward(g.ended[c.owner]) {
		callee := g.Call(earlier.id)
		if earlier.level <= level || callee.Stop < c.Start || callee.Stop == c.Start && callee.Start < c.Start {
			break
		}
		callee.Parent, g.adopted = id, true
	}
	for _, lost := range g.dropped[c.owner] {
		// This is the same call, which must not be drawn twice.
		if same := g.Call(lost.id); lost.level == level && same.Stop > c.Start {
			same.Stop = same.Start
		}
	}
	g.noteEnd(c.owner, openCall{id, level})
	g.complete(id)
	g.Partial++
}

// noteEnd keeps a call that is over for addReturned, in place of those inside it.
func (g *forestBuilder) noteEnd(owner model.Thread, call openCall) {
	ended := g.ended[owner]
	for len(ended) > 0 && ended[len(ended)-1].level > call.level {
		ended = ended[:len(ended)-1]
	}
	if call.level > 0 {
		ended = append(ended, call)
	}
	g.ended[owner] = ended
}

// renumber puts some calls first and the others after them, and sees that each comes after its parent.
func (g *forestBuilder) renumber(first []int32) {
	newIDs := memory.Filled[int32](g.Len(), None)
	var calls chunked.List[Call]
	var waiting []int32
	place := func(id int32) {
		for waiting = waiting[:0]; id != None && newIDs[id] == None; id = g.Call(id).Parent {
			waiting = append(waiting, id)
		}
		for _, id := range slices.Backward(waiting) {
			c := *g.Call(id)
			c.depth = 0
			if c.Parent != None {
				c.Parent = newIDs[c.Parent]
				c.depth = min(calls.At(int(c.Parent)).depth+1, MaxDepth)
			}
			newIDs[id] = int32(calls.Len())
			calls.Append(c)
		}
	}
	for _, id := range first {
		place(id)
	}
	for id := range int32(g.Len()) {
		place(id)
	}
	g.calls = calls
	for _, list := range []*chunked.List[int32]{&g.Whole, &g.Unpaired} {
		for i := range list.Len() {
			*list.At(i) = newIDs[*list.At(i)]
		}
	}
}

// listByEnd puts Whole in the order that the calls ended, callees before their callers.
func (g *forestBuilder) listByEnd() {
	ids := memory.Make[int32](g.Whole.Len())
	for i := range ids {
		ids[i] = *g.Whole.At(i)
	}
	slices.SortFunc(ids, func(i, j int32) int {
		x, y := g.Call(i), g.Call(j)
		return cmp.Or(cmp.Compare(x.Stop, y.Stop), cmp.Compare(y.depth, x.depth), cmp.Compare(i, j))
	})
	for i, id := range ids {
		*g.Whole.At(i), g.Call(id).Index = id, int32(i)
	}
}
