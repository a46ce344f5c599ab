package tui

import (
	"cmp"
	"slices"

	"tracetui/teval/analysis"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

const (
	// pictureColumn stands for a grid's picture among the columns of its sheet.
	pictureColumn = 1 << 20
	margin        = 3
	gutter        = 2
	// A text column counts on this much, and gets what else it wants from the room that is left.
	textWidth  = 12
	eventWidth = 18
	proseWidth = 23
	keyWidth   = 26
)

// A placement is where a column is drawn.
type placement struct{ column, x, width int }

// isOffered is false for a column that is empty or that the user unticked.
func (g *grid) isOffered(column int) bool {
	c := g.sheet.Columns[column]
	if ticked, chosen := g.chosen[c.Name]; chosen {
		return ticked
	}
	return g.widths[column] > 0 || c.Key || g.sheet.Rows == 0
}

func (g *grid) wanted(column int) (least, most int) {
	if column == pictureColumn {
		return g.picture.least, g.picture.most
	}
	c, title := g.sheet.Columns[column], text.Width(g.title(column))
	switch most = max(g.widths[column], title); {
	case c.Unit != analysis.Text:
		return most, most
	case c.Key:
		return min(most, max(keyWidth, title)), most
	case view.IsProse(c):
		return min(most, proseWidth), most
	case c.Name == "event":
		return min(most, eventWidth), most
	}
	return min(most, max(textWidth, title)), most
}

func (g *grid) isProse(column int) bool {
	return column != pictureColumn && view.IsProse(g.sheet.Columns[column])
}

func (g *grid) importance(column int) int {
	switch sorted, _ := g.sorted(); {
	case column == pictureColumn:
		return g.picture.importance
	case column == sorted:
		return 99
	case g.chosen[g.sheet.Columns[column].Name]:
		return max(view.Importance(g.sheet, column), 91)
	case g.sameKeys && g.sheet.Columns[column].Key:
		return 49
	}
	return view.Importance(g.sheet, column)
}

func (g *grid) offered() (keys, others []int) {
	var prose []int
	for _, column := range view.Arrangement(g.sheet) {
		switch c := g.sheet.Columns[column]; {
		case !g.isOffered(column):
		case c.Key:
			keys = append(keys, column)
		case view.IsProse(c):
			prose = append(prose, column)
		default:
			others = append(others, column)
		}
	}
	if g.picture != nil {
		others = append(others, pictureColumn)
	}
	return keys, append(others, prose...)
}

// layOut chooses the columns for a width, and reports whether scrolling right would show more.
func (g *grid) layOut(width int) (more bool) {
	keys, others := g.offered()
	g.scroll = min(g.scroll, len(others))
	candidates := slices.Concat(keys, others[max(g.scroll-1, 0):])
	byNeed := slices.Clone(candidates)
	if g.scroll == 0 {
		slices.SortStableFunc(byNeed, func(x, y int) int { return cmp.Compare(g.importance(y), g.importance(x)) })
	}
	widths, room := map[int]int{}, width-margin-1+gutter
	for _, column := range byNeed {
		if least, _ := g.wanted(column); least+gutter <= room || len(widths) == 0 {
			widths[column], room = least, room-least-gutter
		} else if more = true; g.scroll > 0 {
			break
		}
		// A long name is worth more than a minor figure.
		if _, most := g.wanted(column); slices.Contains(keys, column) && widths[column] > 0 {
			extra := max(min(most, width/3)-widths[column], 0) / len(keys)
			widths[column], room = widths[column]+extra, room-extra
		}
	}
	// Where a long text shows, the columns before it get only a little of what is left.
	shared := slices.ContainsFunc(others, func(column int) bool { return widths[column] > 0 && g.isProse(column) })
	for _, column := range slices.Concat(keys, others) {
		if _, most := g.wanted(column); widths[column] > 0 && room > 0 {
			extra := min(most-widths[column], room)
			if shared && !g.isProse(column) {
				extra = min(extra, room/4)
			}
			widths[column], room = widths[column]+extra, room-extra
		}
	}
	g.placed = g.placed[:0]
	x := margin
	for _, column := range candidates {
		if w := widths[column]; w > 0 {
			g.placed, x = append(g.placed, placement{column, x, w}), x+w+gutter
		}
	}
	return more
}

// cuts reports whether a text would not show whole in a column.
func (g *grid) cuts(name, s string) bool {
	return !slices.ContainsFunc(g.placed, func(p placement) bool {
		return p.column != pictureColumn && g.sheet.Columns[p.column].Name == name && text.Width(s) <= p.width
	})
}

func (g *grid) scrollRight() {
	if g.layOut(g.owner.app.canvas.width) {
		g.scroll++
	}
}
