package ftracetext

import (
	"math"

	"tracetui/internal/store"
	"tracetui/readers/internal/lines"
)

// shapes is the set of ways in which a field's values were written.
type shapes uint16

const (
	zero       shapes = 1 << iota // the same in any base
	decimal                       // digits
	negative                      // a minus and digits
	huge                          // digits beyond an int64
	prefixed                      // 0x and hex digits
	hexLetters                    // hex digits that may be a word: dd, e1000
	bareHex                       // hex digits that hardly are: 1f, ffff8800
	fractional                    // digits with a point
	words
)

func shapeOf(value []byte) shapes {
	c := cursor{text: value}
	minus := c.accept("-")
	n, fits := c.number(math.MaxInt64)
	switch {
	case len(value) == 0:
		return 0
	case fits && c.done() && n == 0:
		return zero
	case fits && c.done() && minus:
		return negative
	case fits && c.done():
		return decimal
	case fits && c.accept(".") && len(c.while(lines.IsDigit)) > 0 && c.done():
		return fractional
	case string(value) == "(nil)" || string(value) == "(null)":
		return 0
	}
	return unusualShape(value)
}

func unusualShape(value []byte) shapes {
	const pointerDigits, maxDigits = 8, 16
	if _, ok := parseInt(value, false); ok {
		switch {
		case value[0] == '-':
			return negative
		case hasPrefix(value, "0x"):
			return prefixed
		}
		return huge
	}
	c := cursor{text: value}
	switch c.while(isHex); {
	case !c.done() || len(value) > maxDigits:
		return words
	case lines.IsDigit(value[0]) || len(value) >= pointerDigits:
		return bareHex
	}
	return hexLetters
}

// kind returns the kind that reads every value rightly.
func (s shapes) kind() store.Kind {
	within := func(allowed shapes) bool { return s&^(allowed|zero) == 0 }
	switch {
	case s == 0:
		return store.Text
	case within(decimal | negative):
		return store.Int
	case within(prefixed), s&bareHex != 0 && within(bareHex|hexLetters|prefixed|decimal):
		return store.Pointer
	case within(decimal | huge | prefixed):
		return store.Uint
	case within(decimal | negative | prefixed):
		return store.Int
	case within(decimal | negative | fractional):
		return store.Float
	}
	return store.Text
}

// parseInt is store.ParseInt for bytes. Nothing longer than a number is copied.
func parseInt(value []byte, hex bool) (int64, bool) {
	const longest = 32
	if len(value) > longest {
		return 0, false
	}
	return store.ParseInt(string(value), hex)
}
