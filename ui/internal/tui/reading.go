package tui

import (
	"cmp"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/analysis"
	"tracetui/ui/internal/text"
)

// drawReading says where the cursor is, in a region's first row, and what is under it in the second.
func (s *timelineScreen) drawReading(r region) {
	clock := s.app.session.Clock
	where := clock.Time(s.cursor)
	if s.mark != nil {
		where += "  " + clock.Precise(max(s.cursor-*s.mark, *s.mark-s.cursor)) + " from the mark"
	}
	x := labelWidth(r.w) + s.scale.column(s.cursor) + 2
	if x+text.Width(where) >= r.w {
		x = max(x-text.Width(where)-3, 0)
	}
	r.put(x, 0, where, accentStyle)
	line := r.inset(1)
	head, rest := s.reading()
	line.put(line.put(0, 1, head, boldStyle), 1, strings.Join(append([]string{""}, rest...), " · "), plainStyle)
}

// reading words what is under the cursor.
func (s *timelineScreen) reading() (head string, rest []string) {
	session, l := s.app.session, s.lane()
	trace := session.Trace()
	if l.kind == counterLane {
		if i := l.readingAt(trace, s.cursor); i >= 0 {
			return l.track.name + " = " + units.Count(l.counter.Values[i]), nil
		}
		return l.track.name + " has no value yet", nil
	}
	at, found := l.at(s.cursor)
	if !found {
		return l.track.name + ": nothing here", nil
	}
	length := session.Clock.Precise(at.Duration())
	switch {
	case l.kind == callLane:
		return at.Name + " " + length, []string{"in " + l.track.name}
	case l.kind == cpuLane:
		return l.track.name + ": " + holderText(trace, at) + " " + length, nil
	}
	if at.State == analysis.Preempted {
		rest = append(rest, "preempted")
	}
	if waker, woken := session.Waker(at); woken {
		if waker.Timer != "" && s.app.canvas.width >= 100 {
			waker.Name += " (" + waker.Timer + ")"
		}
		rest = append(rest, "woken by "+waker.Name)
	}
	switch cpu := s.tracks.byCPU[at.CPU]; {
	case at.State == analysis.Interrupted:
		rest = append(rest, "by "+at.Name)
	case cpu == nil:
	case at.State == analysis.Running:
		rest = append(rest, "on "+cpu.name)
	case at.State.WaitsForCPU():
		held, _ := cpu.lanes[0].at(s.cursor)
		rest = append(rest, cpu.name+" held by "+holderText(trace, held))
	}
	if lit := s.lit[l.track]; lit != nil {
		if _, onPath := lit.at(s.cursor); onPath {
			rest = append(rest, "on the path")
		}
	}
	return l.track.name + " " + at.State.String() + " " + length, rest
}

func holderText(trace *model.Trace, held analysis.Stretch) string {
	name := trace.Name(held.Thread, max(held.StartRow, held.StopRow))
	switch {
	case held.State == analysis.Running:
		return name
	case held.State != analysis.Interrupted:
		return held.State.String()
	case held.Thread == model.NoThread || trace.IsIdle(held.Thread):
		return "interrupt " + held.Name
	}
	return name + ", in " + held.Name
}

// nearbyEvents returns up to so many of the selected lane's events on each side of the cursor.
func (s *timelineScreen) nearbyEvents(each int) (before, after []int) {
	// A quiet lane in a busy trace is not searched for ever; the ends of its stretch are always found.
	const reach = 5000
	trace, l := s.app.session.Trace(), s.lane()
	at, _ := l.at(s.cursor)
	belongs := func(e model.Event) bool {
		switch {
		case l.kind == counterLane:
			_, found := slices.BinarySearch(l.counter.Rows, int32(e.Row()))
			return found
		case l.track.cpu >= 0:
			return e.CPU() == l.track.cpu
		}
		return e.Thread() == l.track.thread || at.State.WaitsForCPU() && e.CPU() == at.CPU && e.Time() >= at.Start && e.Time() <= at.Stop
	}
	first := trace.Search(s.cursor + 1)
	for row := first - 1; row >= max(first-reach, 0) && len(before) < each; row-- {
		if belongs(trace.Event(row)) {
			before = append(before, row)
		}
	}
	for row := first; row < min(first+reach, trace.Len()) && len(after) < each; row++ {
		if belongs(trace.Event(row)) {
			after = append(after, row)
		}
	}
	if at.Duration() > 0 && at.StartRow >= 0 && at.StartRow < first {
		before = append(before, at.StartRow)
	}
	if at.Duration() > 0 && at.StopRow >= first {
		after = append(after, at.StopRow)
	}
	slices.SortFunc(before, func(x, y int) int { return cmp.Compare(y, x) })
	slices.Sort(after)
	before, after = slices.Compact(before), slices.Compact(after)
	return before[:min(len(before), each)], after[:min(len(after), each)]
}

func (s *timelineScreen) rowAtCursor() int {
	if before, _ := s.nearbyEvents(1); len(before) > 0 {
		return before[0]
	}
	return s.app.session.Trace().Search(s.cursor)
}

func (s *timelineScreen) drawEvents(r region) {
	session := s.app.session
	before, after := s.nearbyEvents(r.h)
	before = before[:min(len(before), max((r.h+1)/2, r.h-len(after)))]
	slices.Reverse(before)
	for y, row := range append(before, after...) {
		drawEventLine(r.rows(y, 1).columns(margin, r.w-margin-1), session, session.Trace().Event(row))
	}
	r.set(1, len(before)-1, "▸", keyStyle)
}
