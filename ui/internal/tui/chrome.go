package tui

import (
	"math"
	"slices"
	"strings"

	"tracetui/ui/internal/text"
)

// paint draws a whole frame: the breadcrumb, the top screen, the footer and any overlay.
func (a *app) paint() {
	for i := range a.canvas.cells {
		a.canvas.cells[i] = blank
	}
	whole := a.canvas.whole()
	a.top().draw(whole.rows(1, whole.h-2))
	a.drawBreadcrumb(whole.rows(0, 1).inset(1))
	footer := whole.rows(whole.h-1, 1).inset(1)
	switch work := a.top().state().job; {
	case work.isSlow() && a.session != nil:
		drawProgress(footer.columns(0, 30), work.meter.Done())
		footer.put(footer.put(32, 0, "esc", keyStyle), 0, " cancel", dimStyle)
	case a.message.text != "":
		// A long message takes the rows that it needs.
		lines := min(len(text.Wrap(a.message.text, footer.w)), whole.h/2)
		area := whole.rows(whole.h-lines, lines)
		area.clear()
		area.inset(1).paragraph(0, a.message.text, a.message.style)
	case a.overlay == nil:
		drawHints(footer, a.commands())
	}
	if a.overlay != nil {
		a.overlay.draw(whole)
	}
}

func drawProgress(r region, done float64) {
	for x := range r.w {
		if float64(x) < done*float64(r.w) {
			r.set(x, 0, "━", accentStyle)
		} else {
			r.set(x, 0, "─", dimStyle)
		}
	}
}

func (a *app) drawBreadcrumb(r region) {
	var titles []string
	for _, s := range a.screens {
		titles = append(titles, text.Fit(text.Safe(s.title()), 32))
	}
	width := func() int { return text.Width(strings.Join(titles, " › ")) }
	window := a.windowText()
	for len(titles) > 2 && width()+text.Width(window)+2 > r.w {
		titles = slices.Replace(titles, 0, 2, "…")
	}
	x := 0
	for _, title := range titles[:len(titles)-1] {
		x = r.put(x, 0, title+" › ", dimStyle)
	}
	x = r.put(x, 0, titles[len(titles)-1], keyStyle)
	if window != "" {
		x = r.put(x+2, 0, window, warnStyle)
	}
	// The status gives up its parts from the end.
	rest, parts := r.columns(x+2, r.w), strings.Split(a.top().state().status, " · ")
	for len(parts) > 0 && text.Width(strings.Join(parts, " · ")) > rest.w {
		parts = parts[:len(parts)-1]
	}
	rest.putRight(0, strings.Join(parts, " · "), dimStyle)
}

func (a *app) windowText() string {
	if a.window == nil {
		return ""
	}
	from, to := a.session.Span(a.window)
	ends := [2]string{"start", "end"}
	if a.window.From != math.MinInt64 {
		ends[0] = a.session.Clock.TimeAt(from, (to-from)/100)
	}
	if a.window.To != math.MaxInt64 {
		ends[1] = a.session.Clock.TimeAt(to, (to-from)/100)
	}
	return "[" + ends[0] + " … " + ends[1] + "]"
}

// A hint is a key and a word for it, in a footer.
type hint struct{ key, label string }

// drawHints offers as many commands as fit, in their order, and always the help.
func drawHints(r region, commands []command) {
	var hints []hint
	for _, c := range commands {
		name := strings.Fields(bindings[c.action].Help().Key)[0]
		switch last := len(hints) - 1; {
		case c.label == "" || c.action == showHelp || slices.ContainsFunc(hints, func(h hint) bool { return h.key == name }):
		case last >= 0 && hints[last].label == c.label:
			hints[last].key += "/" + name
		default:
			hints = append(hints, hint{name, c.label})
		}
	}
	help := hint{bindings[showHelp].Help().Key, "help"}
	room := r.w - text.Width(help.key+help.label) - 1
	hints = slices.DeleteFunc(hints, func(h hint) bool {
		room -= text.Width(h.key+h.label) + 3
		return room < 0
	})
	if slices.ContainsFunc(commands, func(c command) bool { return c.action == showHelp }) {
		hints = append(hints, help)
	}
	putHints(r, hints...)
}

func putHints(r region, hints ...hint) {
	x := 0
	for _, h := range hints {
		x = r.put(r.put(x, 0, h.key, keyStyle)+1, 0, h.label, plainStyle) + 2
	}
}
