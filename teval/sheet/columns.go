package sheet

import "slices"

// A Vector is a column with its cells, by the ids of their rows.
type Vector struct {
	Column
	Cell func(id int) Cell
}

// Cells makes a vector.
func Cells(name string, unit Unit, cell func(id int) Cell) Vector {
	return Vector{Column{Name: name, Unit: unit}, cell}
}

// Numbers makes a vector that has no empty cell.
func Numbers[N int | int64](name string, unit Unit, number func(id int) N) Vector {
	return Cells(name, unit, func(id int) Cell { return NumberCell(number(id)) })
}

// Texts makes a vector whose cell is empty for "".
func Texts(name string, text func(id int) string) Vector {
	return Cells(name, Text, func(id int) Cell { return TextCell(text(id)) })
}

// New makes a sheet of some vectors.
func New(rows int, vectors ...Vector) Sheet { return Sheet{Rows: rows}.With(vectors...) }

// With returns the sheet with more columns after its own.
func (s Sheet) With(vectors ...Vector) Sheet {
	own, width := s.Cell, len(s.Columns)
	s.Columns = slices.Clip(s.Columns)
	for _, v := range vectors {
		s.Columns = append(s.Columns, v.Column)
	}
	s.Cell = func(id, column int) Cell {
		if column < width {
			return own(id, column)
		}
		return vectors[column-width].Cell(id)
	}
	return s
}

// Names lists the names of the columns.
func (s Sheet) Names() (names []string) {
	for _, c := range s.Columns {
		names = append(names, c.Name)
	}
	return names
}
