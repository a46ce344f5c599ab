// Package sheet is rows of typed cells, and their order. It knows nothing of traces.
// It is not promised to other programs.
package sheet

import (
	"context"
	"slices"
	"strconv"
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
	Decimal        // in millionths; a Range may pick another scale
	Percent        // in millionths of a percent
	Period         // nanoseconds that a clock's samples stand for: time to people, and a Count to scripts
)

// Million scales Decimal and Percent.
const Million = 1_000_000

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

// Maybe returns a cell that holds n if ok is set, and otherwise an empty one.
func Maybe(n int64, ok bool) Cell {
	if !ok {
		return Cell{}
	}
	return NumberCell(n)
}

// IfKnown returns a cell that holds a number for which a negative one means none, such as a CPU.
func IfKnown[N int | int64](n N) Cell { return Maybe(int64(n), n >= 0) }

// PercentCell returns a cell that holds a share, or an empty one if the whole is nothing.
func PercentCell(part, whole int64) Cell {
	return Maybe(int64(min(max(float64(part)/float64(whole)*100*Million, -1<<62), 1<<62)), whole != 0)
}

// CountIf returns a cell that holds 1 or 0.
func CountIf(condition bool) Cell {
	if condition {
		return NumberCell(1)
	}
	return NumberCell(0)
}

// PlainNumber writes a number of some unit exactly, as an expression would spell it.
func PlainNumber(unit Unit, n int64) string {
	if unit.HasFraction() {
		return strconv.FormatFloat(unit.Float(n), 'f', -1, 64)
	}
	switch unit {
	case Unsigned:
		return strconv.FormatUint(uint64(n), 10)
	case Address:
		return "0x" + strconv.FormatUint(uint64(n), 16)
	}
	return strconv.FormatInt(n, 10)
}

// A Sheet is rows and columns whose cells are made when they are asked for, so that it can have millions of rows.
// Each row has an id that sorting does not change.
type Sheet struct {
	Columns []Column
	Rows    int
	// Cell returns a cell of the row with an id, which is below Rows. It is safe for concurrent use.
	Cell func(id, column int) Cell
	// Order is how Sorted sorts when it is given no levels.
	Order []string
	// LastTie, if set, names the column that orders rows whose keys are equal too.
	LastTie string

	ids []int32 // by position; nil until it is sorted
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

// Sorted returns the sheet in the order of some columns, "-max" being descending, and then of its keys. Empty cells go last.
func (s Sheet) Sorted(ctx context.Context, levels ...string) (Sheet, error) {
	return s.First(ctx, s.Rows, levels...)
}

// First is Sorted cut to at most n rows. It takes memory for those, and not for all.
func (s Sheet) First(ctx context.Context, n int, levels ...string) (Sheet, error) {
	ids, err := s.firstIDs(ctx, n, levels...)
	if err == nil && ids != nil {
		s.ids = ids
	}
	s.Rows = min(s.Rows, n)
	return s, err
}

// Index finds a column by its name, which may have the suffix that CSV gives it.
func (s Sheet) Index(name string) (int, error) {
	names := s.Names()
	for _, suffix := range []string{"", "_ns", "_ticks"} {
		if i := slices.Index(names, strings.TrimSuffix(name, suffix)); i >= 0 {
			return i, nil
		}
	}
	return 0, suggest.Unknown("column", name, names)
}
