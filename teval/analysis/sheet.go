package analysis

import (
	"slices"
	"strings"

	"tracetui/internal/suggest"
)

// Unit says what the cells of a column hold.
type Unit uint8

// The units. All but Text are in a Cell's Number.
const (
	Text      Unit = iota
	ID             // a signed number that names something, such as a pid
	Unsigned       // the bits of an unsigned number
	Address        // the same, written in hex
	Count          // a quantity
	Bytes          // a size
	Duration       // nanoseconds, or ticks
	Timestamp      // a moment of the trace
	Decimal        // in millionths
	Percent        // in millionths of a percent
)

// million scales Decimal and Percent.
const million = 1_000_000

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

func maybe(n int64, ok bool) Cell {
	if !ok {
		return Cell{}
	}
	return NumberCell(n)
}

// PercentCell returns a cell that holds a share, or an empty one if the whole is nothing.
func PercentCell(part, whole int64) Cell {
	return maybe(int64(min(max(float64(part)/float64(whole)*100*million, -1<<62), 1<<62)), whole != 0)
}

// A Sheet is rows and columns whose cells are made when they are asked for, so
// that it can have millions of rows. Each row has an id that sorting does not change.
type Sheet struct {
	Columns []Column
	Rows    int
	// Cell returns a cell of the row with an id, which is below Rows. It is safe for concurrent use.
	Cell func(id, column int) Cell
	// Order is how Sorted sorts when it is given no levels.
	Order []string

	ids []int32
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
func (s Sheet) Index(name string) (int, error) {
	var names []string
	for _, c := range s.Columns {
		names = append(names, c.Name)
	}
	for _, suffix := range []string{"", "_ns", "_ticks"} {
		if i := slices.Index(names, strings.TrimSuffix(name, suffix)); i >= 0 {
			return i, nil
		}
	}
	return 0, suggest.Unknown("column", name, names)
}
