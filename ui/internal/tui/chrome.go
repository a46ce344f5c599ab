package tui

import (
	"math"
	"slices"
	"strings"

	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/widget"
)

// paint draws a whole frame: the breadcrumb, the top screen, the footer and any overlay.
func (a *app) paint() {
	a.canvas.Clear()
	whole := a.canvas.Whole()
	if a.top().isReady() {
		a.top().draw(whole.Rows(1, whole.H-2))
	}
	a.drawBreadcrumb(whole.Rows(0, 1).Inset(1))
	footer := whole.Rows(whole.H-1, 1).Inset(1)
	switch work := a.top().state().job; {
	case work.isSlow() && a.session != nil:
		widget.DrawProgress(footer.Columns(0, 30), work.meter.Done())
		footer.Put(footer.Put(32, 0, "esc", canvas.Key), 0, " cancel", canvas.Dim)
	case a.message.text != "":
		// A long message takes the rows that it needs.
		lines := min(len(text.Wrap(a.message.text, footer.W)), whole.H/2)
		area := whole.Rows(whole.H-lines, lines)
		area.Clear()
		area.Inset(1).Paragraph(0, a.message.text, a.message.style)
	case a.overlay == nil:
		widget.DrawHints(footer, a.commands())
	}
	if a.overlay != nil {
		a.overlay.Draw(whole)
	}
}

func (a *app) drawBreadcrumb(r canvas.Region) {
	window := a.windowText()
	titles := a.lastTitles(r.W - text.Width(window) - 2)
	x := 0
	for _, title := range titles[:len(titles)-1] {
		x = r.Put(x, 0, title+" › ", canvas.Dim)
	}
	x = r.Put(x, 0, titles[len(titles)-1], canvas.Key)
	if window != "" {
		x = r.Put(x+2, 0, window, canvas.Warn)
	}
	// The status gives up its parts from the end.
	rest, parts := r.Columns(x+2, r.W), strings.Split(a.top().state().status, " · ")
	for len(parts) > 0 && text.Width(strings.Join(parts, " · ")) > rest.W {
		parts = parts[:len(parts)-1]
	}
	rest.PutRight(0, strings.Join(parts, " · "), canvas.Dim)
}

// lastTitles lists the titles of as many screens from the top as fit in a width, and an ellipsis for the rest.
func (a *app) lastTitles(width int) (titles []string) {
	const longest, separator, ellipsis = 32, 3, 4
	for i, s := range slices.Backward(a.screens) {
		title := text.Fit(text.Safe(s.title()), longest)
		width -= text.Width(title)
		if titles != nil && width < min(i, 1)*ellipsis {
			titles = append(titles, "…")
			break
		}
		titles = append(titles, title)
		width -= separator
	}
	slices.Reverse(titles)
	return titles
}

func (a *app) windowText() string {
	if a.window == nil {
		return a.loadedWindowText()
	}
	from, to := a.session.Bounds(a.window)
	ends := [2]string{"start", "end"}
	if a.window.From != math.MinInt64 {
		ends[0] = a.session.Clock.TimeAt(from, (to-from)/100)
	}
	if a.window.To != math.MaxInt64 {
		ends[1] = a.session.Clock.TimeAt(to, (to-from)/100)
	}
	return "[" + ends[0] + " … " + ends[1] + "]"
}
