package tui

import (
	"context"
	"fmt"
	"math"
	"slices"

	"tracetui/internal/units"
	"tracetui/teval"
	"tracetui/teval/sheet"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// histogramScreen is a full histogram with its statistics.
type histogramScreen struct {
	viewer
	cursor  widget.List
	painter widget.BucketPainter
}

func (s *histogramScreen) title() string  { return s.named("histogram") }
func (s *histogramScreen) click(_, y int) { s.cursor.ClickAt(y) }

// room is the rows that buckets have.
func (s *histogramScreen) room() int { return max(s.app.canvas.Height-7, 4) }

func (s *histogramScreen) load() { s.show(s.current) }

func (s *histogramScreen) show(next view.View) {
	const finest = 8
	session, room := s.app.session, s.room()
	next.Query.Window = s.app.window
	s.compute(func(ctx context.Context) (*view.Report, error) {
		if next.Resolution == 0 && next.Linear {
			next.Resolution = room
		}
		r, err := session.Render(ctx, next)
		if err != nil || next.Resolution != 0 {
			return r, err
		}
		// With no resolution asked for, take the finest that fits the screen.
		for next.Resolution = 1; next.Resolution < finest && 2*next.Resolution*len(r.Buckets.All) <= room; {
			next.Resolution *= 2
		}
		if next.Resolution == 1 {
			return r, nil
		}
		return session.Render(ctx, next)
	}, func(_ context.Context, r *view.Report) func() {
		return func() {
			s.painter = widget.NewBucketPainter(session, r.Result.ValueColumn(), r.Buckets)
			s.cursor.SetCount(len(r.Buckets.All))
			s.status = units.Plural(r.Buckets.Count, "instance")
		}
	})
}

func (s *histogramScreen) draw(r canvas.Region) {
	b, scale, value := s.report.Buckets, "log buckets", s.painter.Value
	if s.current.Linear {
		scale = "linear buckets"
	}
	figures, body := s.drawCaption(r, scale, s.report.Result.Table.Definition).Split(2)
	if len(b.All) == 0 {
		figures.Put(widget.Margin, 0, "nothing here", canvas.Dim)
		return
	}
	total := value(b.Stats.Total())
	if b.Stats.Overflowed() {
		total = "too large"
	}
	type figure struct{ name, value string }
	lines := [][]figure{
		{{"count", units.Count(b.Count)}, {"total", total}, {"avg", value(b.Stats.Mean())}, {"stddev", value(int64(math.Round(b.Stats.StdDev())))}},
		{{"min", value(b.Stats.Min())}},
	}
	for i, name := range view.Marks {
		lines[1] = append(lines[1], figure{name, value(b.Percentiles[i])})
	}
	for y, line := range lines {
		for i, f := range line {
			figures.Put(figures.Put(widget.Margin+i*max(15, s.painter.Edge+8), y, f.name, canvas.Dim)+1, y, f.value, canvas.Bold)
		}
	}
	title := "range, count, cumulative share"
	if b.Base != nil {
		title = "range, count, the baseline's count; █ this trace, ░ the baseline"
	}
	body.Rule(0, "")
	body.Inset(1).Put(1, 0, " "+title+" ", canvas.Dim)
	body = body.Rows(1, body.H)
	for y, i := range s.cursor.Visible(body) {
		s.painter.Draw(body.Rows(y, 1), i)
		if i == s.cursor.At {
			body.Columns(0, widget.Margin+2*s.painter.Edge+4).Highlight(y)
		}
	}
}

// inBucket is the filter for the instances in a bucket.
func inBucket(column sheet.Column, b teval.Bucket) string {
	return fmt.Sprintf("%[1]s >= %[2]s && %[1]s < %[3]s", column.Name, sheet.PlainNumber(column.Unit, b.Low), sheet.PlainNumber(column.Unit, b.High))
}

func (s *histogramScreen) commands() []keys.Command {
	result := s.report.Result
	rescale := func(linear bool, resolution int) func() {
		return func() {
			next := s.current
			next.Linear, next.Resolution = linear, min(resolution, view.MaxResolution)
			s.show(next)
		}
	}
	resolution := max(s.current.Resolution, 1)
	return slices.Concat(keys.When(s.report.Buckets.Count > 0, keys.Drill.Do("instances", func() {
		bucket := s.report.Buckets.All[s.cursor.At]
		s.app.drillInto(s.painter.Name(bucket), narrowed(result.Query, view.Instances, inBucket(result.ValueColumn(), bucket)))
	}), s.app.worstCommand(keys.ShowWorst, result), s.app.worstCommand(keys.ShowTimeline, result)), []keys.Command{
		keys.ShowHistogram.Do("heat map", func() { s.app.drillInto("", narrowed(result.Query, view.HeatMap)) }),
		keys.SwitchScale.Do("log/linear", rescale(!s.current.Linear, 0)),
		keys.ZoomIn.Do("buckets", rescale(s.current.Linear, resolution*2)),
		keys.ZoomOut.Do("buckets", rescale(s.current.Linear, max(resolution/2, 1))),
		s.filterCommand(s.show),
	}, s.cursor.Commands())
}
