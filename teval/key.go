package teval

import "encoding/binary"

// A Key is a tuple of cells in comparable form, so that a [Table] or a [Pairer]
// can have keys chosen at run time. [Schema.Key] makes one.
type Key struct {
	// Each cell is its kind, then eight bytes: its number, or the length of the
	// text that follows.
	encoded string
}

const cellHeaderSize = 1 + 8

func appendKey(encoded []byte, cells []Cell) []byte {
	for _, cell := range cells {
		number := cell.Uint()
		if cell.kind == KindString {
			number = uint64(len(cell.text))
		}
		encoded = binary.LittleEndian.AppendUint64(append(encoded, byte(cell.kind)), number)
		encoded = append(encoded, cell.text...)
	}
	return encoded
}

// Cells returns the key's cells, in the order of [Schema.Keys].
func (k Key) Cells() []Cell {
	var cells []Cell
	for k.encoded != "" {
		var cell Cell
		cell, k = k.cut()
		cells = append(cells, cell)
	}
	return cells
}

// Cell returns one of [Key.Cells] without allocating. It panics if column is out
// of range.
func (k Key) Cell(column int) Cell {
	cell, rest := k.cut()
	for ; column != 0; column-- {
		cell, rest = rest.cut()
	}
	return cell
}

func (k Key) cut() (first Cell, rest Key) {
	kind, tail := Kind(k.encoded[0]), k.encoded[cellHeaderSize:]
	number := binary.LittleEndian.Uint64([]byte(k.encoded[1:cellHeaderSize]))
	if kind == KindString {
		return String(tail[:number]), Key{tail[number:]}
	}
	return Cell{kind: kind, number: int64(number)}, Key{tail}
}
