package widget

import (
	"iter"

	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
)

// A List is a place in a list, and the part of the list that shows.
type List struct {
	At, Top, Count int
	Page           int // the rows that showed last
	Origin         int // the row of the terminal on which they began
}

func (c *List) MoveTo(row int) { c.At = max(min(row, c.Count-1), 0) }

func (c *List) SetCount(count int) {
	c.Count = count
	c.MoveTo(c.At)
}

// CentreOn moves to a row, and scrolls it to the middle if it does not show.
func (c *List) CentreOn(row int) {
	c.MoveTo(row)
	if c.At < c.Top || c.At >= c.Top+c.Page {
		c.Top = -1
	}
}

func (c *List) Commands() []keys.Command {
	turn := func(pages int) func() {
		return func() {
			c.Top = max(c.Top+pages*c.Page, 0)
			c.MoveTo(c.At + pages*max(c.Page, 1))
		}
	}
	return []keys.Command{
		keys.MoveUp.Do("", func() { c.MoveTo(c.At - 1) }), keys.MoveDown.Do("", func() { c.MoveTo(c.At + 1) }),
		keys.PageUp.Do("", turn(-1)), keys.PageDown.Do("", turn(1)),
		keys.MoveFirst.Do("", func() { c.MoveTo(0) }), keys.MoveLast.Do("", func() { c.MoveTo(c.Count) }),
	}
}

// Visible scrolls so that the cursor shows in a region, and yields each row of the region with the list's row there.
func (c *List) Visible(r canvas.Region) iter.Seq2[int, int] {
	c.Page, c.Origin = r.H, r.Y
	if c.Top < 0 {
		c.Top = c.At - r.H/2
	}
	c.Top = max(min(max(c.Top, c.At-r.H+1), c.At, c.Count-r.H), 0)
	return func(yield func(int, int) bool) {
		for y := 0; y < r.H && c.Top+y < c.Count && yield(y, c.Top+y); y++ {
		}
	}
}

// ClickAt moves to the row at a place of the terminal.
func (c *List) ClickAt(y int) {
	y -= c.Origin
	if y >= 0 && y < c.Page && c.Top+y < c.Count {
		c.MoveTo(c.Top + y)
	}
}

// A Page is text that scrolls. Its cursor is the line at the top.
type Page struct{ top List }

func (p *Page) Commands() []keys.Command {
	return append(p.top.Commands(), keys.MoveDown.Do("scroll", func() { p.top.MoveTo(p.top.At + 1) }))
}

// Scroll returns the first of some lines to draw in a region.
func (p *Page) Scroll(r canvas.Region, lines int) int {
	p.top.Page = r.H
	p.top.SetCount(lines - r.H + 1)
	return p.top.At
}
