package widget

import (
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
)

// DrawProgress fills a share of a row.
func DrawProgress(r canvas.Region, done float64) {
	for x := range r.W {
		if float64(x) < done*float64(r.W) {
			r.Set(x, 0, "━", canvas.Accent)
		} else {
			r.Set(x, 0, "─", canvas.Dim)
		}
	}
}

// DrawBar draws a share of a row, and returns the column after it.
func DrawBar(r canvas.Region, y int, share float64, look canvas.Style) int {
	return r.Put(0, y, text.Bar(share, r.W), look)
}
