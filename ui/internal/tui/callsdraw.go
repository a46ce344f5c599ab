package tui

import (
	"strings"

	"tracetui/internal/units"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

const (
	figureWidth = 9
	// callsWithBars is the width from which a line's start, and its place in the whole, are shown too.
	callsWithBars = 100
)

// callColumns is where the parts of a line go. Those that have no room have no width.
type callColumns struct{ start, duration, self, bar, code canvas.Region }

func layOutCalls(r canvas.Region) (c callColumns) {
	x := widget.Margin
	next := func(width int) canvas.Region {
		column := r.Columns(x, width)
		if width > 0 {
			x += width + 1
		}
		return column
	}
	startWidth, barWidth := 0, r.W/10
	if r.W >= callsWithBars {
		startWidth, barWidth = figureWidth+1, r.W/6
	}
	c.start, c.duration, c.self = next(startWidth), next(figureWidth), next(figureWidth)
	x++
	c.bar = next(barWidth)
	c.code = next(r.W - x - 1)
	return c
}

func (s *callsScreen) draw(r canvas.Region) {
	if s.found.Top < 0 { // the finder has moved
		s.found.Top = 0
		s.choose(s.found.At)
	}
	caption := s.report.Heading[0]
	if root := &s.outline.Calls[0]; s.app.session.Trace.Name(root.Thread, root.StopRow) != "" {
		caption += ", in " + s.app.session.Trace.Name(root.Thread, max(root.StartRow, root.StopRow))
	}
	head, body := s.drawCaption(r, "", caption).Split(1)
	titles, columns := layOutCalls(head), layOutCalls(body)
	titles.start.PutRight(0, "start", canvas.Dim)
	titles.duration.PutRight(0, "duration", canvas.Dim)
	titles.self.PutRight(0, "self", canvas.Dim)
	titles.bar.Put(0, 0, "when", canvas.Dim)
	titles.code.Put(2, 0, "call", canvas.Dim)

	// Deep calls are moved left, so that the cursor's keeps half of the room.
	shift := max(s.outline.Lines[s.selected()].Depth-columns.code.W/4, 0)
	for y, at := range s.cursor.Visible(body) {
		s.drawFigures(columns, y, s.shown[at])
		s.drawCode(columns.code, y, s.shown[at], shift)
		if at == s.cursor.At {
			body.Highlight(y)
		}
	}
}

func (s *callsScreen) isOnSlowestPath(index int) bool {
	return index <= s.slowest && s.slowest < s.outline.Lines[index].End
}

func (s *callsScreen) drawFigures(c callColumns, y, index int) {
	o, clock := s.outline, s.app.session.Clock
	line, duration, look := o.Lines[index], o.Duration(index), canvas.Accent
	var start int64
	switch line.Kind {
	case view.EventLine:
		start, look = s.app.session.Trace.Event(line.Item).Time(), canvas.Dim
	case view.StateLine:
		start, look = o.States[line.Item].Start, canvas.Warn
		c.duration.PutRight(y, clock.Duration(duration), canvas.Warn)
	case view.CallLine:
		call := &o.Calls[line.Item]
		start = call.Start
		if !call.Whole {
			c.duration.PutRight(y, "no end", canvas.Dim)
			break
		}
		c.duration.PutRight(y, clock.Duration(duration), s.lookOf(index))
		if call.Exclusive != duration {
			c.self.PutRight(y, clock.Duration(call.Exclusive), canvas.Dim)
		}
	}
	offset := max(start-o.Calls[0].Start, 0)
	c.start.PutRight(y, "+"+clock.Duration(offset), canvas.Dim)
	drawPlace(c.bar, y, float64(offset), float64(duration), float64(max(o.Duration(0), 1)), look)
}

// drawPlace marks where a part lies in a whole. One that is too short for a cell is a thin line.
func drawPlace(r canvas.Region, y int, offset, length, whole float64, look canvas.Style) {
	scale := float64(r.W) / whole
	from := min(int(offset*scale), r.W-1)
	bar := text.Bar(min(length/whole, 1), r.W)
	if strings.TrimSpace(bar) == "" {
		bar = "▏"
	}
	r.Put(from, y, bar, look)
}

func (s *callsScreen) lookOf(index int) canvas.Style {
	if s.isOnSlowestPath(index) {
		return canvas.Bold
	}
	return canvas.Plain
}

func (s *callsScreen) drawCode(r canvas.Region, y, index, shift int) {
	line := s.outline.Lines[index]
	x := 2 * max(line.Depth-shift, 0)
	switch {
	case line.Kind == view.EventLine:
		r.Put(x, y, "· "+s.words(index), canvas.Dim)
	case line.Kind == view.StateLine:
		r.Put(x, y, "· "+s.words(index), canvas.Warn)
	case !s.hasInside(index):
		r.Put(x+2, y, s.words(index), s.lookOf(index))
	case s.unfolded[index]:
		r.Put(r.Put(x, y, "▾ ", canvas.Dim), y, s.words(index), s.lookOf(index))
	default:
		x = r.Put(r.Put(x, y, "▸ ", canvas.Key), y, s.words(index), s.lookOf(index))
		r.Put(x+2, y, units.Count(line.End-index-1)+" inside", canvas.Dim)
	}
}
