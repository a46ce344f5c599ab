// Package canvas is the cells of a frame, the regions that screens draw in, and the styles that they draw with.
package canvas

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tracetui/ui/internal/text"
)

// A Canvas is the cells of one frame. Everything is drawn through it, so that
// nothing lands outside the window, and no text reaches the terminal unescaped.
type Canvas struct {
	Width, Height int
	cells         []Cell
}

// A Cell holds one character. The cell after a wide one holds none.
type Cell struct {
	Glyph string
	Style Style
}

var blank = Cell{Glyph: " "}

// mostCells bounds each side. A terminal may claim 65,535, and one that is really larger keeps a blank margin.
const mostCells = 2048

func (c *Canvas) Resize(width, height int) {
	width, height = min(width, mostCells), min(height, mostCells)
	c.Width, c.Height, c.cells = width, height, make([]Cell, width*height)
}

// Clear blanks every cell.
func (c *Canvas) Clear() {
	for i := range c.cells {
		c.cells[i] = blank
	}
}

func (c *Canvas) Whole() Region { return Region{c, 0, 0, c.Width, c.Height} }

func (c *Canvas) Render(t *Theme, ascii bool) string {
	var out strings.Builder
	out.Grow(len(c.cells) * 2)
	for y := range c.Height {
		row := c.cells[y*c.Width:][:c.Width]
		for len(row) > 0 && row[len(row)-1] == blank {
			row = row[:len(row)-1]
		}
		current := Plain
		for _, cell := range row {
			if cell.Style != current {
				out.WriteString(t[current].off)
				out.WriteString(t[cell.Style].on)
				current = cell.Style
			}
			if ascii {
				cell.Glyph = text.ASCII(cell.Glyph)
			}
			out.WriteString(cell.Glyph)
		}
		out.WriteString(t[current].off)
		if y < c.Height-1 {
			out.WriteByte('\n')
		}
	}
	return out.String()
}

// A Region is a rectangle of a canvas. What does not fit in it is not drawn.
type Region struct {
	canvas     *Canvas
	X, Y, W, H int
}

func (r Region) Rows(from, count int) Region {
	from = min(max(from, 0), r.H)
	r.Y, r.H = r.Y+from, min(max(count, 0), r.H-from)
	return r
}

func (r Region) Columns(from, count int) Region {
	from = min(max(from, 0), r.W)
	r.X, r.W = r.X+from, min(max(count, 0), r.W-from)
	return r
}

// Split cuts a region into its first rows and the rest.
func (r Region) Split(rows int) (top, bottom Region) { return r.Rows(0, rows), r.Rows(rows, r.H) }

// Inset leaves a margin at each side.
func (r Region) Inset(margin int) Region { return r.Columns(margin, r.W-2*margin) }

func (r Region) At(x, y int) *Cell {
	if x < 0 || x >= r.W || y < 0 || y >= r.H {
		return nil
	}
	return &r.canvas.cells[(r.Y+y)*r.canvas.Width+r.X+x]
}

// Set draws a glyph of our own, which is one cell wide.
func (r Region) Set(x, y int, glyph string, s Style) {
	target := r.At(x, y)
	if target == nil {
		return
	}
	// Half of a wide character cannot stay.
	whole := r.canvas.Whole()
	if before := whole.At(r.X+x-1, r.Y+y); target.Glyph == "" && before != nil {
		before.Glyph = " "
	}
	if after := whole.At(r.X+x+1, r.Y+y); after != nil && after.Glyph == "" {
		after.Glyph = " "
	}
	*target = Cell{glyph, s}
}

// Put draws any text, and returns the column after it. Text that does not fit ends in an ellipsis.
func (r Region) Put(x, y int, s string, st Style) int {
	if y < 0 || y >= r.H || x >= r.W {
		return x
	}
	// No character takes more bytes than this, short of a pile of accents.
	s = text.Safe(s[:min(len(s), 16*(r.W-x+1))])
	for s != "" {
		glyph, width := s[:1], 1
		if s[0] >= 0x80 || len(s) > 1 && s[1] >= 0x80 {
			glyph, width = ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
		}
		s = s[len(glyph):]
		if width < 1 || width > 2 {
			glyph, width = "?", 1
		}
		if x+width > r.W || x+width == r.W && s != "" {
			r.Set(x, y, "…", st)
			return x + 1
		}
		r.Set(x+width-1, y, " ", st)
		r.Set(x, y, glyph, st)
		if width == 2 && x >= 0 {
			r.At(x+1, y).Glyph = ""
		}
		x += width
	}
	return x
}

// PutRight draws text so that it ends at the region's right edge.
func (r Region) PutRight(y int, s string, st Style) {
	r.Put(max(r.W-text.Width(text.Safe(s)), 0), y, s, st)
}

// Paragraph draws wrapped text from a row down, and returns the row after it.
func (r Region) Paragraph(y int, s string, st Style) int {
	for _, line := range text.Wrap(s, r.W) {
		r.Put(0, y, line, st)
		y++
	}
	return y
}

func (r Region) Clear() {
	for y := range r.H {
		for x := range r.W {
			r.Set(x, y, " ", Plain)
		}
	}
}

// Restyle gives a whole row one style.
func (r Region) Restyle(y int, s Style) {
	for x := range r.W {
		if c := r.At(x, y); c != nil {
			c.Style = s
		}
	}
}

// Highlight marks a row as the selected one, by a sign as well as a colour.
func (r Region) Highlight(y int) {
	r.Set(1, y, "▸", Plain)
	r.Restyle(y, Selected)
	for x := range r.W {
		if c := r.At(x, y); c != nil && text.IsBlock(c.Glyph) {
			c.Style = selectedBar
		}
	}
}

// Rule draws a line across a row, with a title on it.
func (r Region) Rule(y int, title string) {
	for x := 1; x < r.W-1; x++ {
		r.Set(x, y, "─", Dim)
	}
	if title != "" {
		r.Inset(1).Put(2, y, " "+title+" ", Bold)
	}
}

// Box dims a region, frames an area in its middle, and returns the inside of that.
func (r Region) Box(width, height int, title string) Region {
	outer := r.Columns((r.W-width-4)/2, width+4).Rows((r.H-height-2)/3, height+2)
	for y := range r.H {
		r.Restyle(y, Dim)
	}
	outer.Clear()
	for x := range outer.W {
		outer.Set(x, 0, "─", Accent)
		outer.Set(x, outer.H-1, "─", Accent)
	}
	for y := range outer.H {
		left, right := "│", "│"
		if y == 0 {
			left, right = "╭", "╮"
		} else if y == outer.H-1 {
			left, right = "╰", "╯"
		}
		outer.Set(0, y, left, Accent)
		outer.Set(outer.W-1, y, right, Accent)
	}
	outer.Inset(2).Put(0, 0, " "+title+" ", Bold)
	return outer.Inset(2).Rows(1, outer.H-2)
}
