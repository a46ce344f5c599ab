package tui

import (
	"context"
	"fmt"
	"math"
	"slices"

	"tracetui/internal/units"
	"tracetui/ui/internal/view"
)

// heatScreen counts instances by time, across, and by value, upwards.
type heatScreen struct {
	viewer
	cursor listCursor // row 0 is the greatest bucket
	column int
	left   int // the terminal's column of the first cell
}

const heatLabelWidth = 16

func (s *heatScreen) title() string { return s.named("heat map") }
func (s *heatScreen) load()         { s.show(s.current) }

func (s *heatScreen) columns() int {
	return min(max(s.app.canvas.width-heatLabelWidth-1, 1), view.MaxResolution)
}

func (s *heatScreen) show(next view.View) {
	next.Resolution = s.columns()
	first := s.report == nil
	s.request(next, func(_ context.Context, r *view.Report) func() {
		return func() {
			s.cursor.setCount(len(r.Heat.Buckets.All))
			s.column = min(s.column, len(r.Heat.Counts)-1)
			if first && s.cursor.count > 0 {
				s.column = max(slices.IndexFunc(r.Heat.Counts, func(counts []int64) bool { return counts[len(counts)-1] > 0 }), 0)
			}
			s.status = units.Plural(r.Heat.Buckets.Count, "instance") + " · " + s.app.session.Clock.Duration(r.Heat.Step) + "/col"
		}
	})
}

func (s *heatScreen) bucketAt(row int) int { return s.cursor.count - 1 - row }

func (s *heatScreen) moment() (from, to int64, ok bool) {
	from, to = s.report.Heat.Column(s.column)
	return from, to - 1, true
}

func (s *heatScreen) seek(ts int64) {
	h := s.report.Heat
	s.column = int(min(max((ts-h.From)/h.Step, 0), int64(len(h.Counts)-1)))
}

func (s *heatScreen) click(x, y int) {
	s.cursor.clickAt(y)
	s.column = min(max(x-s.left, 0), len(s.report.Heat.Counts)-1)
}

var shades = [...]string{"░", "▒", "▓", "█"}

func (s *heatScreen) draw(r region) {
	if s.report == nil {
		return
	}
	h, session := s.report.Heat, s.app.session
	if len(h.Counts) != s.columns() && s.report.View.Resolution == s.current.Resolution && !s.job.running() {
		// The terminal was resized. Noting the new width first keeps a cancelled job from starting again.
		s.current.Resolution = s.columns()
		s.show(s.current)
	}
	body := s.drawCaption(r, "", "instances by when they start and by their "+s.report.Result.Value.Name)
	if s.cursor.count == 0 {
		body.put(margin, 0, "nothing here", dimStyle)
		return
	}
	// A short map gets taller rows.
	tall := min(max((body.h-4)/s.cursor.count, 1), 3)
	ruler, body := body.split(2)
	area, foot := body.split(min(body.h-2, s.cursor.count*tall))
	drawRuler(ruler.columns(heatLabelWidth, len(h.Counts)), session.Clock, h.From, h.Step)
	s.left = area.x + heatLabelWidth
	painter := newBucketPainter(session, s.report.Result.Value, h.Buckets)
	for y, row := range s.cursor.visible(area.rows(0, area.h/tall)) {
		band, bucket, look := area.rows(y*tall, tall), s.bucketAt(row), dimStyle
		if row == s.cursor.at {
			look = keyStyle
		}
		band.columns(0, heatLabelWidth-2).putRight(tall-1, painter.value(h.Buckets.All[bucket].Low), look)
		for x, counts := range h.Counts {
			glyph, look := " ", accentStyle
			if count := counts[bucket]; count > 0 {
				glyph = shades[int(math.Log(float64(count))/math.Log(float64(h.Most)+1)*float64(len(shades)))]
			}
			if counts[bucket] > 0 && h.Buckets.All[bucket].Low > h.Buckets.Percentiles[2] {
				glyph, look = shades[max(slices.Index(shades[:], glyph), 2)], warnStyle
			}
			if row == s.cursor.at && x == s.column {
				glyph, look = "◆", cursorStyle
			}
			for line := range tall {
				band.set(heatLabelWidth+x, line, glyph, look)
			}
		}
	}
	from, to := h.Column(s.column)
	bucket := s.bucketAt(s.cursor.at)
	foot.set(heatLabelWidth+s.column, 0, "▲", keyStyle)
	x := foot.put(margin, 1, units.Plural(h.Counts[s.column][bucket], "instance"), boldStyle)
	x = foot.put(x, 1, fmt.Sprintf(" of %s, from %s to %s", painter.name(h.Buckets.All[bucket]), session.Clock.TimeAt(from, h.Step), session.Clock.TimeAt(to, h.Step)), plainStyle)
	if legend := foot.columns(x+3, foot.w); legend.w > 45 {
		x = legend.put(legend.put(0, 1, "░▒▓█", accentStyle), 1, " 1 to "+units.Count(h.Most), dimStyle)
		legend.put(legend.put(x+2, 1, "▓", warnStyle), 1, " above p99", dimStyle)
	}
}

// step moves to the next cell of the row that has instances.
func (s *heatScreen) step(direction int) {
	counts := s.report.Heat.Counts
	for x := s.column + direction; x >= 0 && x < len(counts); x += direction {
		if counts[x][s.bucketAt(s.cursor.at)] > 0 {
			s.column = x
			return
		}
	}
}

func (s *heatScreen) commands() []command {
	if s.report == nil {
		return nil
	}
	h, result, clock := s.report.Heat, s.report.Result, s.app.session.Clock
	return slices.Concat(when(s.cursor.count > 0,
		command{drill, "instances", func() {
			from, to := h.Column(s.column)
			bucket := h.Buckets.All[s.bucketAt(s.cursor.at)]
			during := fmt.Sprintf("start_ts >= %s && start_ts < %s", clock.Time(from), clock.Time(to))
			s.app.drillInto(clock.TimeAt(from, h.Step), narrowed(result.Query, view.Instances, inBucket(result.Value, bucket), during))
		}},
		command{previousChange, "next filled cell", func() { s.step(-1) }},
		command{nextChange, "next filled cell", func() { s.step(1) }},
	), []command{
		{moveLeft, "", func() { s.column = max(s.column-1, 0) }},
		{moveRight, "", func() { s.column = min(s.column+1, len(h.Counts)-1) }},
		{showHistogram, "", s.app.pop},
		s.filterCommand(s.show),
	}, s.cursor.commands())
}
