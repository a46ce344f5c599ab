package tui

import (
	"fmt"

	"tracetui/internal/parallel"
	"tracetui/internal/units"
	"tracetui/teval/kernel"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/lanes"
	"tracetui/ui/internal/tui/widget"
)

func (s *timelineScreen) draw(r canvas.Region) {
	if len(s.rows) == 0 {
		r.Inset(widget.Margin).Paragraph(1, "This trace has nothing to draw: no scheduler events, calls or spans, and no number that changes.", canvas.Dim)
		return
	}
	clock := s.app.session.Clock
	s.rescale(r.W)
	s.followView()
	s.left = r.X + labelWidth(r.W)
	s.status = fmt.Sprintf("%s/col · %s … %s", clock.Duration(s.scale.Step), clock.TimeAt(s.from, s.scale.Step), clock.TimeAt(s.scale.To(), s.scale.Step))
	if s.choice.hidden > 0 {
		s.status = fmt.Sprintf("%s shows %s · %s", keys.AllLanes.Name(), units.Plural(s.choice.hidden, "quiet lane"), s.status)
	}
	if path := s.report.Path; path != nil {
		r = r.Rows(r.Inset(1).Rows(0, 3).Paragraph(0, path.Sentence, canvas.Bold), r.H)
	}
	ruler, body := r.Split(2)
	s.drawRuler(ruler.Columns(labelWidth(r.W), s.scale.Columns))

	const statusRows = 3 // the cursor's mark, what is under it, and the legend
	eventRows := 0
	if body.H >= 15 {
		eventRows = min(body.H/4, 12)
	}
	laneArea, foot := body.Split(min(body.H-statusRows-eventRows, len(s.rows)+1))
	s.drawLanes(laneArea)
	foot.Set(labelWidth(r.W)+s.scale.Column(s.cursor), 0, "▲", canvas.Key)
	overflow := s.drawReading(foot.Rows(0, 2))
	if s.app.session.HasSchedule() {
		lanes.DrawLegend(foot.Inset(1), foot.H-1, len(s.tracks.Gaps) > 0)
	}
	if pane := foot.Rows(2, foot.H-statusRows); eventRows > 0 {
		if overflow == "" {
			pane.Rule(0, "events at the cursor")
		} else {
			pane.Rule(0, "")
			pane.Inset(1).Put(0, 0, overflow+" ", canvas.Plain)
		}
		s.drawEvents(pane.Rows(1, pane.H-1))
	}
}

func (s *timelineScreen) drawRuler(r canvas.Region) {
	lanes.DrawRuler(r, s.app.session.Clock, s.scale.From, s.scale.Step)
	bracket := func(from, to int64, look canvas.Style) {
		first, last := s.scale.Column(from), s.scale.Column(to)
		for x := max(first, 0); x <= last; x++ {
			r.Set(x, 1, "━", look)
		}
		if first < last {
			r.Set(first, 1, "├", look)
			r.Set(last, 1, "┤", look)
		}
	}
	if w := s.app.window; w != nil {
		r.Set(s.scale.Column(w.From), 1, "[", canvas.Warn)
		r.Set(s.scale.Column(w.To), 1, "]", canvas.Warn)
	}
	if s.mark != nil {
		from, to, _ := s.moment()
		bracket(from, to, canvas.Interrupt)
	} else if in := s.subject; in != nil {
		bracket(in.Start, in.Stop, canvas.Accent)
	}
	lanes.DrawGaps(r, 1, s.tracks.Gaps, s.scale)
	r.Set(s.scale.Column(s.cursor), 1, "▾", canvas.Key)
}

// drawLanes keeps the pinned lanes still while the others scroll, if there is room for both.
func (s *timelineScreen) drawLanes(r canvas.Region) {
	var unready []*lanes.Lane
	s.drawn = map[int]int{}
	draw := func(area canvas.Region, row int) {
		s.drawn[area.Y] = row
		unready = append(unready, s.drawLane(area, row)...)
	}
	if s.fixed == 0 || s.fixed+3 > r.H && s.fixed < len(s.rows) || s.fixed > r.H {
		for y, row := range s.list.Visible(r) {
			draw(r.Rows(y, 1), row)
		}
	} else {
		for row := range s.fixed {
			draw(r.Rows(row, 1), row)
		}
		rest := r.Rows(s.fixed+1, r.H)
		others := widget.List{At: s.list.At - s.fixed, Top: s.list.Top, Count: len(s.rows) - s.fixed}
		if others.At < 0 {
			others.At = max(others.Top, 0)
		}
		for y, row := range others.Visible(rest) {
			draw(rest.Rows(y, 1), s.fixed+row)
		}
		s.list.Top, s.list.Page = others.Top, rest.H
		for x := 1; x < r.W-1 && others.Count > 0; x++ {
			r.Set(x, s.fixed, "┄", canvas.Dim)
		}
	}
	s.summarize(unready)
}

// drawStrip draws only the ruler and the pinned lanes, on another screen, if they have room.
func (s *timelineScreen) drawStrip(r canvas.Region, host *screenState) {
	const above = 3 // a rule and the ruler
	if r.H < above+1 || s.fixed == 0 {
		return
	}
	if r.H > above+s.fixed+2 {
		r = r.Rows(1, r.H)
	}
	s.rescale(r.W)
	s.list.At = -1
	r.Rule(0, "timeline")
	s.drawRuler(r.Rows(1, 2).Columns(labelWidth(r.W), s.scale.Columns))
	var unready []*lanes.Lane
	for row := range min(s.fixed, r.H-above) {
		unready = append(unready, s.drawLane(r.Rows(above+row, 1), row)...)
	}
	if s.app.session.HasSchedule() {
		lanes.DrawLegend(r.Inset(widget.Margin), above+s.fixed+1, false)
	}
	host.summarize(unready)
}

// summarize builds the pyramids that some lanes need at this zoom.
func (s *screenState) summarize(unready []*lanes.Lane) {
	if len(unready) == 0 || s.background.running() || s.background.wasDeclined() {
		return
	}
	s.app.start(&s.background, func(j *job) func() {
		// The only error is the job's cancellation, after which nothing is delivered.
		_ = parallel.For(j.ctx, len(unready), func(_, i int) error {
			p := lanes.BuildPyramid(j.ctx, unready[i].Stretches)
			j.post(func() { unready[i].Pyramid = p })
			return nil
		})
		return func() {}
	})
}

// drawLane returns the lanes that it could not draw for want of a pyramid.
func (s *timelineScreen) drawLane(r canvas.Region, row int) (unready []*lanes.Lane) {
	l, trace := s.rows[row], s.app.session.Trace
	label, area := r.Columns(0, labelWidth(r.W)-1), r.Columns(labelWidth(r.W), s.scale.Columns)
	if l.Kind == lanes.OfHeading {
		s.drawHeading(r, l.Track)
	} else {
		s.drawLabel(label, row)
	}
	if row == s.list.At {
		label.Highlight(0)
	}
	rasterOf := func(l *lanes.Lane) *lanes.Raster {
		r := l.RasterAt(s.scale)
		if r == nil {
			unready = append(unready, l)
			area.Put(0, 0, "…", canvas.Dim)
			return &lanes.Raster{}
		}
		return r
	}
	switch lit := s.lit[l.Track]; {
	case l.Kind == lanes.OfHeading:
		return nil
	case l.Kind == lanes.OfValues:
		lanes.DrawValues(area, l, s.scale)
	case l.Kind != lanes.OfThread:
		lanes.DrawBlocks(area, rasterOf(l), trace)
		lanes.DrawGaps(area, 0, l.Gaps, s.scale)
	default:
		lanes.DrawStates(area, rasterOf(l), s.lit != nil)
		if lit != nil {
			lanes.DrawPath(area, rasterOf(lit))
		}
	}
	// The cursor's line shows wherever it hides nothing.
	if c := area.At(s.scale.Column(s.cursor), 0); c != nil && row == s.list.At {
		area.Set(s.scale.Column(s.cursor), 0, "◆", canvas.Cursor)
	} else if c != nil && c.Style < canvas.FirstHue && (c.Glyph == " " || c.Glyph == lanes.Looks[kernel.Sleeping].Glyph) {
		*c = canvas.Cell{Glyph: "│", Style: canvas.Accent}
	}
	return unready
}
