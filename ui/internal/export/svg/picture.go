// Package svg draws flame graphs, histograms and timelines. A picture has no script, and refers to no other file.
package svg

import (
	_ "embed"
	"fmt"
	"hash/fnv"
	"html"
	"io"
	"strings"

	"tracetui/ui/internal/text"
)

// Style gives every picture its colours, light or dark as the viewer prefers. A page that holds pictures must include it.
//
//go:embed style.css
var Style string

// Sizes, in pixels.
const (
	width     = 1200.0
	margin    = 10.0
	rowHeight = 18.0
	// charWidth is that of a common monospaced font at the size that Style sets, and a little more.
	charWidth = 7.3
)

// A Picture is a drawing that can stand in a file of its own or in a page.
type Picture struct {
	height float64
	body   strings.Builder
}

// escape keeps text from a trace from being markup, or from being refused as XML.
func escape(s string) string { return html.EscapeString(text.Safe(s)) }

// Markup returns the picture as an element for a page.
func (p *Picture) Markup() string {
	return fmt.Sprintf(`<svg class="picture" viewBox="0 0 %g %g" role="img">`+"\n%s</svg>", width, p.height, p.body.String())
}

// WriteFile writes the picture as a file of its own, under a title and some more lines.
func (p *Picture) WriteFile(w io.Writer, title string, lines []string) error {
	var head Picture
	head.text(margin, margin, "title", fit(title, width-2*margin))
	y := margin + rowHeight
	for _, line := range lines {
		for _, part := range text.Wrap(line, columnsIn(width-2*margin)) {
			head.text(margin, y, "dim", part)
			y += rowHeight
		}
	}
	_, err := fmt.Fprintf(w, `<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" class="picture" width="%[1]g" height="%[2]g" viewBox="0 0 %[1]g %[2]g">
<title>%s</title>
<style>
%s</style>
<rect class="paper" width="100%%" height="100%%"/>
%s<g transform="translate(0 %g)">
%s</g>
</svg>
`, width, y+p.height, escape(title), Style, head.body.String(), y, p.body.String())
	return err
}

// A box is a rectangle, with a label if that fits, and a tip that shows when the pointer is on it.
type box struct {
	x, y, w, h        float64
	class, label, tip string
}

func (p *Picture) box(b box) {
	if b.tip != "" {
		fmt.Fprintf(&p.body, "<g><title>%s</title>", escape(b.tip))
	}
	fmt.Fprintf(&p.body, `<rect class="%s" x="%.1f" y="%.1f" width="%.1f" height="%.1f"/>`, b.class, b.x, b.y, b.w, b.h)
	const padding = 3
	if label := fit(b.label, b.w-2*padding); label != "" {
		p.text(b.x+padding, b.y+(b.h-rowHeight)/2, "label", label)
	}
	if b.tip != "" {
		p.body.WriteString("</g>")
	}
	p.body.WriteByte('\n')
}

// text writes in the row whose top is at y. The classes "middle" and "end" say which part of it is at x.
func (p *Picture) text(x, y float64, class, s string) {
	const baseline = 13
	fmt.Fprintf(&p.body, `<text class="%s" x="%.1f" y="%.1f">%s</text>`, class, x, y+baseline, escape(s))
}

func (p *Picture) line(class string, x1, y1, x2, y2 float64) {
	fmt.Fprintf(&p.body, `<path class="%s" d="M%.1f %.1fL%.1f %.1f"/>`+"\n", class, x1, y1, x2, y2)
}

// A swatch is a colour and what it means.
type swatch struct{ class, meaning string }

func (p *Picture) legend(x, y float64, swatches []swatch) {
	const side = 10
	for _, s := range swatches {
		p.box(box{x: x, y: y + (rowHeight-side)/2, w: side, h: side, class: s.class})
		p.text(x+side+5, y, "dim", s.meaning)
		x += side + 20 + widthOf(s.meaning)
	}
}

func columnsIn(pixels float64) int { return int(pixels / charWidth) }
func widthOf(s string) float64     { return float64(text.Width(s)) * charWidth }

// fit cuts text to a width, or to nothing if too little of it would be left to read.
func fit(s string, pixels float64) string {
	const fewest = 3
	if columnsIn(pixels) < fewest {
		return ""
	}
	return text.Fit(text.Safe(s), columnsIn(pixels))
}

// hueOf gives a name the same colour wherever it appears.
func hueOf(name string) string {
	const hues = 8
	h := fnv.New32a()
	h.Write([]byte(name))
	return fmt.Sprint("hue", h.Sum32()>>8%hues)
}
