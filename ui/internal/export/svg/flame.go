package svg

import (
	"context"
	"fmt"

	"tracetui/ui/internal/view"
)

// thinnest is the width below which a function is left out of a flame graph, with all that it calls.
const thinnest = 0.3

var trendClasses = map[int]string{-3: "shrank3", -2: "shrank2", -1: "shrank1", 0: "same", 1: "grew1", 2: "grew2", 3: "grew3"}

// Flame draws a flame graph with callers on top, as the explorer does. word writes a weight for people.
// With a baseline, colours show whose share grew and whose shrank.
func Flame(ctx context.Context, stacks *view.Stacks, word func(int64) string) *Picture {
	p, root, top := &Picture{}, view.NewCallTree(ctx, stacks, "", false), margin
	if stacks.Compared {
		p.legend(margin, top, []swatch{{"grew3", "a greater share than in the baseline"}, {"same", "the same"}, {"shrank3", "a smaller share"}})
		top += rowHeight + 4
	}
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
			x: margin + float64(n.Offset)*scale, y: top + float64(n.Depth)*rowHeight, w: w - min(w/4, 1), h: rowHeight - 1,
			class: hueOf(n.Name), label: n.Name,
			tip: fmt.Sprintf("%s: %s (%.2f%%), self %s (%.2f%%)", n.Name, word(n.Total), share(n.Total), word(n.Self), share(n.Self)),
		}
		if stacks.Compared {
			b.class = trendClasses[n.Trend()]
			b.tip += fmt.Sprintf("; baseline %s, %+.2f points", word(n.Base), n.Change)
		}
		if n == root {
			b.class, b.label = "same", n.Name+": "+word(n.Total)
		}
		p.box(b)
		return true
	})
	p.height = top + float64(deepest+1)*rowHeight + margin
	return p
}
