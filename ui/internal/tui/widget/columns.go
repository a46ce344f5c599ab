package widget

import (
	"cmp"
	"slices"

	"tracetui/teval/sheet"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

const (
	// pictureColumn stands for a grid's picture among the columns of its sheet.
	pictureColumn = 1 << 20
	Margin        = 3
	Gutter        = 2
	// A text column counts on this much, and gets what else it wants from the room that is left.
	textWidth  = 12
	worstWidth = 14 // a short name and a duration
	eventWidth = 18
	proseWidth = 23
	keyWidth   = 26
)

// A placement is where a column is drawn.
type placement struct{ column, x, width int }

// isOffered is false for a column that is empty or that the user unticked.
func (g *Grid) isOffered(column int) bool {
	c := g.Sheet.Columns[column]
	if ticked, chosen := g.chosen[c.Name]; chosen {
		return ticked
	}
	return g.widths[column] > 0 || c.Key || g.Sheet.Rows == 0
}

func (g *Grid) wanted(column int) (least, most int) {
	if column == pictureColumn {
		return g.Picture.Least, g.Picture.Most
	}
	c, title := g.Sheet.Columns[column], text.Width(g.title(column))
	most = max(g.widths[column], title)
	switch {
	case c.Unit != sheet.Text:
		return most, most
	case c.Key:
		return min(most, max(keyWidth, title)), most
	case view.IsProse(c):
		return min(most, proseWidth), most
	case c.Name == "worst":
		return min(most, worstWidth), most
	case c.Name == "event":
		return min(most, eventWidth), most
	}
	return min(most, max(textWidth, title)), most
}

func (g *Grid) isProse(column int) bool {
	return column != pictureColumn && view.IsProse(g.Sheet.Columns[column])
}

func (g *Grid) importance(column int) int {
	switch sorted, _ := g.sorted(); {
	case column == pictureColumn:
		return g.Picture.Importance
	case column == sorted:
		return 99
	case g.chosen[g.Sheet.Columns[column].Name]:
		return max(view.Importance(g.Sheet, column), 91)
	case g.SameKeys && g.Sheet.Columns[column].Key:
		return 49
	}
	return view.Importance(g.Sheet, column)
}

func (g *Grid) offered() (keyColumns, others []int) {
	var prose []int
	for _, column := range view.Arrangement(g.Sheet) {
		switch c := g.Sheet.Columns[column]; {
		case !g.isOffered(column):
		case c.Key:
			keyColumns = append(keyColumns, column)
		case view.IsProse(c):
			prose = append(prose, column)
		default:
			others = append(others, column)
		}
	}
	if g.Picture != nil {
		others = append(others, pictureColumn)
	}
	return keyColumns, append(others, prose...)
}

// LayOut chooses the columns for a width, and reports whether scrolling right would show more.
func (g *Grid) LayOut(width int) (more bool) {
	g.width = width
	keyColumns, others := g.offered()
	g.scroll = min(g.scroll, len(others))
	candidates := slices.Concat(keyColumns, others[max(g.scroll-1, 0):])
	byNeed := slices.Clone(candidates)
	if g.scroll == 0 {
		slices.SortStableFunc(byNeed, func(x, y int) int { return cmp.Compare(g.importance(y), g.importance(x)) })
	}
	widths, room := map[int]int{}, width-Margin-1+Gutter
	for _, column := range byNeed {
		if least, _ := g.wanted(column); least+Gutter <= room || len(widths) == 0 {
			widths[column], room = least, room-least-Gutter
		} else if more = true; g.scroll > 0 {
			break
		}
		// A long name is worth more than a minor figure.
		if _, most := g.wanted(column); slices.Contains(keyColumns, column) && widths[column] > 0 {
			extra := max(min(most, width/3)-widths[column], 0) / len(keyColumns)
			widths[column], room = widths[column]+extra, room-extra
		}
	}
	// Where a long text shows, the columns before it get only a little of what is left.
	shared := slices.ContainsFunc(others, func(column int) bool { return widths[column] > 0 && g.isProse(column) })
	for _, column := range slices.Concat(keyColumns, others) {
		if _, most := g.wanted(column); widths[column] > 0 && room > 0 {
			extra := min(most-widths[column], room)
			if shared && !g.isProse(column) {
				extra = min(extra, room/4)
			}
			widths[column], room = widths[column]+extra, room-extra
		}
	}
	g.placed = g.placed[:0]
	x := Margin
	for _, column := range candidates {
		if w := widths[column]; w > 0 {
			g.placed, x = append(g.placed, placement{column, x, w}), x+w+Gutter
		}
	}
	return more
}

// Cuts reports whether a text would not show whole in a column.
func (g *Grid) Cuts(name, s string) bool {
	return !slices.ContainsFunc(g.placed, func(p placement) bool {
		return p.column != pictureColumn && g.Sheet.Columns[p.column].Name == name && text.Width(s) <= p.width
	})
}

func (g *Grid) scrollRight() {
	if g.LayOut(g.width) {
		g.scroll++
	}
}
