package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tracetui/teval/analysis"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

// A grid shows a sheet. It reads only the cells that show, so the sheet's length does not matter.
type grid struct {
	owner *viewer
	sheet analysis.Sheet
	listCursor
	finder finder
	// sortable grids keep their order in the owner's view.
	sortable bool
	// sameKeys is set when all rows agree in their keys, which the breadcrumb then gives.
	sameKeys bool
	chosen   map[string]bool // columns that the user ticked or unticked
	widths   []int           // the widest cell seen in each column
	scroll   int             // 0 shows the columns that matter most; n shows all from the n-th that is no key
	placed   []placement
	// picture, if set, is a further column that is drawn and not written.
	picture *picture
}

type picture struct {
	title                   string
	least, most, importance int
	draw                    func(r region, id int)
}

// measuredRows is how many rows decide the first widths.
const measuredRows = 200

// show makes a sheet the grid's. The cursor stays at its position.
func (g *grid) show(owner *viewer, sheet analysis.Sheet) {
	g.owner, g.sheet, g.widths = owner, sheet, make([]int, len(sheet.Columns))
	g.setCount(sheet.Rows)
	g.finder.state, g.finder.cursor, g.finder.tester = &owner.screenState, &g.listCursor, g.tester
	for row := range view.Sample(sheet, measuredRows) {
		g.measure(row)
	}
}

func (g *grid) cellText(row, column int) string {
	return view.CellText(g.owner.app.session.Clock, g.sheet.Columns[column], g.sheet.At(row, column))
}

func (g *grid) measure(row int) {
	for column := range g.widths {
		g.widths[column] = max(g.widths[column], text.Width(g.cellText(row, column)))
	}
}

// selected returns the id of the row under the cursor.
func (g *grid) selected() (int, bool) {
	if g.sheet.Rows == 0 {
		return 0, false
	}
	return g.sheet.ID(g.at), true
}

func (g *grid) tester(matches func(string) bool) func(int) bool {
	sheet := g.sheet
	return func(row int) bool {
		for i, c := range sheet.Columns {
			if c.Unit > analysis.Address {
				continue
			}
			cell := sheet.At(row, i)
			if cell.Valid && c.Unit != analysis.Text {
				cell.Text = string(view.Exact(nil, c.Unit, cell.Number))
			}
			if matches(cell.Text) {
				return true
			}
		}
		return false
	}
}

// order lists the columns that the sheet is sorted by.
func (g *grid) order() []string {
	if len(g.owner.current.Sort) > 0 {
		return g.owner.current.Sort
	}
	return g.sheet.Order
}

// sorted returns the column that is sorted by first, or -1.
func (g *grid) sorted() (column int, descending bool) {
	if !g.sortable || len(g.order()) == 0 {
		return -1, false
	}
	name, descending := strings.CutPrefix(g.order()[0], "-")
	column, _ = g.sheet.Index(strings.TrimPrefix(name, "+"))
	return column, descending
}

func (g *grid) sortBy(column int, descending bool) {
	const keptLevels = 3
	name := g.sheet.Columns[column].Name
	levels := slices.DeleteFunc(slices.Clone(g.order()), func(level string) bool { return strings.TrimPrefix(level, "-") == name })
	if descending {
		name = "-" + name
	}
	levels = append([]string{name}, levels[:min(len(levels), keptLevels-1)]...)
	sheet := g.sheet
	g.owner.app.start(&g.owner.job, func(*job) func() {
		sheet, err := sheet.Sorted(levels...)
		return func() {
			if err != nil {
				g.owner.app.warn(err.Error())
				return
			}
			g.sheet, g.owner.current.Sort = sheet, levels
			g.moveTo(0)
		}
	})
}

// shiftSort sorts by the next column to one side: names from A, and figures from the largest.
func (g *grid) shiftSort(direction int) {
	column, _ := g.sorted()
	columns := slices.DeleteFunc(view.Arrangement(g.sheet), func(other int) bool { return other != column && !g.isOffered(other) })
	column = columns[(slices.Index(columns, column)+direction+len(columns))%len(columns)]
	unit := g.sheet.Columns[column].Unit
	g.sortBy(column, unit > analysis.Address && unit != analysis.Timestamp)
}

func (g *grid) pickColumns() {
	p := &picker{title: "columns"}
	for i, c := range g.sheet.Columns {
		remark := ""
		if g.widths[i] == 0 {
			remark = "empty in this trace"
		}
		p.choices = append(p.choices, choice{c.Name, remark})
		if slices.ContainsFunc(g.placed, func(shown placement) bool { return shown.column == i }) || g.chosen[c.Name] {
			p.ticked = append(p.ticked, c.Name)
		}
	}
	p.several = func(names []string) {
		g.chosen, g.scroll = nil, 0
		if len(names) == 0 {
			return
		}
		g.chosen = map[string]bool{}
		for _, c := range g.sheet.Columns {
			g.chosen[c.Name] = slices.Contains(names, c.Name)
		}
	}
	g.owner.app.pick(p)
}

func (g *grid) sortCommands() []command {
	column, descending := g.sorted()
	return when(column >= 0,
		command{sortLeft, "sort", func() { g.shiftSort(-1) }},
		command{sortRight, "sort", func() { g.shiftSort(1) }},
		command{reverse, "", func() { g.sortBy(column, !descending) }})
}

func (g *grid) commands() []command {
	return slices.Concat(g.listCursor.commands(), g.finder.commands(), []command{
		{moveLeft, "", func() { g.scroll = max(g.scroll-1, 0) }},
		{moveRight, "", g.scrollRight},
		{pickColumns, "columns", g.pickColumns},
	})
}

// height is the rows that the grid needs to show all of its sheet.
func (g *grid) height() int { return max(g.sheet.Rows, 1) + 1 }

func (g *grid) draw(r region) {
	head, body := r.split(1)
	for _, row := range g.visible(body) {
		g.measure(row)
	}
	more := g.layOut(r.w)
	if g.drawTitles(head); g.scroll > 0 {
		head.set(1, 0, "‹", keyStyle)
	}
	if more {
		head.set(head.w-1, 0, "›", keyStyle)
	}
	for y, row := range g.visible(body) {
		g.drawRow(body, y, row)
	}
	if g.sheet.Rows == 0 {
		body.put(margin, 0, "nothing here", dimStyle)
	}
}

func (g *grid) drawTitles(head region) {
	sorted, _ := g.sorted()
	for _, p := range g.placed {
		switch area := head.columns(p.x, p.width); p.column {
		case pictureColumn:
			area.put(0, 0, g.picture.title, dimStyle)
		case sorted:
			g.align(area, 0, p.column, g.title(p.column), keyStyle)
		default:
			g.align(area, 0, p.column, g.title(p.column), dimStyle)
		}
	}
}

func (g *grid) title(column int) string {
	title := view.Title(g.sheet.Columns[column])
	switch sorted, descending := g.sorted(); {
	case column != sorted:
		return title
	case descending:
		return title + " ▾"
	}
	return title + " ▴"
}

func (g *grid) align(r region, y, column int, s string, look style) {
	if g.sheet.Columns[column].Unit == analysis.Text {
		r.put(0, y, s, look)
	} else {
		r.putRight(y, s, look)
	}
}

func (g *grid) drawRow(body region, y, row int) {
	for _, p := range g.placed {
		area := body.columns(p.x, p.width)
		if p.column == pictureColumn {
			g.picture.draw(area.rows(y, 1), g.sheet.ID(row))
			continue
		}
		c, s := g.sheet.Columns[p.column], g.cellText(row, p.column)
		// The innermost frames are the ones that tell stacks apart.
		if over := text.Width(s) - p.width; c.Name == "stack" && over > 0 {
			s = ansi.TruncateLeft(s, over+1, "…")
		}
		g.align(area, y, p.column, s, lookOf(c, g.sheet.At(row, p.column)))
	}
	if row == g.at {
		body.highlight(y)
	}
}

// notableChange is the change, in millionths of a percent, from which a comparison is coloured.
const notableChange = 10e6

func lookOf(c analysis.Column, cell analysis.Cell) style {
	switch {
	case view.IsChange(c) && cell.Number >= notableChange:
		return badStyle
	case view.IsChange(c) && cell.Number <= -notableChange:
		return goodStyle
	case c.Unit == analysis.Timestamp, strings.HasPrefix(c.Name, "base_"), c.Unit > analysis.Address && cell.Number == 0:
		return dimStyle
	case c.Name == "event" && !c.Key:
		return accentStyle
	}
	return plainStyle
}
