package tui

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/teval"
	"tracetui/teval/analysis"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

func drawBar(r region, y int, share float64, look style) int {
	return r.put(0, y, text.Bar(share, r.w), look)
}

// A bucketPainter draws buckets as rows: a range, a count, a bar and the percentiles that fall there.
type bucketPainter struct {
	*view.Buckets
	value      func(int64) string
	edge       int // the width of a bound
	cumulative []int64
}

func newBucketPainter(session *view.Session, column analysis.Column, b *view.Buckets) bucketPainter {
	p := bucketPainter{Buckets: b, value: func(v int64) string { return view.CellText(session.Clock, column, analysis.NumberCell(v)) }}
	var sum int64
	for _, bucket := range b.All {
		sum += bucket.Count
		p.edge, p.cumulative = max(p.edge, text.Width(p.value(bucket.Low)), text.Width(p.value(bucket.High))), append(p.cumulative, sum)
	}
	return p
}

func (p bucketPainter) name(b teval.Bucket) string { return p.value(b.Low) + " – " + p.value(b.High) }

// draw draws one bucket across a row.
func (p bucketPainter) draw(r region, i int) {
	const shareWidth, markWidth, widestBar = 8, 18, 120
	b, x := p.All[i], margin
	look := plainStyle
	if b.Count == 0 {
		look = dimStyle
	}
	field := func(width int, s string, look style) {
		r.columns(x, width).putRight(0, s, look)
		x += width
	}
	field(p.edge, p.value(b.Low), look)
	field(2, "–", dimStyle)
	field(p.edge+1, p.value(b.High), look)
	field(len(units.Count(max(p.Most, 10000)))+2, units.Count(b.Count), look)
	if p.Base != nil {
		field(len(units.Count(max(p.MostOfBase, 10000)))+2, units.Count(p.Base[i]), dimStyle)
	} else {
		// Rounding down keeps 100% for the last bucket.
		field(shareWidth, fmt.Sprintf("%.1f%%", math.Floor(1000*float64(p.cumulative[i])/float64(p.Count))/10), dimStyle)
	}
	bars := r.columns(x+2, min(r.w-x-2-markWidth, widestBar))
	// Each trace's bars are shares of its own total, so that a longer recording does not look worse.
	share := func(count, total int64) float64 { return float64(count) / float64(max(total, 1)) }
	scale, end := max(share(p.Most, p.Count), share(p.MostOfBase, p.BaseCount)), 0
	if p.Base != nil && p.Base[i] > 0 {
		end = max(1, int(share(p.Base[i], p.BaseCount)/scale*float64(bars.w)))
		bars.put(0, 0, strings.Repeat("░", end), dimStyle)
	}
	own := drawBar(bars, 0, share(b.Count, p.Count)/scale, accentStyle)
	if end > 0 && end < own {
		bars.set(end-1, 0, "▒", accentStyle)
	}
	if marks := p.MarksIn(i); marks != nil {
		r.put(bars.x-r.x+max(own, end)+1, 0, "◂ "+strings.Join(marks, " "), warnStyle)
	}
}

// drawSmallHistogram fits buckets into a few rows: it leaves out the empty ones, and then the least telling.
func drawSmallHistogram(r region, session *view.Session, column analysis.Column, b *view.Buckets) {
	shown := make([]int, len(b.All))
	for i := range shown {
		shown[i] = i
	}
	weight := func(i int) int64 {
		switch {
		case b.MarksIn(i) != nil:
			return math.MaxInt64
		case b.Base != nil:
			return b.All[i].Count + b.Base[i]
		}
		return b.All[i].Count
	}
	if len(shown) > r.h {
		shown = slices.DeleteFunc(shown, func(i int) bool { return weight(i) == 0 })
	}
	left := len(shown) - r.h
	if left > 0 {
		left++
		slices.SortStableFunc(shown, func(i, j int) int { return cmp.Compare(weight(j), weight(i)) })
		shown = shown[:max(r.h-1, 0)]
		slices.Sort(shown)
		r.put(margin, r.h-1, "and "+units.Plural(left, "smaller bucket")+": H shows all", dimStyle)
	}
	painter := newBucketPainter(session, column, b)
	for y, i := range shown {
		painter.draw(r.rows(y, 1), i)
	}
}

// histogramScreen is a full histogram with its statistics.
type histogramScreen struct {
	viewer
	cursor  listCursor
	painter bucketPainter
}

func (s *histogramScreen) title() string  { return s.named("histogram") }
func (s *histogramScreen) click(_, y int) { s.cursor.clickAt(y) }

// room is the rows that buckets have.
func (s *histogramScreen) room() int { return max(s.app.canvas.height-7, 4) }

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
			s.painter = newBucketPainter(session, r.Result.Value, r.Buckets)
			s.cursor.setCount(len(r.Buckets.All))
			s.status = units.Plural(r.Buckets.Count, "instance")
		}
	})
}

func (s *histogramScreen) draw(r region) {
	if s.report == nil {
		return
	}
	b, scale, value := s.report.Buckets, "log buckets", s.painter.value
	if s.current.Linear {
		scale = "linear buckets"
	}
	figures, body := s.drawCaption(r, scale, s.report.Result.Table.Definition).split(2)
	if len(b.All) == 0 {
		figures.put(margin, 0, "nothing here", dimStyle)
		return
	}
	lines := [][]hint{
		{{"count", units.Count(b.Count)}, {"total", value(b.Stats.Total())}, {"avg", value(b.Stats.Mean())}, {"stddev", value(int64(math.Round(b.Stats.StdDev())))}},
		{{"min", value(b.Stats.Min())}},
	}
	for i, name := range view.Marks {
		lines[1] = append(lines[1], hint{name, value(b.Percentiles[i])})
	}
	for y, line := range lines {
		for i, figure := range line {
			figures.put(figures.put(margin+i*max(15, s.painter.edge+8), y, figure.key, dimStyle)+1, y, figure.label, boldStyle)
		}
	}
	title := "range, count, cumulative share"
	if b.Base != nil {
		title = "range, count, the baseline's count; █ this trace, ░ the baseline"
	}
	body.rule(0, "")
	body.inset(1).put(1, 0, " "+title+" ", dimStyle)
	body = body.rows(1, body.h)
	for y, i := range s.cursor.visible(body) {
		if s.painter.draw(body.rows(y, 1), i); i == s.cursor.at {
			body.columns(0, margin+2*s.painter.edge+4).highlight(y)
		}
	}
}

// inBucket is the filter for the instances in a bucket.
func inBucket(column analysis.Column, b teval.Bucket) string {
	return fmt.Sprintf("%[1]s >= %[2]s && %[1]s < %[3]s", column.Name, view.Exact(nil, column.Unit, b.Low), view.Exact(nil, column.Unit, b.High))
}

func (s *histogramScreen) commands() []command {
	if s.report == nil {
		return nil
	}
	result := s.report.Result
	rescale := func(linear bool, resolution int) func() {
		return func() {
			next := s.current
			next.Linear, next.Resolution = linear, min(resolution, view.MaxResolution)
			s.show(next)
		}
	}
	resolution := max(s.current.Resolution, 1)
	return slices.Concat(when(s.report.Buckets.Count > 0, command{drill, "instances", func() {
		bucket := s.report.Buckets.All[s.cursor.at]
		s.app.drillInto(s.painter.name(bucket), narrowed(result.Query, view.Instances, inBucket(result.Value, bucket)))
	}}, s.app.worstCommand(showWorst, result), s.app.worstCommand(showTimeline, result)), []command{
		{showHistogram, "heat map", func() { s.app.drillInto("", narrowed(result.Query, view.HeatMap)) }},
		{switchScale, "log/linear", rescale(!s.current.Linear, 0)},
		{zoomIn, "buckets", rescale(s.current.Linear, resolution*2)},
		{zoomOut, "buckets", rescale(s.current.Linear, max(resolution/2, 1))},
		s.filterCommand(s.show),
	}, s.cursor.commands())
}
