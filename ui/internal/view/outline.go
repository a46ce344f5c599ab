package view

import (
	"cmp"
	"context"
	"slices"

	"tracetui/model"
	"tracetui/teval/calls"
	"tracetui/teval/kernel"
)

// A LineKind is what a line of an Outline stands for.
type LineKind uint8

// The kinds of line.
const (
	CallLine  LineKind = iota
	EventLine          // another event of the thread
	StateLine          // a time in which the thread did not run
)

// An OutlineLine is a call, or something that happened inside one.
type OutlineLine struct {
	Kind LineKind
	// Item indexes the outline's Calls or States, or is an event's row.
	Item          int
	Depth, Parent int
	// End is the index after the last line that is inside this one.
	End int
}

// An Outline is the calls of an instance, with the events and switches that happened inside them, in order.
type Outline struct {
	Lines  []OutlineLine
	Calls  calls.Listing
	States []kernel.Stretch
}

// An unplacedLine is an event or a state that is still to be placed.
type unplacedLine struct {
	kind      LineKind
	item, row int
	time      int64
}

// NewOutline puts what happened meanwhile among the calls.
func (s *Session) NewOutline(ctx context.Context, calls calls.Listing) (*Outline, error) {
	o := &Outline{Calls: calls}
	if err := s.Prepare(ctx); err != nil {
		return nil, err
	}
	unplaced := s.unplacedLines(ctx, o)
	var open []int // lines
	add := func(kind LineKind, item int) {
		line := OutlineLine{Kind: kind, Item: item, Depth: len(open), Parent: -1}
		if len(open) > 0 {
			line.Parent = open[len(open)-1]
		}
		o.Lines = append(o.Lines, line)
	}
	place := func(h unplacedLine) {
		for len(open) > 1 && h.isAfter(&calls[o.Lines[open[len(open)-1]].Item]) {
			open = open[:len(open)-1]
		}
		add(h.kind, h.item)
	}
	lineOf := make([]int, len(calls))
	for i := range calls {
		for ; i > 0 && len(unplaced) > 0 && unplaced[0].isBefore(&calls[i]); unplaced = unplaced[1:] {
			place(unplaced[0])
		}
		// Rounded times may have closed callers early, and those are opened again.
		stillOpen, depth := len(open), calls[i].Depth
		open = slices.Grow(open, max(depth-stillOpen, 0))[:depth]
		for parent := calls[i].Parent; parent >= 0; parent = calls[parent].Parent {
			if depth--; depth < stillOpen && open[depth] == lineOf[parent] {
				break
			}
			open[depth] = lineOf[parent]
		}
		lineOf[i] = len(o.Lines)
		add(CallLine, i)
		open = append(open, lineOf[i])
	}
	for _, h := range unplaced {
		place(h)
	}
	o.findEnds()
	return o, ctx.Err()
}

// hasTwoEvents reports whether a call's rows bound it, which they do more finely than its times.
func hasTwoEvents(c *calls.Listed) bool { return c.StartRow >= 0 && c.StopRow > c.StartRow }

func (h unplacedLine) isBefore(c *calls.Listed) bool {
	if hasTwoEvents(c) {
		return h.row < c.StartRow
	}
	return h.time < c.Start
}

func (h unplacedLine) isAfter(c *calls.Listed) bool {
	if hasTwoEvents(c) {
		return h.row > c.StopRow
	}
	return h.time >= c.Stop
}

func (o *Outline) findEnds() {
	for i := range slices.Backward(o.Lines) {
		line := &o.Lines[i]
		line.End = max(line.End, i+1)
		if line.Parent >= 0 {
			o.Lines[line.Parent].End = max(o.Lines[line.Parent].End, line.End)
		}
	}
}

// unplacedLines lists the states in which the thread was off its CPU, and those of its events that no line stands for.
func (s *Session) unplacedLines(ctx context.Context, o *Outline) (found []unplacedLine) {
	trace, root := s.Trace, &o.Calls[0]
	from, to := trace.Search(root.Start), trace.Search(root.Stop+1)
	if hasTwoEvents(root) {
		from, to = root.StartRow, root.StopRow+1
	}
	if from >= to {
		return nil
	}
	taken := make([]bool, to-from)
	take := func(rows ...int) {
		for _, row := range rows {
			if row >= from && row < to {
				taken[row-from] = true
			}
		}
	}
	for i := range o.Calls {
		take(o.Calls[i].StartRow, o.Calls[i].StopRow)
	}
	if root.Thread != model.NoThread && s.HasSchedule() {
		for state := range s.Schedule.ThreadLane(root.Thread)(trace.Event(from).Time(), root.Stop) {
			if state.State > kernel.Interrupted && state.Duration() > 0 && state.StartRow >= from {
				found = append(found, unplacedLine{StateLine, len(o.States), state.StartRow, state.Start})
				o.States = append(o.States, state)
				take(state.StartRow)
			}
		}
	}
	for row := from; row < to && (row%(1<<16) != 0 || ctx.Err() == nil); row++ {
		e := trace.Event(row)
		if !taken[row-from] && e.Thread() == root.Thread && (root.Thread != model.NoThread || e.CPU() == root.CPU) && !e.IsCopy() {
			found = append(found, unplacedLine{EventLine, row, row, e.Time()})
		}
	}
	slices.SortStableFunc(found, func(x, y unplacedLine) int { return cmp.Compare(x.row, y.row) })
	return found
}

// Duration is how long a line lasted, and 0 for an event.
func (o *Outline) Duration(index int) int64 {
	switch line := o.Lines[index]; line.Kind {
	case CallLine:
		return o.Calls[line.Item].Stop - o.Calls[line.Item].Start
	case StateLine:
		return o.States[line.Item].Duration()
	}
	return 0
}

// Slowest follows the longest callee or wait down from a line, to where the caller's own time is longer.
func (o *Outline) Slowest(index int) int {
	for {
		longest, own := -1, o.Duration(index)
		for child := index + 1; child < o.Lines[index].End; child = o.Lines[child].End {
			own -= o.Duration(child)
			if longest < 0 || o.Duration(child) > o.Duration(longest) {
				longest = child
			}
		}
		if longest < 0 || o.Duration(longest) <= max(own, 0) {
			return index
		}
		index = longest
	}
}
