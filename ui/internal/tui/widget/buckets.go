package widget

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/teval"
	"tracetui/teval/sheet"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/view"
)

// A BucketPainter draws buckets as rows: a range, a count, a bar and the percentiles that fall there.
type BucketPainter struct {
	*view.Buckets
	Value func(int64) string
	Edge  int // the width of a bound
}

func NewBucketPainter(session *view.Session, column sheet.Column, b *view.Buckets) BucketPainter {
	p := BucketPainter{Buckets: b, Value: func(v int64) string { return view.CellText(session.Clock, column, sheet.NumberCell(v)) }}
	for _, bucket := range b.All {
		p.Edge = max(p.Edge, text.Width(p.Value(bucket.Low)), text.Width(p.Value(bucket.High)))
	}
	return p
}

func (p BucketPainter) Name(b teval.Bucket) string { return p.Value(b.Low) + " – " + p.Value(b.High) }

// Draw draws one bucket across a row.
func (p BucketPainter) Draw(r canvas.Region, i int) {
	const shareWidth, markWidth, widestBar = 8, 18, 120
	b, x := p.All[i], Margin
	look := canvas.Plain
	if b.Count == 0 {
		look = canvas.Dim
	}
	field := func(width int, s string, look canvas.Style) {
		r.Columns(x, width).PutRight(0, s, look)
		x += width
	}
	field(p.Edge, p.Value(b.Low), look)
	field(2, "–", canvas.Dim)
	field(p.Edge+1, p.Value(b.High), look)
	field(len(units.Count(max(p.Most, 10000)))+2, units.Count(b.Count), look)
	if p.Base != nil {
		field(len(units.Count(max(p.MostOfBase, 10000)))+2, units.Count(p.Base[i]), canvas.Dim)
	} else {
		share := sheet.PercentCell(p.Cumulative[i], p.Count)
		field(shareWidth, view.CellText(units.Clock{}, sheet.Column{Unit: sheet.Percent}, share), canvas.Dim)
	}
	bars := r.Columns(x+2, min(r.W-x-2-markWidth, widestBar))
	// Each trace's bars are shares of its own total, so that a longer recording does not look worse.
	share := func(count, total int64) float64 { return float64(count) / float64(max(total, 1)) }
	scale, end := max(share(p.Most, p.Count), share(p.MostOfBase, p.BaseCount)), 0
	if p.Base != nil && p.Base[i] > 0 {
		end = max(1, int(share(p.Base[i], p.BaseCount)/scale*float64(bars.W)))
		bars.Put(0, 0, strings.Repeat("░", end), canvas.Dim)
	}
	own := DrawBar(bars, 0, share(b.Count, p.Count)/scale, canvas.Accent)
	if end > 0 && end < own {
		bars.Set(end-1, 0, "▒", canvas.Accent)
	}
	if marks := p.MarksIn(i); marks != nil {
		r.Put(bars.X-r.X+max(own, end)+1, 0, "◂ "+strings.Join(marks, " "), canvas.Warn)
	}
}

// DrawSmallHistogram fits buckets into a few rows: it leaves out the empty ones, and then the least telling.
func DrawSmallHistogram(r canvas.Region, session *view.Session, column sheet.Column, b *view.Buckets) {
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
	if len(shown) > r.H {
		shown = slices.DeleteFunc(shown, func(i int) bool { return weight(i) == 0 })
	}
	left := len(shown) - r.H
	if left > 0 {
		left++
		slices.SortStableFunc(shown, func(i, j int) int { return cmp.Compare(weight(j), weight(i)) })
		shown = shown[:max(r.H-1, 0)]
		slices.Sort(shown)
		r.Put(Margin, r.H-1, "and "+units.Plural(left, "smaller bucket")+": H shows all", canvas.Dim)
	}
	painter := NewBucketPainter(session, column, b)
	for y, i := range shown {
		painter.Draw(r.Rows(y, 1), i)
	}
}
