package tui

import (
	"cmp"
	"fmt"
	"strconv"

	"tracetui/internal/parallel"
	"tracetui/teval/analysis"
	"tracetui/ui/internal/text"
)

func (s *timelineScreen) draw(r region) {
	if s.tracks == nil {
		return
	}
	if len(s.rows) == 0 {
		r.inset(margin).paragraph(1, "This trace has nothing to draw: no CPUs, scheduler events, calls or spans.", dimStyle)
		return
	}
	clock := s.app.session.Clock
	s.rescale(r.w)
	s.left = r.x + labelWidth(r.w)
	s.status = fmt.Sprintf("%s/col · %s … %s", clock.Duration(s.scale.step), clock.TimeAt(s.from, s.scale.step), clock.TimeAt(s.scale.to(), s.scale.step))
	if path := s.report.Path; path != nil {
		r = r.rows(r.inset(1).rows(0, 3).paragraph(0, path.Sentence, boldStyle), r.h)
	}
	ruler, body := r.split(2)
	s.drawRuler(ruler.columns(labelWidth(r.w), s.scale.columns))

	const statusRows = 3 // the cursor's mark, what is under it, and the legend
	eventRows := 0
	if body.h >= 15 {
		eventRows = min(body.h/4, 12)
	}
	lanes, foot := body.split(min(body.h-statusRows-eventRows, len(s.rows)+1))
	s.drawLanes(lanes)
	foot.set(labelWidth(r.w)+s.scale.column(s.cursor), 0, "▲", keyStyle)
	s.drawReading(foot.rows(0, 2))
	if s.app.session.HasSchedule() {
		drawLegend(foot.inset(1), foot.h-1, len(s.tracks.gaps) > 0)
	}
	if pane := foot.rows(2, foot.h-statusRows); eventRows > 0 {
		pane.rule(0, "events at the cursor")
		s.drawEvents(pane.rows(1, min(pane.h-1, 15)))
	}
}

func (s *timelineScreen) drawRuler(r region) {
	drawRuler(r, s.app.session.Clock, s.scale.from, s.scale.step)
	bracket := func(from, to int64, look style) {
		first, last := s.scale.column(from), s.scale.column(to)
		for x := max(first, 0); x <= last; x++ {
			r.set(x, 1, "━", look)
		}
		if first < last {
			r.set(first, 1, "├", look)
			r.set(last, 1, "┤", look)
		}
	}
	if w := s.app.window; w != nil {
		r.set(s.scale.column(w.From), 1, "[", warnStyle)
		r.set(s.scale.column(w.To), 1, "]", warnStyle)
	}
	if s.mark != nil {
		from, to, _ := s.moment()
		bracket(from, to, interruptStyle)
	} else if in := s.subject; in != nil {
		bracket(in.Start, in.Stop, accentStyle)
	}
	drawGaps(r, 1, s.tracks.gaps, s.scale)
	r.set(s.scale.column(s.cursor), 1, "▾", keyStyle)
}

// drawLanes keeps the pinned lanes still while the others scroll, if there is room for both.
func (s *timelineScreen) drawLanes(r region) {
	var unready []*lane
	s.drawn = map[int]int{}
	draw := func(area region, row int) {
		s.drawn[area.y] = row
		unready = append(unready, s.drawLane(area, row)...)
	}
	if s.fixed == 0 || s.fixed+3 > r.h && s.fixed < len(s.rows) || s.fixed > r.h {
		for y, row := range s.lanes.visible(r) {
			draw(r.rows(y, 1), row)
		}
	} else {
		for row := range s.fixed {
			draw(r.rows(row, 1), row)
		}
		rest := r.rows(s.fixed+1, r.h)
		others := listCursor{at: s.lanes.at - s.fixed, top: s.lanes.top, count: len(s.rows) - s.fixed}
		if others.at < 0 {
			others.at = max(others.top, 0)
		}
		for y, row := range others.visible(rest) {
			draw(rest.rows(y, 1), s.fixed+row)
		}
		s.lanes.top, s.lanes.page = others.top, rest.h
		for x := 1; x < r.w-1 && others.count > 0; x++ {
			r.set(x, s.fixed, "┄", dimStyle)
		}
	}
	if len(unready) > 0 && !s.background.running() {
		s.summarize(unready)
	}
}

// summarize builds the pyramids that some lanes need at this zoom.
func (s *timelineScreen) summarize(lanes []*lane) {
	s.app.start(&s.background, func(j *job) func() {
		// The only error is the job's cancellation, after which nothing is delivered.
		_ = parallel.For(j.ctx, len(lanes), func(_, i int) error {
			p := buildPyramid(j.ctx, lanes[i].stretches)
			j.post(func() { lanes[i].pyramid = p })
			return nil
		})
		return func() {}
	})
}

// drawLane returns the lanes that it could not draw for want of a pyramid.
func (s *timelineScreen) drawLane(r region, row int) (unready []*lane) {
	l, trace := s.rows[row], s.app.session.Trace()
	label, area := r.columns(0, labelWidth(r.w)-1), r.columns(labelWidth(r.w), s.scale.columns)
	s.drawLabel(label, row)
	rasterOf := func(l *lane) *raster {
		r := l.rasterAt(s.scale)
		if r == nil {
			unready = append(unready, l)
			area.put(0, 0, "…", dimStyle)
			return &raster{}
		}
		return r
	}
	switch lit := s.lit[l.track]; {
	case l.kind == counterLane:
		drawCounter(area, l, s.scale, trace)
	case l.kind != threadLane:
		drawBlocks(area, rasterOf(l), trace)
		drawGaps(area, 0, l.gaps, s.scale)
	default:
		if drawStates(area, rasterOf(l), s.lit != nil); lit != nil {
			drawPath(area, rasterOf(lit))
		}
	}
	// The cursor's line shows wherever it hides nothing.
	if c := area.at(s.scale.column(s.cursor), 0); c != nil && row == s.lanes.at {
		area.set(s.scale.column(s.cursor), 0, "◆", cursorStyle)
	} else if c != nil && c.style < hueStyle && (c.glyph == " " || c.glyph == looks[analysis.Sleeping].glyph) {
		*c = cell{"│", accentStyle}
	}
	return unready
}

func (s *timelineScreen) drawLabel(r region, row int) {
	l, look := s.rows[row], plainStyle
	if row < s.fixed {
		look = boldStyle
	}
	switch t := l.track; {
	case l != t.lanes[0]:
		stretch, _ := l.at(s.cursor)
		r.put(margin, 0, "└ "+cmp.Or(stretch.Name, "calls"), dimStyle)
	case t.pid >= 0 && margin+text.Width(t.name)+len(strconv.Itoa(t.pid)) < r.w:
		r.putRight(0, strconv.Itoa(t.pid), dimStyle)
		fallthrough
	default:
		r.put(margin, 0, t.name, look)
	}
	if row == s.lanes.at {
		r.highlight(0)
	}
}
