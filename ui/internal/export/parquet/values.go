package parquet

import (
	"encoding/binary"
	"math"
	"strings"
)

// Definition levels say how much of a value is there.
const (
	null = iota
	present
	element // only in a list, where present means that it is empty
)

// Values collects one column of a row group. Each call adds a row, and must suit the column's type.
type Values struct {
	definitions, repetitions []uint8
	nulls                    int

	numbers []int64 // or the bits of doubles

	// Strings are kept once, in a dictionary.
	indexes    []int32
	indexOf    map[string]int32
	indexOfKey map[uint32]int32
	dictionary []byte
	last       string
	lastIndex  int32
}

func (v *Values) reset() {
	if v.indexOf == nil {
		v.indexOf, v.indexOfKey = map[string]int32{}, map[uint32]int32{}
	}
	clear(v.indexOf)
	clear(v.indexOfKey)
	*v = Values{
		definitions: v.definitions[:0], repetitions: v.repetitions[:0], numbers: v.numbers[:0],
		indexes: v.indexes[:0], indexOf: v.indexOf, indexOfKey: v.indexOfKey, dictionary: v.dictionary[:0],
	}
}

// Null adds a row with no value.
func (v *Values) Null() {
	v.definitions = append(v.definitions, null)
	v.repetitions = append(v.repetitions, 0)
	v.nulls++
}

// Int adds an Int64, or the bits of a Uint64.
func (v *Values) Int(n int64) {
	v.definitions = append(v.definitions, present)
	v.numbers = append(v.numbers, n)
}

// Double adds a Double.
func (v *Values) Double(f float64) { v.Int(int64(math.Float64bits(f))) }

// Ints adds a list of Int64 or Uint64.
func (v *Values) Ints(list []int64) {
	v.repetitions = append(v.repetitions, 0)
	if len(list) == 0 {
		v.definitions = append(v.definitions, present)
		v.nulls++
		return
	}
	v.definitions = append(v.definitions, element)
	for range list[1:] {
		v.repetitions = append(v.repetitions, 1)
		v.definitions = append(v.definitions, element)
	}
	v.numbers = append(v.numbers, list...)
}

// String adds a String. Readers refuse a file that is not UTF-8, so other bytes are replaced.
func (v *Values) String(s string) {
	v.definitions = append(v.definitions, present)
	if len(v.indexes) > 0 && s == v.last {
		v.indexes = append(v.indexes, v.lastIndex)
		return
	}
	index, known := v.indexOf[s]
	if !known {
		index = int32(len(v.indexOf))
		v.indexOf[s] = index
		valid := strings.ToValidUTF8(s, "\uFFFD")
		v.dictionary = binary.LittleEndian.AppendUint32(v.dictionary, uint32(len(valid)))
		v.dictionary = append(v.dictionary, valid...)
	}
	v.indexes = append(v.indexes, index)
	v.last, v.lastIndex = s, index
}

// Keyed adds a String that is costly to make, and makes it once for each key in a row group.
func (v *Values) Keyed(key uint32, text func() string) {
	if index, known := v.indexOfKey[key]; known {
		v.definitions = append(v.definitions, present)
		v.indexes = append(v.indexes, index)
		return
	}
	v.String(text())
	v.indexOfKey[key] = v.lastIndex
}
