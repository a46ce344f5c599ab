package analysis

import (
	"context"

	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

// Unit says what the cells of a column hold.
type Unit uint8

// The units. All but Text are in a Cell's Number.
const (
	Text      = Unit(sheet.Text)
	ID        = Unit(sheet.ID)        // a signed number that names something, such as a pid
	Unsigned  = Unit(sheet.Unsigned)  // the bits of an unsigned number
	Address   = Unit(sheet.Address)   // the same, written in hex
	Count     = Unit(sheet.Count)     // a quantity
	Bytes     = Unit(sheet.Bytes)     // a size
	Duration  = Unit(sheet.Duration)  // nanoseconds, or ticks
	Timestamp = Unit(sheet.Timestamp) // a moment of the trace
	Decimal   = Unit(sheet.Decimal)   // in millionths
	Percent   = Unit(sheet.Percent)   // in millionths of a percent
	Period    = Unit(sheet.Period)    // nanoseconds that a clock's samples stand for: time to people, and a Count to scripts
)

// A Column is a name, which has no suffix for its unit, and that unit.
type Column struct {
	Name string
	Unit Unit
	Key  bool // it says which row this is, and breaks ties in sorting
}

// A Cell is a number or a text. Its zero value is empty: the trace cannot tell.
type Cell struct {
	Number int64
	Text   string
	Valid  bool
}

// NumberCell returns a cell that holds n.
func NumberCell[N int | int64](n N) Cell { return Cell{Number: int64(n), Valid: true} }

// TextCell returns a cell that holds text, or an empty one for "".
func TextCell(text string) Cell { return Cell{Text: text, Valid: text != ""} }

// PercentCell returns a cell that holds a share, or an empty one if the whole is nothing.
func PercentCell(part, whole int64) Cell { return Cell(sheet.PercentCell(part, whole)) }

// A Sheet is rows and columns whose cells are made when they are asked for, so
// that it can have millions of rows. Each row has an id that sorting does not change.
type Sheet struct {
	Columns []Column
	Rows    int
	// Cell returns a cell of the row with an id, which is below Rows. It is safe for concurrent use.
	Cell func(id, column int) Cell
	// Order is how Sorted sorts when it is given no levels.
	Order []string

	ids     []int32
	lastTie string
}

// ID returns the id of the row at a position.
func (s Sheet) ID(row int) int {
	if s.ids == nil {
		return row
	}
	return int(s.ids[row])
}

// At returns a cell of the row at a position.
func (s Sheet) At(row, column int) Cell { return s.Cell(s.ID(row), column) }

// Index finds a column by its name, which may have the suffix that CSV gives it.
func (s Sheet) Index(name string) (int, error) { return s.inner().Index(name) }

// Sorted returns the sheet sorted by columns, "-max" being descending, and then by its keys. Empty cells go last.
func (s Sheet) Sorted(levels ...string) (Sheet, error) {
	return s.SortedContext(context.Background(), levels...)
}

// SortedContext is Sorted, and can be cancelled.
func (s Sheet) SortedContext(ctx context.Context, levels ...string) (Sheet, error) {
	ids, err := s.inner().Sort(ctx, levels...)
	if err == nil && ids != nil {
		s.ids = ids
	}
	return s, err
}

// First is SortedContext cut to at most n rows. It takes memory for those, and not for all.
func (s Sheet) First(ctx context.Context, n int, levels ...string) (Sheet, error) {
	ids, err := s.inner().First(ctx, n, levels...)
	if err == nil && ids != nil {
		s.ids = ids
	}
	s.Rows = min(s.Rows, n)
	return s, err
}

func (s Sheet) inner() sheet.Sheet {
	return sheet.Sheet{
		Columns: convertAll(s.Columns, Column.inner), Rows: s.Rows, Order: s.Order, LastTie: s.lastTie,
		Cell: func(id, column int) sheet.Cell { return sheet.Cell(s.Cell(id, column)) },
	}
}

func sheetOf(s sheet.Sheet) Sheet {
	return Sheet{
		Columns: convertAll(s.Columns, columnOf), Rows: s.Rows, Order: s.Order, lastTie: s.LastTie,
		Cell: func(id, column int) Cell { return Cell(s.Cell(id, column)) },
	}
}

func (c Column) inner() sheet.Column {
	return sheet.Column{Name: c.Name, Unit: sheet.Unit(c.Unit), Key: c.Key}
}

func columnOf(c sheet.Column) Column { return Column{Name: c.Name, Unit: Unit(c.Unit), Key: c.Key} }

// AttributeColumn says how an attribute of events is shown: as text if it is decoded or no whole number.
func AttributeColumn(attribute *model.Attribute) (Unit, func(model.Event) Cell) {
	unit, cell := query.AttributeColumn(attribute)
	return Unit(unit), func(e model.Event) Cell { return Cell(cell(e)) }
}
