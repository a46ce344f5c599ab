package tui

import (
	"cmp"
	"slices"
	"strings"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/lanes"
	"tracetui/ui/internal/tui/widget"
)

// drawReading says where the cursor is, in a region's first row, and what is under it in the second.
// It returns what did not fit there.
func (s *timelineScreen) drawReading(r canvas.Region) (overflow string) {
	clock := s.app.session.Clock
	where := clock.Time(s.cursor)
	if s.mark != nil {
		where += "  " + clock.Precise(max(s.cursor-*s.mark, *s.mark-s.cursor)) + " from the mark"
	}
	x := labelWidth(r.W) + s.scale.Column(s.cursor) + 2
	if x+text.Width(where) >= r.W {
		x = max(x-text.Width(where)-3, 0)
	}
	r.Put(x, 0, where, canvas.Accent)
	line := r.Inset(1)
	head, rest := s.reading()
	x = line.Put(0, 1, head, canvas.Bold)
	for i, part := range rest {
		part = " · " + part
		if x+text.Width(text.Safe(part)) > line.W {
			return strings.Join(rest[i:], " · ")
		}
		x = line.Put(x, 1, part, canvas.Plain)
	}
	return ""
}

// reading words what is under the cursor.
func (s *timelineScreen) reading() (head string, rest []string) {
	session, l := s.app.session, s.lane()
	switch l.Kind {
	case lanes.OfHeading:
		return s.headingText(l.Track)
	case lanes.OfValues:
		return s.valueReading(l)
	}
	at, found := l.At(s.cursor)
	if !found {
		return l.Track.Name + ": nothing here", nil
	}
	length := session.Clock.Precise(at.Duration())
	switch {
	case l.Kind == lanes.OfCalls:
		return at.Name + " " + length, []string{"in " + l.Track.Name}
	case l.Kind == lanes.OfBoosts:
		return l.Track.Name + " boosted " + length, []string{"to " + at.Name}
	case l.Kind == lanes.OfCPU:
		return l.Track.Name + ": " + s.holderText(at) + " " + length, s.causeText(at)
	}
	if at.State == kernel.Preempted {
		rest = append(rest, "preempted")
	}
	switch cpu := s.tracks.ByCPU[at.CPU]; {
	case at.State == kernel.Interrupted:
		rest = append(rest, "by "+at.Name)
	case cpu == nil:
	case at.State == kernel.Running:
		rest = append(rest, "on "+cpu.Name)
	case at.State.WaitsForCPU():
		held, _ := cpu.Lanes[0].At(s.cursor)
		rest = append(rest, cpu.Name+" held by "+s.holderText(held))
	}
	rest = append(rest, s.causeText(at)...)
	if waker, woken := session.Schedule.WakerOf(at); woken {
		if waker.Timer != "" {
			waker.Name += " (" + waker.Timer + ")"
		}
		rest = append(rest, "woken by "+waker.Name)
	}
	if lit := s.lit[l.Track]; lit != nil {
		if _, onPath := lit.At(s.cursor); onPath {
			rest = append(rest, "on the path")
		}
	}
	return s.withPolicy(l.Track.Name, l.Track.Thread) + " " + at.State.String() + " " + length, rest
}

func (s *timelineScreen) valueReading(l *lanes.Lane) (head string, rest []string) {
	plot := l.Track.Plot
	name := plot.Name
	if series := seriesName(plot, l.Series); series != "" {
		name += " of " + series
	}
	value, found := plot.ValueAt(l.Series, s.cursor)
	if !found {
		return name + " has no value yet", nil
	}
	return name + " = " + value, []string{s.rangeText(plot)}
}

// withPolicy adds to a thread's name its priority at the cursor. On a narrow screen the usual one goes without saying.
func (s *timelineScreen) withPolicy(name string, thread model.Thread) string {
	policy := s.app.session.Schedule.EffectivePolicy(thread, s.cursor)
	if policy == "" || policy == kernel.UsualPolicy && s.app.canvas.Width < wideScreen {
		return name
	}
	if _, boosted := s.app.session.Schedule.BoostAt(thread, s.cursor); boosted {
		policy = "boosted to " + policy
	}
	return name + " (" + policy + ")"
}

// wideScreen is the width from which the cursor's line has room for details.
const wideScreen = 100

func (s *timelineScreen) holderText(held kernel.Stretch) string {
	trace := s.app.session.Trace
	name := trace.Name(held.Thread, max(held.StartRow, held.StopRow))
	switch {
	case held.State == kernel.Running:
		return s.withPolicy(name, held.Thread)
	case held.State != kernel.Interrupted:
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
	trace, l := s.app.session.Trace, s.lane()
	if values := l.Values(); values != nil {
		i := values.ReadingAt(trace, s.cursor)
		for step := range each {
			if i-step >= 0 {
				before = append(before, int(values.Rows[i-step]))
			}
			if next := i + 1 + step; next < len(values.Rows) {
				after = append(after, int(values.Rows[next]))
			}
		}
		return before, after
	}
	at, _ := l.At(s.cursor)
	belongs := func(e model.Event) bool {
		switch {
		case l.Kind == lanes.OfHeading:
			return true
		case l.Track.CPU >= 0:
			return e.CPU() == l.Track.CPU
		}
		return e.Thread() == l.Track.Thread || at.State.WaitsForCPU() && e.CPU() == at.CPU && e.Time() >= at.Start && e.Time() <= at.Stop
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
	return s.app.session.Trace.Search(s.cursor)
}

func (s *timelineScreen) drawEvents(r canvas.Region) {
	session := s.app.session
	before, after := s.nearbyEvents(r.H)
	before = before[:min(len(before), max((r.H+1)/2, r.H-len(after)))]
	slices.Reverse(before)
	for y, row := range append(before, after...) {
		drawEventLine(r.Rows(y, 1).Columns(widget.Margin, r.W-widget.Margin-1), session, session.Trace.Event(row))
	}
	r.Set(1, len(before)-1, "▸", canvas.Key)
}
