package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tracetui/ui/internal/text"
)

// A canvas is the cells of one frame. Everything is drawn through it, so that
// nothing lands outside the window, and no text reaches the terminal unescaped.
type canvas struct {
	width, height int
	cells         []cell
}

// A cell holds one character. The cell after a wide one holds none.
type cell struct {
	glyph string
	style style
}

var blank = cell{glyph: " "}

func (c *canvas) resize(width, height int) {
	c.width, c.height, c.cells = width, height, make([]cell, width*height)
}

func (c *canvas) whole() region { return region{c, 0, 0, c.width, c.height} }

func (c *canvas) render(t *theme, ascii bool) string {
	var out strings.Builder
	out.Grow(len(c.cells) * 2)
	for y := range c.height {
		row := c.cells[y*c.width:][:c.width]
		for len(row) > 0 && row[len(row)-1] == blank {
			row = row[:len(row)-1]
		}
		current := plainStyle
		for _, cell := range row {
			if cell.style != current {
				out.WriteString(t[current].off)
				out.WriteString(t[cell.style].on)
				current = cell.style
			}
			if ascii {
				cell.glyph = text.ASCII(cell.glyph)
			}
			out.WriteString(cell.glyph)
		}
		if out.WriteString(t[current].off); y < c.height-1 {
			out.WriteByte('\n')
		}
	}
	return out.String()
}

// A region is a rectangle of a canvas. What does not fit in it is not drawn.
type region struct {
	canvas     *canvas
	x, y, w, h int
}

func (r region) rows(from, count int) region {
	from = min(max(from, 0), r.h)
	r.y, r.h = r.y+from, min(max(count, 0), r.h-from)
	return r
}

func (r region) columns(from, count int) region {
	from = min(max(from, 0), r.w)
	r.x, r.w = r.x+from, min(max(count, 0), r.w-from)
	return r
}

// split cuts a region into its first rows and the rest.
func (r region) split(rows int) (top, bottom region) { return r.rows(0, rows), r.rows(rows, r.h) }

// inset leaves a margin at each side.
func (r region) inset(margin int) region { return r.columns(margin, r.w-2*margin) }

func (r region) at(x, y int) *cell {
	if x < 0 || x >= r.w || y < 0 || y >= r.h {
		return nil
	}
	return &r.canvas.cells[(r.y+y)*r.canvas.width+r.x+x]
}

// set draws a glyph of our own, which is one cell wide.
func (r region) set(x, y int, glyph string, s style) {
	target := r.at(x, y)
	if target == nil {
		return
	}
	// Half of a wide character cannot stay.
	whole := r.canvas.whole()
	if before := whole.at(r.x+x-1, r.y+y); target.glyph == "" && before != nil {
		before.glyph = " "
	}
	if after := whole.at(r.x+x+1, r.y+y); after != nil && after.glyph == "" {
		after.glyph = " "
	}
	*target = cell{glyph, s}
}

// put draws any text, and returns the column after it. Text that does not fit ends in an ellipsis.
func (r region) put(x, y int, s string, st style) int {
	if y < 0 || y >= r.h || x >= r.w {
		return x
	}
	// No character takes more bytes than this, short of a pile of accents.
	s = text.Safe(s[:min(len(s), 16*(r.w-x+1))])
	for s != "" {
		glyph, width := s[:1], 1
		if s[0] >= 0x80 || len(s) > 1 && s[1] >= 0x80 {
			glyph, width = ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
		}
		if s = s[len(glyph):]; width < 1 || width > 2 {
			glyph, width = "?", 1
		}
		if x+width > r.w || x+width == r.w && s != "" {
			r.set(x, y, "…", st)
			return x + 1
		}
		r.set(x+width-1, y, " ", st)
		if r.set(x, y, glyph, st); width == 2 && x >= 0 {
			r.at(x+1, y).glyph = ""
		}
		x += width
	}
	return x
}

// putRight draws text so that it ends at the region's right edge.
func (r region) putRight(y int, s string, st style) {
	r.put(max(r.w-text.Width(text.Safe(s)), 0), y, s, st)
}

// paragraph draws wrapped text from a row down, and returns the row after it.
func (r region) paragraph(y int, s string, st style) int {
	for _, line := range text.Wrap(s, r.w) {
		r.put(0, y, line, st)
		y++
	}
	return y
}

func (r region) clear() {
	for y := range r.h {
		for x := range r.w {
			r.set(x, y, " ", plainStyle)
		}
	}
}

// restyle gives a whole row one style.
func (r region) restyle(y int, s style) {
	for x := range r.w {
		if c := r.at(x, y); c != nil {
			c.style = s
		}
	}
}

// highlight marks a row as the selected one, by a sign as well as a colour.
func (r region) highlight(y int) {
	r.set(1, y, "▸", plainStyle)
	r.restyle(y, selectedStyle)
}

// rule draws a line across a row, with a title on it.
func (r region) rule(y int, title string) {
	for x := 1; x < r.w-1; x++ {
		r.set(x, y, "─", dimStyle)
	}
	if title != "" {
		r.inset(1).put(2, y, " "+title+" ", boldStyle)
	}
}

// box dims a region, frames an area in its middle, and returns the inside of that.
func (r region) box(width, height int, title string) region {
	outer := r.columns((r.w-width-4)/2, width+4).rows((r.h-height-2)/3, height+2)
	for y := range r.h {
		r.restyle(y, dimStyle)
	}
	outer.clear()
	for x := range outer.w {
		outer.set(x, 0, "─", accentStyle)
		outer.set(x, outer.h-1, "─", accentStyle)
	}
	for y := range outer.h {
		left, right := "│", "│"
		if y == 0 {
			left, right = "╭", "╮"
		} else if y == outer.h-1 {
			left, right = "╰", "╯"
		}
		outer.set(0, y, left, accentStyle)
		outer.set(outer.w-1, y, right, accentStyle)
	}
	outer.inset(2).put(0, 0, " "+title+" ", boldStyle)
	return outer.inset(2).rows(1, outer.h-2)
}
