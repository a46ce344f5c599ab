package svg

import (
	"fmt"

	"tracetui/ui/internal/view"
)

// thinnest is the width below which a function is left out of a flame graph, with all that it calls.
const thinnest = 0.3

// Flame draws a flame graph with callers on top, as the explorer does. word writes a weight for people.
func Flame(root *view.CallNode, word func(int64) string) *Picture {
	p := &Picture{}
	scale := (width - 2*margin) / float64(max(root.Total, 1))
	share := func(weight int64) float64 { return 100 * float64(weight) / float64(max(root.Total, 1)) }
	deepest := 0
	root.Walk(func(n *view.CallNode) bool {
		w := float64(n.Total) * scale
		if w < thinnest {
			return false
		}
		deepest = max(deepest, n.Depth)
		b := box{
			x: margin + float64(n.Offset)*scale, y: margin + float64(n.Depth)*rowHeight, w: w - min(w/4, 1), h: rowHeight - 1,
			class: hueOf(n.Name), label: n.Name,
			tip: fmt.Sprintf("%s: %s (%.2f%%), self %s (%.2f%%)", n.Name, word(n.Total), share(n.Total), word(n.Self), share(n.Self)),
		}
		if n == root {
			b.class, b.label = "same", n.Name+": "+word(n.Total)
		}
		p.box(b)
		return true
	})
	p.height = 2*margin + float64(deepest+1)*rowHeight
	return p
}
