package teval

import (
	"cmp"
	"fmt"
	"strconv"
)

// A Kind is the type of a [Column] and of the cells in it.
type Kind uint8

const (
	// KindInt is a signed integer. It is the kind of the zero Cell.
	KindInt Kind = iota
	// KindUint is an unsigned integer, such as an address.
	KindUint
	// KindString is text.
	KindString
	// KindSample is a signed integer with a timestamp. A column of samples keeps
	// [Stats], and cannot be a key.
	KindSample
)

var kindNames = []string{KindInt: "int", KindUint: "uint", KindString: "string", KindSample: "sample"}

// String returns "int", "uint", "string" or "sample".
func (k Kind) String() string {
	if int(k) < len(kindNames) {
		return kindNames[k]
	}
	return fmt.Sprintf("Kind(%d)", uint8(k))
}

// A Cell is one key or value of a [DynamicTable]. Cells can be compared with ==.
type Cell struct {
	kind   Kind
	number int64
	ts     int64
	text   string
}

// Int returns a cell of [KindInt].
func Int(value int64) Cell { return Cell{kind: KindInt, number: value} }

// Uint returns a cell of [KindUint].
func Uint(value uint64) Cell { return Cell{kind: KindUint, number: int64(value)} }

// String returns a cell of [KindString].
func String(value string) Cell { return Cell{kind: KindString, text: value} }

// Sample returns a cell of [KindSample], taken at time ts.
func Sample(value, ts int64) Cell { return Cell{kind: KindSample, number: value, ts: ts} }

// Kind returns the cell's type.
func (c Cell) Kind() Kind { return c.kind }

// Int returns the cell's number as an int64, or zero for a string.
func (c Cell) Int() int64 { return c.number }

// Uint returns the cell's number as a uint64, or zero for a string.
func (c Cell) Uint() uint64 { return uint64(c.number) }

// Time returns the timestamp of a sample, or zero for any other kind.
func (c Cell) Time() int64 { return c.ts }

// String returns the cell's text, or its number in decimal.
func (c Cell) String() string {
	switch c.kind {
	case KindString:
		return c.text
	case KindUint:
		return strconv.FormatUint(c.Uint(), 10)
	}
	return strconv.FormatInt(c.number, 10)
}

// compare orders two cells of the same kind.
func (c Cell) compare(other Cell) int {
	switch c.kind {
	case KindString:
		return cmp.Compare(c.text, other.text)
	case KindUint:
		return cmp.Compare(c.Uint(), other.Uint())
	}
	return cmp.Compare(c.number, other.number)
}
