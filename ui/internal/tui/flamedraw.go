package tui

import (
	"fmt"

	"tracetui/teval/sheet"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

func (s *flameScreen) weight(w int64) string {
	return view.CellText(s.app.session.Clock, s.report.Result.ValueColumn(), sheet.NumberCell(w))
}

func (s *flameScreen) share(w int64) string {
	return fmt.Sprintf("%.1f%%", 100*float64(w)/float64(max(s.root.Total, 1)))
}

func (s *flameScreen) draw(r canvas.Region) {
	lead := "callees"
	if s.current.Callers {
		lead = "callers"
	}
	if s.current.Focus != "" {
		lead += " of " + s.current.Focus
	}
	s.status = ""
	if s.report.Stacks.Compared {
		s.status = "+ grew, - shrank against the baseline"
	}
	if s.pattern != "" {
		s.status = fmt.Sprintf("%q is in %s", s.pattern, s.share(s.matched))
	}
	body := s.drawNotes(s.drawCaption(r, lead, "by "+s.report.Result.ValueColumn().Name))
	if s.asTree {
		s.drawTree(body)
		return
	}
	graph, foot := body.Split(body.H - 2)
	s.area = graph.Inset(1)
	s.top = max(min(s.top, s.selected.Depth), s.selected.Depth-graph.H+2, 0)
	s.drawGraph()
	n, line := s.selected, foot.Inset(1)
	figures := fmt.Sprintf("  %s (%s) · self %s (%s)", s.weight(n.Total), s.share(n.Total), s.weight(n.Self), s.share(n.Self))
	if s.report.Stacks.Compared {
		figures += fmt.Sprintf(" · %+.1f points", n.Change)
	}
	foot.Rule(0, "")
	line.Put(line.Columns(0, line.W-len(figures)).Put(0, 1, n.Name, canvas.Bold), 1, figures, canvas.Plain)
}

// columnsOf returns the columns of a node.
func (s *flameScreen) columnsOf(n *view.CallNode) (from, to int) {
	column := func(weight int64) int {
		return min(max(int(float64(weight-s.zoom.Offset)/float64(max(s.zoom.Total, 1))*float64(s.area.W)+0.5), 0), s.area.W)
	}
	return column(n.Offset), column(n.Offset + n.Total)
}

// shown visits the nodes that are wide enough to draw.
func (s *flameScreen) shown(visit func(n *view.CallNode, from, to int)) {
	s.root.Walk(func(n *view.CallNode) bool {
		from, to := s.columnsOf(n)
		if from == to || n.Depth >= s.top+s.area.H {
			return false
		}
		visit(n, from, to)
		return true
	})
}

// trendSigns tell by how much a function's share changed, even where there is no colour.
var trendSigns = map[int]string{-3: "---", -2: "--", -1: "-", 1: "+", 2: "++", 3: "+++"}

func trendLook(n *view.CallNode) canvas.Style {
	switch trend := n.Trend(); {
	case trend > 0:
		return canvas.RedHue.Label()
	case trend < 0:
		return canvas.BlueHue.Label()
	}
	return canvas.Plain
}

func (s *flameScreen) drawGraph() {
	matches := widget.Matcher(s.pattern)
	box := func(n *view.CallNode, from, to int, look canvas.Style) {
		area := s.area.Columns(from, to-from)
		for x := range area.W {
			area.Set(x, n.Depth-s.top, " ", look)
		}
		// The edge keeps neighbours apart where there is no colour.
		area.Set(0, n.Depth-s.top, "▏", look)
		area.Put(1, n.Depth-s.top, trendSigns[n.Trend()]+text.ShortSymbol(n.Name), look)
	}
	s.shown(func(n *view.CallNode, from, to int) {
		switch {
		case s.pattern != "" && n != s.root && matches(n.Name):
			box(n, from, to, canvas.Match)
		case n.Depth < s.zoom.Depth || n == s.root:
			box(n, from, to, canvas.Dim)
		case s.report.Stacks.Compared:
			box(n, from, to, trendLook(n))
		default:
			box(n, from, to, canvas.HueOf(n.Name).Label())
		}
	})
	from, to := s.columnsOf(s.selected)
	from = min(from, s.area.W-1)
	box(s.selected, from, max(to, from+1), canvas.Selected)
	s.area.Set(from, s.selected.Depth-s.top, "▸", canvas.Selected)
}

func (s *flameScreen) drawTree(r canvas.Region) {
	const shareWidth, weightWidth = 8, 15
	head, body := r.Split(1)
	matches := widget.Matcher(s.pattern)
	figures := func(r canvas.Region, y int, look canvas.Style, texts ...string) (x int) {
		x = widget.Margin - 1
		for i, width := range []int{shareWidth, shareWidth, weightWidth} {
			r.Columns(x, width).PutRight(y, texts[i], look)
			x += width
		}
		return x + widget.Gutter
	}
	head.Put(figures(head, 0, canvas.Dim, "total", "self", s.report.Result.ValueColumn().Name), 0, "function", canvas.Dim)
	// Deep stacks slide left, so that the selected name shows.
	slide := max(s.selected.Depth-(r.W-50)/2, 0)
	for y, row := range s.cursor.Visible(body) {
		n, sign, look := s.rows[row], "  ", canvas.Plain
		if len(n.Children) > 0 {
			sign = map[bool]string{false: "▸ ", true: "▾ "}[n.Unfolded]
		}
		if s.pattern != "" && matches(n.Name) {
			look = canvas.Match
		}
		x := figures(body, y, canvas.Plain, s.share(n.Total), s.share(n.Self), s.weight(n.Total)) + max(n.Depth-slide, 0)*2
		x = body.Put(body.Put(x, y, sign, canvas.Dim), y, text.ShortSymbol(n.Name), look)
		if n.Trend() != 0 {
			body.Put(x+widget.Gutter, y, fmt.Sprintf("%+.1f points", n.Change), canvas.Dim)
		}
		if row == s.cursor.At {
			body.Highlight(y)
		}
	}
}
