package tui

import (
	"fmt"

	"tracetui/teval/analysis"
	"tracetui/ui/internal/view"
)

func (s *flameScreen) weight(w int64) string {
	return view.CellText(s.app.session.Clock, s.report.Result.Value, analysis.NumberCell(w))
}

func (s *flameScreen) share(w int64) string {
	return fmt.Sprintf("%.1f%%", 100*float64(w)/float64(max(s.root.total, 1)))
}

func (s *flameScreen) draw(r region) {
	if s.report == nil {
		return
	}
	lead := "callees"
	if s.inverted {
		lead = "callers"
	}
	if s.focus != "" {
		lead += " of " + s.focus
	}
	if s.status = ""; s.search.pattern != "" {
		s.status = fmt.Sprintf("%q is in %s", s.search.pattern, s.share(s.matched))
	}
	body := s.drawNotes(s.drawCaption(r, lead, "by "+s.report.Result.Value.Name))
	if s.asTree {
		s.drawTree(body)
		return
	}
	graph, foot := body.split(body.h - 2)
	s.area = graph.inset(1)
	s.top = max(min(s.top, s.selected.depth), s.selected.depth-graph.h+2, 0)
	s.drawGraph()
	n, line := s.selected, foot.inset(1)
	figures := fmt.Sprintf("  %s (%s) · self %s (%s)", s.weight(n.total), s.share(n.total), s.weight(n.self), s.share(n.self))
	foot.rule(0, "")
	line.put(line.columns(0, line.w-len(figures)).put(0, 1, n.name, boldStyle), 1, figures, plainStyle)
}

// span returns the columns of a node.
func (s *flameScreen) span(n *callNode) (from, to int) {
	column := func(weight int64) int {
		return min(max(int(float64(weight-s.zoom.offset)/float64(max(s.zoom.total, 1))*float64(s.area.w)+0.5), 0), s.area.w)
	}
	return column(n.offset), column(n.offset + n.total)
}

// shown visits the nodes that are wide enough to draw.
func (s *flameScreen) shown(visit func(n *callNode, from, to int)) {
	s.root.walk(func(n *callNode) bool {
		from, to := s.span(n)
		if from == to || n.depth >= s.top+s.area.h {
			return false
		}
		visit(n, from, to)
		return true
	})
}

func (s *flameScreen) drawGraph() {
	matches := s.search.matcher()
	box := func(n *callNode, from, to int, look style) {
		area := s.area.columns(from, to-from)
		for x := range area.w {
			area.set(x, n.depth-s.top, " ", look)
		}
		// The edge keeps neighbours apart where there is no colour.
		area.set(0, n.depth-s.top, "▏", look)
		area.put(1, n.depth-s.top, n.name, look)
	}
	s.shown(func(n *callNode, from, to int) {
		switch {
		case s.search.pattern != "" && n != s.root && matches(n.name):
			box(n, from, to, matchStyle)
		case n.depth < s.zoom.depth || n == s.root:
			box(n, from, to, dimStyle)
		default:
			box(n, from, to, hueOf(n.name).label())
		}
	})
	from, to := s.span(s.selected)
	from = min(from, s.area.w-1)
	box(s.selected, from, max(to, from+1), selectedStyle)
	s.area.set(from, s.selected.depth-s.top, "▸", selectedStyle)
}

func (s *flameScreen) drawTree(r region) {
	const shareWidth, weightWidth = 8, 15
	head, body := r.split(1)
	matches := s.search.matcher()
	figures := func(r region, y int, look style, texts ...string) (x int) {
		x = margin - 1
		for i, width := range []int{shareWidth, shareWidth, weightWidth} {
			r.columns(x, width).putRight(y, texts[i], look)
			x += width
		}
		return x + gutter
	}
	head.put(figures(head, 0, dimStyle, "total", "self", s.report.Result.Value.Name), 0, "function", dimStyle)
	// Deep stacks slide left, so that the selected name shows.
	slide := max(s.selected.depth-(r.w-50)/2, 0)
	for y, row := range s.cursor.visible(body) {
		n, sign, look := s.rows[row], "  ", plainStyle
		if len(n.children) > 0 {
			sign = map[bool]string{false: "▸ ", true: "▾ "}[n.unfolded]
		}
		if s.search.pattern != "" && matches(n.name) {
			look = matchStyle
		}
		x := figures(body, y, plainStyle, s.share(n.total), s.share(n.self), s.weight(n.total)) + max(n.depth-slide, 0)*2
		if body.put(body.put(x, y, sign, dimStyle), y, n.name, look); row == s.cursor.at {
			body.highlight(y)
		}
	}
}
