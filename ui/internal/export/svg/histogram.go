package svg

import (
	"fmt"
	"math"
	"strings"

	"tracetui/internal/units"
	"tracetui/ui/internal/view"
)

// Histogram draws a column for each bucket, beside the baseline's if there is one. word writes a value for people.
// Heights are shares of all instances, so that two traces of different lengths compare.
func Histogram(b *view.Buckets, word func(int64) string) *Picture {
	const (
		left, right  = 50.0, width - 50
		top, bottom  = margin + 2*rowHeight, margin + 2*rowHeight + 140
		widestBucket = 110
	)
	p := &Picture{height: bottom + rowHeight + margin}
	if b.Count+b.BaseCount == 0 {
		p.text(margin, margin, "dim", "no instances")
		return p
	}
	share := func(count, of int64) float64 { return float64(count) / float64(max(of, 1)) }
	tallest := max(share(b.Most, b.Count), share(b.MostOfBase, b.BaseCount))
	column := func(x, w float64, class string, count, of int64, bucket int) {
		if count == 0 {
			return
		}
		// The tail is what matters, so even one instance shows.
		h := max(share(count, of)/tallest*(bottom-top), 2)
		tip := fmt.Sprintf("%s to %s: %s (%.2f%%)", word(b.All[bucket].Low), word(b.All[bucket].High), units.Count(count), 100*share(count, of))
		p.box(box{x: x, y: bottom - h, w: max(w, 0.5), h: h, class: class, tip: tip})
		if label := units.Count(count); widthOf(label) <= w {
			p.text(x+w/2, bottom-h-rowHeight, "dim middle", label)
		}
	}
	step := min((right-left)/float64(len(b.All)), widestBucket)
	gap := min(step/8, 3)
	for i, bucket := range b.All {
		x, w := left+float64(i)*step+gap/2, step-gap
		if b.Base != nil {
			w /= 2
			column(x, w, "base", b.Base[i], b.BaseCount, i)
			x += w
		}
		column(x, w, "bar", bucket.Count, b.Count, i)
	}
	p.line("rule", left, bottom, left+step*float64(len(b.All)), bottom)
	drawEdges(p, b, word, left, step, bottom)
	drawPercentiles(p, b, word)
	if b.Base != nil {
		p.legend(right-230, margin, []swatch{{"base", "baseline"}, {"bar", "this trace"}})
	}
	return p
}

// drawEdges labels as many of the buckets' edges as there is room for.
func drawEdges(p *Picture, b *view.Buckets, word func(int64) string, left, step, y float64) {
	edges := []string{word(b.All[0].Low)}
	widest := 0.0
	for _, bucket := range b.All {
		edges = append(edges, word(bucket.High))
		widest = max(widest, widthOf(word(bucket.High)))
	}
	every := int(math.Ceil((widest + charWidth) / step))
	for i := 0; i < len(edges); i += every {
		x := left + float64(i)*step
		p.line("rule", x, y, x, y+4)
		p.text(x, y+4, "middle", edges[i])
	}
}

func drawPercentiles(p *Picture, b *view.Buckets, word func(int64) string) {
	parts := []string{units.Plural(b.Count, "instance")}
	for i, value := range b.Percentiles {
		if b.Count > 0 {
			parts = append(parts, view.Marks[i]+" "+word(value))
		}
	}
	p.text(margin, margin, "", strings.Join(parts, " · "))
}
