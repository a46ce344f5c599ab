package tui

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"tracetui/internal/units"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/lanes"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// heatScreen counts instances by time, across, and by value, upwards.
type heatScreen struct {
	viewer
	cursor widget.List // row 0 is the greatest bucket
	column int
	asked  int // the columns that the command line asked for, or 0
	left   int // the terminal's column of the first cell
}

const heatLabelWidth = 16

func (s *heatScreen) title() string { return s.named("heat map") }
func (s *heatScreen) load()         { s.show(s.current) }

func (s *heatScreen) columns() int {
	return min(max(s.app.canvas.Width-heatLabelWidth-1, 1), cmp.Or(s.asked, view.MaxResolution))
}

func (s *heatScreen) show(next view.View) {
	next.Resolution = s.columns()
	first := s.report == nil
	s.display(next, func(r *view.Report) {
		s.cursor.SetCount(len(r.Heat.Buckets.All))
		s.column = min(s.column, len(r.Heat.Counts)-1)
		if first && s.cursor.Count > 0 {
			s.column = max(slices.IndexFunc(r.Heat.Counts, func(counts []int64) bool { return counts[len(counts)-1] > 0 }), 0)
		}
		s.status = units.Plural(r.Heat.Buckets.Count, "instance") + " · " + s.app.session.Clock.Duration(r.Heat.Step) + "/col"
	})
}

func (s *heatScreen) bucketAt(row int) int { return s.cursor.Count - 1 - row }

func (s *heatScreen) moment() (from, to int64, ok bool) {
	from, to = s.report.Heat.Column(s.column)
	return from, to - 1, true
}

func (s *heatScreen) seek(ts int64) {
	h := s.report.Heat
	s.column = int(min(max((ts-h.From)/h.Step, 0), int64(len(h.Counts)-1)))
}

func (s *heatScreen) click(x, y int) {
	s.cursor.ClickAt(y)
	s.column = min(max(x-s.left, 0), len(s.report.Heat.Counts)-1)
}

var shades = [...]string{"░", "▒", "▓", "█"}

func (s *heatScreen) draw(r canvas.Region) {
	h, session := s.report.Heat, s.app.session
	if len(h.Counts) != s.columns() && s.report.View.Resolution == s.current.Resolution && !s.job.running() {
		// The terminal was resized. Noting the new width first keeps a cancelled job from starting again.
		s.current.Resolution = s.columns()
		s.show(s.current)
	}
	body := s.drawCaption(r, "", "instances by when they start and by their "+s.report.Result.ValueColumn().Name)
	if s.cursor.Count == 0 {
		body.Put(widget.Margin, 0, "nothing here", canvas.Dim)
		return
	}
	// A short map gets taller rows.
	tall := min(max((body.H-4)/s.cursor.Count, 1), 3)
	ruler, body := body.Split(2)
	area, foot := body.Split(min(body.H-2, s.cursor.Count*tall))
	lanes.DrawRuler(ruler.Columns(heatLabelWidth, len(h.Counts)), session.Clock, h.From, h.Step)
	s.left = area.X + heatLabelWidth
	painter := widget.NewBucketPainter(session, s.report.Result.ValueColumn(), h.Buckets)
	for y, row := range s.cursor.Visible(area.Rows(0, area.H/tall)) {
		band, bucket, look := area.Rows(y*tall, tall), s.bucketAt(row), canvas.Dim
		if row == s.cursor.At {
			look = canvas.Key
		}
		band.Columns(0, heatLabelWidth-2).PutRight(tall-1, painter.Value(h.Buckets.All[bucket].Low), look)
		for x, counts := range h.Counts {
			glyph, look := " ", canvas.Accent
			if count := counts[bucket]; count > 0 {
				glyph = shades[int(math.Log(float64(count))/math.Log(float64(h.Most)+1)*float64(len(shades)))]
			}
			if counts[bucket] > 0 && h.Buckets.All[bucket].Low > h.Buckets.Percentiles[2] {
				glyph, look = shades[max(slices.Index(shades[:], glyph), 2)], canvas.Warn
			}
			if row == s.cursor.At && x == s.column {
				glyph, look = "◆", canvas.Cursor
			}
			for line := range tall {
				band.Set(heatLabelWidth+x, line, glyph, look)
			}
		}
	}
	from, to := h.Column(s.column)
	bucket := s.bucketAt(s.cursor.At)
	foot.Set(heatLabelWidth+s.column, 0, "▲", canvas.Key)
	x := foot.Put(widget.Margin, 1, units.Plural(h.Counts[s.column][bucket], "instance"), canvas.Bold)
	x = foot.Put(x, 1, fmt.Sprintf(" of %s, from %s to %s", painter.Name(h.Buckets.All[bucket]), session.Clock.TimeAt(from, h.Step), session.Clock.TimeAt(to, h.Step)), canvas.Plain)
	if legend := foot.Columns(x+3, foot.W); legend.W > 45 {
		x = legend.Put(legend.Put(0, 1, "░▒▓█", canvas.Accent), 1, " 1 to "+units.Count(h.Most), canvas.Dim)
		legend.Put(legend.Put(x+2, 1, "▓", canvas.Warn), 1, " above p99", canvas.Dim)
	}
}

// step moves to the next cell of the row that has instances.
func (s *heatScreen) step(direction int) {
	counts := s.report.Heat.Counts
	for x := s.column + direction; x >= 0 && x < len(counts); x += direction {
		if counts[x][s.bucketAt(s.cursor.At)] > 0 {
			s.column = x
			return
		}
	}
}

func (s *heatScreen) commands() []keys.Command {
	h, result, clock := s.report.Heat, s.report.Result, s.app.session.Clock
	return slices.Concat(keys.When(s.cursor.Count > 0,
		keys.Drill.Do("instances", func() {
			from, to := h.Column(s.column)
			bucket := h.Buckets.All[s.bucketAt(s.cursor.At)]
			during := fmt.Sprintf("start_ts >= %s && start_ts < %s", clock.Time(from), clock.Time(to))
			s.app.drillInto(clock.TimeAt(from, h.Step), narrowed(result.Query, view.Instances, inBucket(result.ValueColumn(), bucket), during))
		}),
		keys.PreviousChange.Do("next filled cell", func() { s.step(-1) }),
		keys.NextChange.Do("next filled cell", func() { s.step(1) }),
	), []keys.Command{
		keys.MoveLeft.Do("", func() { s.column = max(s.column-1, 0) }),
		keys.MoveRight.Do("", func() { s.column = min(s.column+1, len(h.Counts)-1) }),
		keys.ShowHistogram.Do("", s.app.pop),
		keys.SwitchScale.Do("log/linear", func() {
			next := s.current
			next.Linear = !next.Linear
			s.show(next)
		}),
		s.filterCommand(s.show),
	}, s.cursor.Commands())
}
