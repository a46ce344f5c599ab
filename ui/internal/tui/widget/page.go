package widget

import (
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
)

// A Page is text that scrolls.
type Page struct {
	top, lines, height int
}

func (p *Page) Commands() []keys.Command {
	by := func(lines int) func() { return func() { p.top += lines } }
	return []keys.Command{
		keys.MoveUp.Do("", by(-1)), keys.MoveDown.Do("scroll", by(1)), keys.PageUp.Do("", by(-p.height)), keys.PageDown.Do("", by(p.height)),
		keys.MoveFirst.Do("", by(-p.lines)), keys.MoveLast.Do("", by(p.lines)),
	}
}

// Scroll returns the first of some lines to draw in a region.
func (p *Page) Scroll(r canvas.Region, lines int) int {
	p.lines, p.height, p.top = lines, r.H, max(min(p.top, lines-r.H), 0)
	return p.top
}
