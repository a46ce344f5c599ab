package widget

import (
	"context"
	"slices"
	"strings"

	"tracetui/teval/kernel"
	"tracetui/teval/sheet"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/view"
)

// A Grid shows a sheet. It reads only the cells that show, so the sheet's length does not matter.
type Grid struct {
	host  Host
	Sheet sheet.Sheet
	// WholeStacks keeps the frames of the tracer and the scheduler.
	WholeStacks bool
	List
	Finder Finder
	// Sort, if set, is where the user's order of the rows is kept. Without it they cannot be sorted.
	Sort *[]string
	// SameKeys is set when all rows agree in their keys, which the breadcrumb then gives.
	SameKeys bool
	chosen   map[string]bool // columns that the user ticked or unticked
	widths   []int           // the widest cell seen in each column
	scroll   int             // 0 shows the columns that matter most; n shows all from the n-th that is no key
	width    int             // that the columns were last placed for
	placed   []placement
	// Picture, if set, is a further column that is drawn and not written.
	Picture *Picture
}

type Picture struct {
	Title                   string
	Least, Most, Importance int
	Draw                    func(r canvas.Region, id int)
}

// MeasuredRows is how many rows decide the first widths.
const MeasuredRows = 200

// Show makes a sheet the grid's. The cursor stays at its position.
func (g *Grid) Show(host Host, rows sheet.Sheet) {
	g.host, g.Sheet, g.widths = host, rows, make([]int, len(rows.Columns))
	g.SetCount(rows.Rows)
	g.Finder.Host, g.Finder.Cursor, g.Finder.Tester = host, &g.List, g.tester
	for row := range view.Sample(rows, MeasuredRows) {
		g.measure(row)
	}
}

func (g *Grid) CellText(row, column int) string {
	cell := g.Sheet.At(row, column)
	if g.Sheet.Columns[column].Name == "stack" && cell.Text != "" {
		symbols := kernel.SplitStack(cell.Text)
		if !g.WholeStacks {
			symbols = kernel.TrimStack(symbols)
		}
		cell.Text = kernel.StackLine(symbols)
	}
	if name := g.Sheet.Columns[column].Name; name == "symbol" || name == "caller" {
		cell.Text = text.ShortSymbol(cell.Text)
	}
	return view.CellText(g.host.Clock(), g.Sheet.Columns[column], cell)
}

func (g *Grid) measure(row int) {
	for column := range g.widths {
		g.widths[column] = max(g.widths[column], text.Width(g.CellText(row, column)))
	}
}

// Reserve keeps a column at least so wide, for cells that are still to come.
func (g *Grid) Reserve(column, width int) { g.widths[column] = max(g.widths[column], width) }

// Selected returns the id of the row under the cursor.
func (g *Grid) Selected() (int, bool) {
	if g.Sheet.Rows == 0 {
		return 0, false
	}
	return g.Sheet.ID(g.At), true
}

func (g *Grid) tester(matches func(string) bool) func(int) bool {
	rows := g.Sheet
	return func(row int) bool {
		for i, c := range rows.Columns {
			if c.Unit > sheet.Address {
				continue
			}
			if words, searched := view.Searched(c.Unit, rows.At(row, i)); searched && matches(words) {
				return true
			}
		}
		return false
	}
}

// order lists the columns that the sheet is sorted by.
func (g *Grid) order() []string {
	if g.Sort != nil && len(*g.Sort) > 0 {
		return *g.Sort
	}
	return g.Sheet.Order
}

// sorted returns the column that is sorted by first, or -1.
func (g *Grid) sorted() (column int, descending bool) {
	if g.Sort == nil || len(g.order()) == 0 {
		return -1, false
	}
	name, descending := strings.CutPrefix(g.order()[0], "-")
	column, _ = g.Sheet.Index(strings.TrimPrefix(name, "+"))
	return column, descending
}

func (g *Grid) sortBy(column int, descending bool) {
	const keptLevels = 3
	name := g.Sheet.Columns[column].Name
	levels := slices.DeleteFunc(slices.Clone(g.order()), func(level string) bool { return strings.TrimPrefix(level, "-") == name })
	if descending {
		name = "-" + name
	}
	levels = append([]string{name}, levels[:min(len(levels), keptLevels-1)]...)
	rows := g.Sheet
	g.host.Work(func(ctx context.Context) func() {
		rows, err := rows.Sorted(ctx, levels...)
		return func() {
			if err != nil {
				g.host.Warn(err.Error())
				return
			}
			g.Sheet, *g.Sort = rows, levels
			g.MoveTo(0)
		}
	})
}

// shiftSort sorts by the next column to one side: names from A, and figures from the largest.
func (g *Grid) shiftSort(direction int) {
	column, _ := g.sorted()
	columns := slices.DeleteFunc(view.Arrangement(g.Sheet), func(other int) bool { return other != column && !g.isOffered(other) })
	column = columns[(slices.Index(columns, column)+direction+len(columns))%len(columns)]
	unit := g.Sheet.Columns[column].Unit
	g.sortBy(column, unit > sheet.Address && unit != sheet.Timestamp)
}

func (g *Grid) pickColumns() {
	p := &Picker{Title: "columns"}
	for i, c := range g.Sheet.Columns {
		remark := ""
		if g.widths[i] == 0 {
			remark = "empty in this trace"
		}
		p.Choices = append(p.Choices, Choice{c.Name, remark})
		if slices.ContainsFunc(g.placed, func(shown placement) bool { return shown.column == i }) || g.chosen[c.Name] {
			p.Ticked = append(p.Ticked, c.Name)
		}
	}
	p.Several = func(names []string) {
		g.chosen, g.scroll = nil, 0
		if len(names) == 0 {
			return
		}
		g.chosen = map[string]bool{}
		for _, c := range g.Sheet.Columns {
			g.chosen[c.Name] = slices.Contains(names, c.Name)
		}
	}
	g.host.Open(p.Start())
}

func (g *Grid) SortCommands() []keys.Command {
	column, descending := g.sorted()
	return keys.When(column >= 0,
		keys.SortLeft.Do("sort", func() { g.shiftSort(-1) }),
		keys.SortRight.Do("sort", func() { g.shiftSort(1) }),
		keys.Reverse.Do("", func() { g.sortBy(column, !descending) }))
}

func (g *Grid) Commands() []keys.Command {
	return slices.Concat(g.List.Commands(), g.Finder.Commands(), []keys.Command{
		keys.MoveLeft.Do("", func() { g.scroll = max(g.scroll-1, 0) }),
		keys.MoveRight.Do("", g.scrollRight),
		keys.PickColumns.Do("columns", g.pickColumns),
	})
}

// Height is the rows that the grid needs to show all of its sheet.
func (g *Grid) Height() int { return max(g.Sheet.Rows, 1) + 1 }

func (g *Grid) Draw(r canvas.Region) {
	head, body := r.Split(1)
	for _, row := range g.Visible(body) {
		g.measure(row)
	}
	more := g.LayOut(r.W)
	g.DrawTitles(head)
	if g.scroll > 0 {
		head.Set(1, 0, "‹", canvas.Key)
	}
	if more {
		head.Set(head.W-1, 0, "›", canvas.Key)
	}
	for y, row := range g.Visible(body) {
		g.DrawRow(body, y, row)
	}
	if g.Sheet.Rows == 0 {
		body.Put(Margin, 0, "nothing here", canvas.Dim)
	}
}

func (g *Grid) DrawTitles(head canvas.Region) {
	sorted, _ := g.sorted()
	for _, p := range g.placed {
		switch area := head.Columns(p.x, p.width); p.column {
		case pictureColumn:
			area.Put(0, 0, g.Picture.Title, canvas.Dim)
		case sorted:
			g.align(area, 0, p.column, g.title(p.column), canvas.Key)
		default:
			g.align(area, 0, p.column, g.title(p.column), canvas.Dim)
		}
	}
}

func (g *Grid) title(column int) string {
	title := view.Title(g.Sheet.Columns[column])
	switch sorted, descending := g.sorted(); {
	case column != sorted:
		return title
	case descending:
		return title + " ▾"
	}
	return title + " ▴"
}

func (g *Grid) align(r canvas.Region, y, column int, s string, look canvas.Style) {
	if g.Sheet.Columns[column].Unit == sheet.Text {
		r.Put(0, y, s, look)
	} else {
		r.PutRight(y, s, look)
	}
}

func (g *Grid) DrawRow(body canvas.Region, y, row int) {
	for _, p := range g.placed {
		area := body.Columns(p.x, p.width)
		if p.column == pictureColumn {
			g.Picture.Draw(area.Rows(y, 1), g.Sheet.ID(row))
			continue
		}
		c, s := g.Sheet.Columns[p.column], g.CellText(row, p.column)
		g.align(area, y, p.column, s, lookOf(c, g.Sheet.At(row, p.column)))
	}
	if row == g.At {
		body.Highlight(y)
	}
}

// notableChange is the change, in millionths of a percent, from which a comparison is coloured.
const notableChange = 10e6

func lookOf(c sheet.Column, cell sheet.Cell) canvas.Style {
	switch {
	case view.IsChange(c) && cell.Number >= notableChange:
		return canvas.Bad
	case view.IsChange(c) && cell.Number <= -notableChange:
		return canvas.Good
	case c.Unit == sheet.Timestamp, strings.HasPrefix(c.Name, "base_"), c.Unit > sheet.Address && cell.Number == 0:
		return canvas.Dim
	case c.Name == "event" && !c.Key:
		return canvas.Accent
	}
	return canvas.Plain
}
